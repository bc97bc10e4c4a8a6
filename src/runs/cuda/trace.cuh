// Finds the pixels that a run number stands for.
#pragma once

#include "runs/cuda/words.cuh"

// A run number, traced back to its batch and row.
typedef struct {
    tile t;
    row r;
    uint32_t rank; // within the segment
} origin;

SK_INLINE origin trace(const tile *batch, sk_id id) {
    origin found;
    found.t = *batch;
    found.r =
        row_at(batch, sk_divide(id - (sk_id)batch->tiling->first_id, &batch->tiling->row_ids));
    const sk_id in_row = id - row_id(batch, found.r.index);
    found.t.column = (uint32_t)(in_row / segment_runs(batch));
    found.rank = (uint32_t)in_row & (segment_runs(batch) - 1);
    return found;
}

SK_INLINE origin trace_in_tiles(const sk_tiles *tiles, sk_id id) {
    const sk_tiling *tiling;
    FIND_TILING(tiling, tiles, first_id, id);
    const tile batch = tile_of_batch(tiles, tiling, GENERAL);
    return trace(&batch, id);
}

// The x of a run's first pixel.
SK_INLINE int64_t run_x(const origin *run) {
    const tile *t = &run->t;
    uint32_t rank = run->rank, previous = 0;
    for (uint32_t place = 0;; place++) {
        const uint32_t mask =
            load_mask(t, t->by_value ? t->tiles->starts : t->tiles->foreground, run->r, place);
        uint32_t starts = t->by_value ? mask : mask & ~sk_west_of(mask, previous);
        if (rank < count_bits(starts)) {
            while (rank--) starts &= starts - 1;
            return segment_x(t) + 32 * place + lowest_bit_index(starts);
        }
        rank -= count_bits(starts);
        previous = mask;
    }
}
