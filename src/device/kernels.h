// The kernels of scans and sorts.
#pragma once

#include "device/scan.h"
#include "device/sort.h"
#include "device/sums.h"

#define SK_DEVICE_KERNELS(X)                                                                       \
    X(rank_bits, sk_ranks, 8, SK_SCAN_BYTES, rank_bits(job))                                       \
    X(sum_within_chunks, sk_sums, 8, SK_SCAN_BYTES, sum_within_chunks(job))                        \
    X(sum_chunks, sk_sums, 1, SK_SCAN_BYTES, sum_chunks(job))                                      \
    X(merge_keys, sk_merge_job, 4, 0, merge_keys(&job->sorting, job->pass))
