// Sorting keys whose number only the GPU knows.
#pragma once

#include "core/memory.h"
#include "device/module.h"

// Keys are ordered by their first word that differs. No two may be equal.
typedef struct {
    uint64_t words[4];
} sk_sort_key;

typedef struct {
    uint64_t *count;
    sk_sort_key *keys;
    void *orders; // two indices for each key; a sort starts from the first `count` being 0, 1, 2...
} sk_sorting;

typedef struct {
    sk_sorting sorting;
    uint32_t pass;
} sk_merge_job;

#ifndef SK_KERNEL_CODE
sk_sorting sk_place_sorting(sk_carver *space, uint64_t most, bool wide);

// A grid that is large enough for a loop over keys, of which there are few as a rule.
static inline uint64_t sk_blocks_for_keys(sk_launcher on, uint64_t most) {
    return SK_MIN(sk_blocks_for(on, most), 1024);
}

// `most` is a bound on the number of keys. Kernels find the result with sorted_order.
skerry_status sk_sort(sk_launcher on, const sk_sorting *sorting, uint64_t most);
#endif
