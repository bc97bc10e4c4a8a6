// What the kernel is given to sum.
#pragma once

#include "sum/exact.h"

// Rows of floats or doubles. Strides are in bytes, and not negative.
typedef struct {
    const char *data;
    uint64_t rows, columns, row_stride, column_stride;
    uint32_t size;       // of an element
    uint32_t lead_in;    // tiles start this many elements early, so that their loads are aligned
    uint64_t dense;      // how many elements lie side by side: all or none
    uint64_t first_tile; // how many tiles the job's earlier segments have
} sk_segment;

enum {
    SK_SUM_THREADS = 256,
    SK_SUM_LOADS = 4, // of 16 bytes, that a thread has in flight
    SK_TILE_BYTES = SK_SUM_THREADS * SK_SUM_LOADS * 16,
    SK_SUM_SHARED_BYTES = (2 * SK_EXACT_WORDS * 32 + 1) * 4,
    SK_LISTED_SEGMENTS = 8
};

// Zero between launches.
typedef struct {
    unsigned long long words[SK_EXACT_WORDS];
    uint32_t finished_blocks;
} sk_grid_sum;

typedef struct {
    const void *more; // the segments, if they do not fit in `listed`
    uint32_t count;
    uint64_t tiles;
    sk_grid_sum *running;
    sk_exact *result;
    sk_segment listed[SK_LISTED_SEGMENTS];
} sk_sum_job;
