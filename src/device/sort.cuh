// A merge sort of indices, a pass for each launch.
#pragma once

#include "device/grid.cuh"
#include "device/sort.h"

SK_INLINE bool comes_first(const sk_sort_key *a, const sk_sort_key *b) {
    UNROLL
    for (int i = 0; i < 3; i++)
        if (a->words[i] != b->words[i]) return a->words[i] < b->words[i];
    return a->words[3] < b->words[3];
}

// What a sort has made of `count` keys after some passes.
SK_INLINE sk_id *order_of(const sk_sorting *sorting, uint32_t passes, uint64_t count) {
    return (sk_id *)sorting->orders + passes % 2 * count;
}

// Merges neighbouring sorted stretches. Each entry finds its place by a search in the other one.
SK_INLINE void merge_keys(const sk_sorting *sorting, uint32_t pass) {
    const uint64_t count = *sorting->count, length = (uint64_t)1 << pass;
    const sk_id *from = order_of(sorting, pass, count);
    sk_id *to = order_of(sorting, pass + 1, count);
    if (length >= count) return;
    FOR_GRID(index, count) {
        const sk_sort_key own = sorting->keys[from[index]];
        const uint64_t other = (index & ~(length - 1)) ^ length,
                       others = other < count ? SK_MIN(count - other, length) : 0;
        // Keys are often nearly in order, so the search is spared if this one stays on its side.
        size_t ahead = other < index ? others : 0;
        if (others && comes_first(&sorting->keys[from[other + ahead - !!ahead]], &own) == !ahead)
            SK_LAST_WHERE(ahead, others + 1,
                          comes_first(&sorting->keys[from[other + ahead - 1]], &own));
        to[(index & ~length) + ahead] = from[index];
    }
}

// The indices of the keys, once they are sorted.
SK_INLINE const sk_id *sorted_order(const sk_sorting *sorting) {
    uint32_t passes = 0;
    while ((uint64_t)1 << passes < *sorting->count) passes++;
    return order_of(sorting, passes, *sorting->count);
}
