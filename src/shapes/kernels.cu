// The passes on a GPU. A thread takes a word or a row.
#include "device/scan.cuh"
#include "shapes/passes.h"
#include "shapes/patterns.h"
#include "shapes/rows.h"

SK_INLINE uint64_t word_count(const sk_shape_job *job) {
    return sk_scanline_count(&job->painted.batch) * job->line_words;
}

// A warp reads its lanes' words in turn, with a pixel for each lane, so that loads are coalesced.
SK_INLINE void compare_words(const sk_shape_job *job, uint64_t word, sk_reach reach) {
    enum { AT_ONCE = 8 };
    const sk_image_batch *batch = &job->painted.batch;
    const bool exists = word < word_count(job);
    const sk_scanline line = sk_scanline_at(batch, exists ? word / job->line_words : 0);
    const int64_t x = exists ? 32 * (int64_t)(word - line.index * job->line_words) : 0;
    const uint64_t start = line.index * batch->width + x, warp_start = warp_read_long(start, 0);
    const uint32_t *first = job->painted.labels + warp_start + lane_index();
    // A warp's words lie within 1024 labels, and one load of the place of each serves all lanes.
    const uint32_t place =
        exists ? (uint32_t)(start - warp_start) | sk_neighbours_of_line(batch, &line) << 10 : 0;
    uint32_t masks[19] = {0};
    UNROLL_BY(AT_ONCE)
    for (uint32_t turn = 0; turn < WARP_LANES; turn++) {
        const uint32_t own = warp_ballot(first[warp_read(place, turn, WARP_LANES) % 1024]);
        if (lane_index() == turn && exists)
            masks[SK_ITSELF] = own & sk_pixels_with(batch, x, SK_ITSELF);
    }
    for (uint32_t left = warp_ballot(masks[SK_ITSELF]); left; left &= left - 1) {
        const uint32_t turn = lowest_bit_index(left), other = warp_read(place, turn, WARP_LANES);
        const uint32_t *labels = first + other % 1024;
        uint32_t around[18];
        UNROLL
        for (int n = sk_first_neighbour(reach); n < sk_end_neighbour(reach); n++)
            around[n] = other >> (10 + n) & 1 ? labels[sk_step_to_neighbour(batch, n)] : 0;
        UNROLL
        for (int n = sk_first_neighbour(reach); n < sk_end_neighbour(reach); n++) {
            if (n == SK_ITSELF) continue;
            const uint32_t equal = warp_ballot(around[n] == around[SK_ITSELF]);
            if (lane_index() == turn) masks[n] = equal;
        }
    }
    if (!exists) return;
    uint32_t *stored = sk_masks_of(job, word, reach);
    UNROLL
    for (int n = sk_first_neighbour(reach); n < sk_end_neighbour(reach); n++)
        stored[n] = masks[n] &= masks[SK_ITSELF] & sk_pixels_with(batch, x, n);
    if (reach == SK_IN_PLANES) stored[sk_end_neighbour(reach)] = sk_border_pixels(masks);
}

SK_INLINE void compare_labels(const sk_shape_job *job) {
    for (uint64_t word = grid_thread(); word - lane_index() < word_count(job);
         word += grid_threads()) {
        if (job->reach == SK_ALONG_LINES) compare_words(job, word, SK_ALONG_LINES);
        if (job->reach == SK_IN_PLANES) compare_words(job, word, SK_IN_PLANES);
        if (job->reach == SK_IN_VOLUMES) compare_words(job, word, SK_IN_VOLUMES);
    }
}

// Runs a statement for each word that has labels.
#define FOR_WORDS(statement)                                                                       \
    FOR_GRID(word, word_count(job)) {                                                              \
        if (!sk_masks_of(job, word, job->reach)[SK_ITSELF]) continue;                              \
        const sk_scanline line = sk_scanline_at(&job->painted.batch, word / job->line_words);      \
        const uint64_t column = word - line.index * job->line_words;                               \
        statement;                                                                                 \
    }

SK_INLINE void trace_outlines(const sk_shape_job *job) {
    FOR_WORDS(job->reach == SK_IN_PLANES ? sk_trace_word(job, &line, column, SK_IN_PLANES)
                                         : sk_trace_word(job, &line, column, SK_IN_VOLUMES));
}

SK_INLINE void visit_channel(const sk_shape_job *job, bool sums) {
    FOR_WORDS(
        SK_WITH_CONSTANT_SIZE(job->intensity_size, sk_visit_intensities, job, &line, column, sums));
}

SK_INLINE uint32_t sk_team_sum(uint32_t own) {
    uint32_t total;
    block_sum_before(own, &total);
    return total;
}

SK_INLINE uint64_t sk_team_max(uint64_t own) {
    sk_u64 *most = (sk_u64 *)shared_memory();
    block_barrier();
    if (!thread_index()) *most = 0;
    block_barrier();
    const uint32_t high = warp_max((uint32_t)(own >> 32)),
                   low = warp_max(own >> 32 == high ? (uint32_t)own : 0);
    if (!lane_index()) atomic_max(most, (sk_u64)high << 32 | low);
    block_barrier();
    return *most;
}

SK_INLINE void find_medians(const sk_shape_job *job) {
    for (uint64_t row = block_index(); row < job->end_row; row += block_count()) {
        const double median = sk_find_median(job, row);
        if (!thread_index()) job->tallies[row].median = median;
    }
}

#define FOR_ROWS(step) FOR_GRID(row, job->end_row) step(job, row)

SK_SHAPE_PASSES(SK_ENTRY)
