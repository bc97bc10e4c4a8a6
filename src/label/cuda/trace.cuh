// Finds the pixels that a run number stands for.
#pragma once

#include "label/cuda/words.cuh"

// A run number, traced back to its stack and row.
typedef struct {
    tile t;
    row r;
    uint32_t rank; // within the segment
} origin;

SK_INLINE origin trace(const tile *stack, sk_id id) {
    origin found;
    found.t = *stack;
    found.r = row_at(stack, divide(id - (sk_id)stack->tiling->first_id, &stack->tiling->row_ids));
    const sk_id in_row = id - row_id(stack, found.r.index);
    found.t.column = (uint32_t)(in_row / segment_runs(stack));
    found.rank = (uint32_t)in_row & (segment_runs(stack) - 1);
    return found;
}

SK_INLINE origin trace_in_job(const sk_job *job, sk_id id) {
    const sk_tiling *tiling;
    FIND_TILING(tiling, job, first_id, id);
    const tile stack = tile_of_stack(job, tiling, GENERAL);
    return trace(&stack, id);
}

// The x of a run's first pixel.
SK_INLINE int64_t run_x(const origin *run) {
    const tile *t = &run->t;
    uint32_t rank = run->rank, previous = 0;
    for (uint32_t place = 0;; place++) {
        const uint32_t mask =
            load_mask(t, t->by_value ? t->job->starts : t->job->foreground, run->r, place);
        uint32_t starts = t->by_value ? mask : mask & ~sk_west_of(mask, previous);
        if (rank < count_bits(starts)) {
            while (rank--) starts &= starts - 1;
            return segment_x(t) + 32 * place + lowest_bit_index(starts);
        }
        rank -= count_bits(starts);
        previous = mask;
    }
}
