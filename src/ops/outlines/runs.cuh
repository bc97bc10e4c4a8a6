// Lists the runs of painted labels, and links them. A thread takes a pixel or a run.
#pragma once

#include "device/scan.cuh"
#include "ops/outlines/jobs.h"

// A warp takes a few words of one row.
SK_INLINE void mark_starts(const sk_listing_job *job) {
    const uint32_t turns_a_row = SK_CEIL_DIV(job->row_words, SK_SCANNED_WORDS);
    if (!grid_thread()) prepare_ranks(&job->starts);
    FOR_GRID(thread, job->rows * turns_a_row * WARP_LANES) {
        uint64_t row = thread / WARP_LANES;
        const uint32_t word = SK_SCANNED_WORDS * take_digit(&row, turns_a_row),
                       x = 32 * word + lane_index();
        const uint32_t *labels = job->labels + row * job->width + x;
        uint32_t own[SK_SCANNED_WORDS], west[SK_SCANNED_WORDS], kept = 0;
        UNROLL
        for (uint32_t i = 0; i < SK_SCANNED_WORDS; i++) {
            const bool exists = x + 32 * i < job->width;
            own[i] = exists ? labels[32 * i] : 0;
            west[i] = exists && x + i ? *(labels + 32 * i - 1) : 0;
        }
        UNROLL
        for (uint32_t i = 0; i < SK_SCANNED_WORDS; i++) {
            const uint32_t starts = warp_ballot(own[i] && own[i] != west[i]),
                           ends = warp_ballot(west[i] && own[i] != west[i]);
            if (lane_index() == i) kept = starts;
            if (lane_index() == SK_SCANNED_WORDS + i) kept = ends;
        }
        const uint32_t place = word + lane_index() % SK_SCANNED_WORDS;
        if (lane_index() < 2 * SK_SCANNED_WORDS && place < job->row_words)
            (lane_index() < SK_SCANNED_WORDS
                 ? job->starts.bits
                 : job->ends)[job->first_word + row * job->row_words + place] = kept;
    }
}

// The first pixel after `x` that ends a run, in a row with these `ends`.
SK_INLINE int32_t end_after(const sk_listing_job *job, const uint32_t *ends, uint32_t x) {
    uint32_t word = x / 32, left = ends[word] & ~1u << x % 32;
    while (!left && ++word < job->row_words) left = ends[word];
    return (int32_t)(left ? 32 * word + lowest_bit_index(left) : job->width);
}

// Labels become the objects' numbers in the whole call.
SK_INLINE void list_run(const sk_listing_job *job, sk_id bit) {
    uint64_t row = bit / 32 - job->first_word;
    const uint32_t x = 32 * take_digit(&row, job->row_words) + bit % 32;
    uint64_t image = row;
    const uint32_t y = take_digit(&image, job->height),
                   run = (uint32_t)rank_of(&job->starts, bit) + 1;
    const uint32_t *pixel = job->labels + row * job->width + x;
    const sk_labelled_run own = {(int32_t)x, end_after(job, job->ends + (bit - x) / 32, x),
                                 (int32_t)y, (uint32_t)job->first_objects[image] + *pixel};
    job->links.runs[run] = own;
    // The run that has the pixel below and to the left starts before the one below.
    const bool has_next_row = y + 1 < job->height;
    const uint32_t below = has_next_row
                               ? (uint32_t)rank_of(&job->starts, bit + 32 * job->row_words) +
                                     !(x && pixel[job->width - 1])
                               : 0;
    sk_begin_run(&job->links, run, below);
}

SK_INLINE void list_runs(const sk_listing_job *job) {
    const sk_labelled_run none = {0, 0, SK_NO_ROW, 0};
    if (!grid_thread()) job->links.runs[0] = job->links.runs[job->links.count + 1] = none;
    FOR_MARKED(bit, word, job->rows * job->row_words, job->starts.bits[job->first_word + word]) {
        list_run(job, (sk_id)job->first_word * 32 + bit);
    }
}

#define FOR_RUNS(run, job)                                                                         \
    for (uint32_t run = (uint32_t)grid_thread() + 1; (run) <= (job)->links.count;                  \
         (run) += (uint32_t)grid_threads())

SK_INLINE void join_parts(const sk_tracing_job *job) {
    FOR_RUNS(run, job) sk_join_parts(&job->links, run);
}

// Each thread stores only its own entry, which others then jump through.
SK_INLINE void name_parts(const sk_tracing_job *job) {
    FOR_RUNS(run, job) {
        uint32_t *parts = job->links.parts;
        for (uint32_t up = parts[run], above; (above = load_fresh(parts + up)) != up; up = above)
            store_fresh(parts + run, above);
    }
}

SK_INLINE void link_runs(const sk_tracing_job *job) {
    FOR_RUNS(run, job) sk_link_run(&job->links, run);
}
