// The third step: counts the roots in order. A root's label is the number of roots up to it.
#pragma once

#include "label/cuda/words.cuh"

enum { CHUNK_IDS = THREADS * SK_RANK_GROUP };

SK_INLINE uint32_t chunk_count(const sk_job *job) { return (uint32_t)(job->ids / CHUNK_IDS) + 1; }

// The sum of `value` over the block's earlier threads.
SK_INLINE uint32_t block_sum_before(uint32_t value, uint32_t *total) {
    uint32_t *sums = shared_tile()->sums;
    const uint32_t warp = thread_index() / WARP_LANES,
                   through = warp_running_sum(value, WARP_LANES);
    block_barrier();
    if (lane_index() == WARP_LANES - 1) sums[warp] = through;
    block_barrier();
    const uint32_t sum = lane_index() < WARPS ? sums[lane_index()] : 0;
    *total = warp_sum(sum);
    return warp_sum(lane_index() < warp ? sum : 0) + through - value;
}

SK_INLINE uint64_t group_count(const sk_job *job) { return job->ids / SK_RANK_GROUP + 1; }

// One thread does this before any ranking. The group that holds the number `ids` is included and
// padded, so that the total is that number's rank.
SK_INLINE void prepare_ranks(const sk_job *job, const sk_ranks *ranks) {
    *job->ticket = 0;
    NO_UNROLL
    for (uint64_t word = job->ids / 32; word < 4 * group_count(job); word++) ranks->bits[word] = 0;
}

SK_INLINE uint32_t count_group(const sk_job *job, uint64_t group) {
    const uint4 bits = ((const uint4 *)job->roots.bits)[group];
    return count_bits(bits.x) + count_bits(bits.y) + count_bits(bits.z) + count_bits(bits.w);
}

// Fills `before` for one chunk, and leaves the chunk's own count in `chunks`.
SK_INLINE void count_chunk(const sk_job *job, uint32_t chunk) {
    const uint64_t group = (uint64_t)chunk * THREADS + thread_index();
    const bool exists = group < group_count(job);
    uint32_t total;
    const uint32_t before = block_sum_before(exists ? count_group(job, group) : 0, &total);
    if (exists) job->roots.before[group] = before;
    if (thread_index() == 0) ((sk_id *)job->roots.chunks)[chunk] = total;
}

// One block sums the counts of all chunks, or else of all groups, into the counts before each.
SK_INLINE void sum_counts(const sk_job *job, bool of_groups, sk_id *before) {
    enum { EACH = 5 }; // not 4, because the counts of round sizes are one more than a power of two
    const sk_id *chunks = (const sk_id *)job->roots.chunks;
    const uint32_t count = of_groups ? (uint32_t)group_count(job) : chunk_count(job);
    sk_id carried = 0;
    for (uint32_t base = 0; base < count; base += EACH * THREADS) {
        const uint32_t first = base + EACH * thread_index();
        uint32_t own[EACH], sum = 0, total;
        UNROLL
        for (uint32_t i = 0; i < EACH; i++) {
            own[i] = first + i >= count ? 0
                     : of_groups        ? count_group(job, first + i)
                                        : (uint32_t)load_fresh(chunks + first + i);
        }
        UNROLL
        for (uint32_t i = 0; i < EACH; i++) sum += own[i];
        sk_id running = carried + block_sum_before(sum, &total);
        UNROLL
        for (uint32_t i = 0; i < EACH; running += own[i++])
            if (first + i < count) before[first + i] = running;
        carried += total;
    }
}

// A block a chunk. The last one to finish sums the chunks.
SK_INLINE void rank_roots(const sk_job *job) {
    count_chunk(job, block_index());
    bool is_last = false;
    if (thread_index() == 0) {
        memory_fence();
        is_last = atomic_add(job->ticket, 1u) == block_count() - 1;
        if (is_last) {
            *job->ticket = 0;
            memory_fence();
        }
    }
    if (block_barrier_any(is_last)) sum_counts(job, false, (sk_id *)job->roots.chunks);
}

SK_INLINE bool is_marked(const uint32_t *bits, sk_id id) { return bits[id / 32] >> id % 32 & 1; }

// How many bits are set before `id`.
SK_INLINE sk_id rank_of(const sk_ranks *ranks, sk_id id) {
    const uint4 bits = ((const uint4 *)ranks->bits)[id / SK_RANK_GROUP];
    const uint32_t word = (uint32_t)id / 32 % 4, below = (1u << id % 32) - 1;
    const uint32_t own = word < 2 ? (word ? bits.y : bits.x) : (word == 2 ? bits.z : bits.w);
    const uint32_t within = (word > 0 ? count_bits(bits.x) : 0) +
                            (word > 1 ? count_bits(bits.y) : 0) +
                            (word > 2 ? count_bits(bits.z) : 0) + count_bits(own & below);
    return ((const sk_id *)ranks->chunks)[id / CHUNK_IDS] + ranks->before[id / SK_RANK_GROUP] +
           within;
}

// How many bits are set before the image.
SK_INLINE sk_id rank_of_image(const tile *t, const sk_ranks *ranks, sk_id image) {
    const sk_id first = image_id(t, image);
    return first ? rank_of(ranks, first) : 0;
}

SK_INLINE void write_counts(const sk_job *job, const sk_ranks *ranks, variant kind) {

    FOR_GRID(image, job->images) {
        const sk_tiling *tiling = &job->only;
        if (kind == GENERAL) FIND_TILING(tiling, job, stack.first_image, image);
        const tile t = tile_of_stack(job, tiling, kind);
        const sk_id own = (sk_id)(image - t.stack->first_image);
        const int64_t count = rank_of_image(&t, ranks, own + 1) - rank_of_image(&t, ranks, own);
        if (job->counts) job->counts[image] = count;
        if (kind == GENERAL && job->counts32) job->counts32[image] = (uint32_t)count;
        if (job->posted_counts) job->posted_counts[image] = count;
    }
}
