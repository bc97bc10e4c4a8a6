// Sums values within chunks, and then the chunks' totals, so that any sum takes two loads.
#pragma once

#include "device/grid.cuh"
#include "device/sums.h"

SK_INLINE uint64_t warp_running_long(uint64_t value) {
    UNROLL
    for (uint32_t step = 1; step < WARP_LANES; step *= 2) {
        const uint64_t earlier = warp_read_long(value, (lane_index() - step) % WARP_LANES);
        if (lane_index() >= step) value += earlier;
    }
    return value;
}

// One block replaces the values from `first` up to `end` by the sums of the earlier ones, and
// returns their total. Those from `count` on are not read.
SK_INLINE uint64_t sum_range(uint64_t *values, uint64_t first, uint64_t end, uint64_t count) {
    uint64_t *totals = (uint64_t *)shared_memory(), carried = 0;
    for (uint64_t i = first + thread_index(); i - thread_index() < end; i += THREADS) {
        const uint64_t own = i < count ? values[i] : 0, through = warp_running_long(own);
        block_barrier();
        if (lane_index() == WARP_LANES - 1) totals[thread_index() / WARP_LANES] = through;
        block_barrier();
        UNROLL
        for (uint32_t warp = 0; warp < WARPS; carried += totals[warp++])
            if (warp == thread_index() / WARP_LANES && i < end) values[i] = carried + through - own;
    }
    return carried;
}

SK_INLINE void sum_within_chunks(const sk_sums *sums) {
    const uint64_t first = (uint64_t)block_index() * SK_SUMMED_CHUNK,
                   end = SK_MIN(first + SK_SUMMED_CHUNK, sums->count + 1),
                   total = sum_range(sums->values, first, end, sums->count);
    if (!thread_index()) sums->chunks[block_index()] = total;
}

SK_INLINE void sum_chunks(const sk_sums *sums) {
    const uint64_t count = sums->count / SK_SUMMED_CHUNK + 1;
    sum_range(sums->chunks, 0, count + 1, count);
}

// `index` may be the count.
SK_INLINE uint64_t sum_before(const sk_sums *sums, uint64_t index) {
    return sums->chunks[index / SK_SUMMED_CHUNK] + sums->values[index];
}
