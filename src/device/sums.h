// Prefix sums of 64-bit numbers.
#pragma once

#include "core/memory.h"
#include "device/module.h"

enum { SK_SUMMED_CHUNK = 1024 }; // values that one block takes

// Each array has one entry more than is filled in, which gets the sum of all.
typedef struct {
    uint64_t *values; // each becomes the sum of the earlier ones of its chunk
    uint64_t *chunks; // likewise, of their totals
    uint64_t count;
} sk_sums;

#ifndef SK_KERNEL_CODE
sk_sums sk_place_sums(sk_carver *space, uint64_t count);

// Kernels then find the sums with sum_before.
skerry_status sk_sum_and_wait(const sk_queue *queue, const sk_sums *sums, uint64_t *total);
#endif
