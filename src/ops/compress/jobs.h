// The argument of compressing's kernels, and their list.
#pragma once

#include "device/hash.h"
#include "runs/cuda/tiles.h"

enum {
    SK_SPARSE_SLOTS = 6,    // for each candidate, in a hash table with room to spare
    SK_SIFTING_SLOTS = 1024 // values whose first candidate a tile remembers
};

typedef struct {
    sk_tiles tiles;
    sk_counts counts;
    bool by_first_pixel;   // then a value names a pixel, and nothing below is needed
    sk_ranks candidates;   // pixels that could be a value's first
    sk_hash_slots firsts;  // for each value, the least of those
    uint32_t insert_shift; // a thread inserts the candidates among 1 << insert_shift pixels
} sk_compress_job;

#define SK_SIFTING_BYTES(wide)                                                                     \
    (sizeof(uint32_t) * (9 * SK_BLOCK_THREADS(wide) + SK_SIFTING_SLOTS) + SK_SCAN_BYTES)

#define SK_COMPRESS_KERNELS(X)                                                                     \
    X(mark_candidates, sk_compress_job, 5, SK_SIFTING_BYTES(wide), mark_candidates(job))           \
    X(clear_tables, sk_compress_job, 8, 0, clear_tables(job))                                      \
    X(insert_candidates, sk_compress_job, 4, 0, insert_candidates(job))                            \
    X(mark_firsts, sk_compress_job, 8, 0, mark_firsts(job))                                        \
    X(number_firsts, sk_compress_job, 4, 0, number_firsts(job))                                    \
    X(paint_compressed, sk_compress_job, 5, 0, paint_compressed(job))
