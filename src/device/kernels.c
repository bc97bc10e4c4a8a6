// Lays out and launches scans and sorts.
#include "device/kernels.h"

#include "core/status.h"

#define SK_MODULE sk_device_kernels
SK_DEVICE_KERNELS(SK_LAUNCHER)

sk_ranks sk_place_ranks(sk_carver *space, uint64_t length, bool wide) {
    const uint64_t groups = length / SK_RANK_GROUP + 1;
    sk_ranks ranks = {.length = length};
    ranks.ticket = sk_carve(space, sizeof *ranks.ticket);
    ranks.bits = sk_carve(space, groups * SK_RANK_GROUP / 8);
    ranks.before = sk_carve(space, groups * sizeof *ranks.before);
    ranks.chunks = sk_carve(space, (sk_rank_chunks(length, wide) + 1) * sizeof(uint64_t));
    return ranks;
}

skerry_status sk_rank(sk_launcher on, const sk_ranks *ranks) {
    return launch_rank_bits(on, sk_rank_chunks(ranks->length, on.wide), ranks);
}

skerry_status sk_rank_and_wait(sk_launcher on, const sk_ranks *ranks, uint64_t *total) {
    const size_t size = sk_id_size(on.wide);
    SK_TRY(sk_rank(on, ranks));
    *total = 0;
    SK_TRY(sk_queue_copy(on.queue, total,
                         (char *)ranks->chunks + sk_rank_chunks(ranks->length, on.wide) * size,
                         size));
    return sk_queue_wait(on.queue);
}

static uint64_t summed_chunks(uint64_t count) { return count / SK_SUMMED_CHUNK + 1; }

sk_sums sk_place_sums(sk_carver *space, uint64_t count) {
    sk_sums sums = {.count = count};
    sums.values = sk_carve(space, (count + 1) * sizeof *sums.values);
    sums.chunks = sk_carve(space, (summed_chunks(count) + 1) * sizeof *sums.chunks);
    return sums;
}

skerry_status sk_sum_and_wait(const sk_queue *queue, const sk_sums *sums, uint64_t *total) {
    const uint64_t chunks = summed_chunks(sums->count);
    SK_TRY(launch_sum_within_chunks((sk_launcher){queue}, chunks, sums));
    SK_TRY(launch_sum_chunks((sk_launcher){queue}, 1, sums));
    SK_TRY(sk_queue_copy(queue, total, sums->chunks + chunks, sizeof *total));
    return sk_queue_wait(queue);
}

sk_sorting sk_place_sorting(sk_carver *space, uint64_t most, bool wide) {
    sk_sorting sorting;
    sorting.count = sk_carve(space, sizeof *sorting.count);
    sorting.keys = sk_carve(space, most * sizeof *sorting.keys);
    sorting.orders = sk_carve(space, 2 * most * sk_id_size(wide));
    return sorting;
}

skerry_status sk_sort(sk_launcher on, const sk_sorting *sorting, uint64_t most) {
    for (sk_merge_job job = {*sorting}; (uint64_t)1 << job.pass < most; job.pass++)
        SK_TRY(launch_merge_keys(on, sk_blocks_for_keys(on, most / 2), &job));
    return SKERRY_OK;
}
