// The argument of the kernels that find changes, and their list. A thread takes a band of one
// column.
#pragma once

#include "device/sums.h"
#include "ops/rle/changes.h"

enum { SK_RLE_BAND = 64 };

typedef struct {
    sk_image_batch batch;
    sk_classing classing;
    uint32_t bands;             // in a column
    uint64_t first_band, count; // of the batch, among those of the call
    uint64_t *marks; // for each band in the order of threads: its rows that have a change
    sk_sums before;  // and in the order of positions: how many those are
    sk_change *changes;
} sk_rle_job;

#define SK_RLE_KERNELS(X)                                                                          \
    X(mark_changes, sk_rle_job, 4, 0, mark_changes(job))                                           \
    X(put_changes, sk_rle_job, 4, 0, put_changes(job))
