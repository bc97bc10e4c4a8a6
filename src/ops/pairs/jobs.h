// The arguments of the kernels for pairs, and their list.
#pragma once

#include "device/sort.h"
#include "ops/pairs/surfaces.h"

// A slot of the hash table, which is free while it is all zero. The tag is never 0 in one that is
// taken: it has the image, and which of the labels are 0.
typedef struct {
    sk_u64 tag;
    sk_pair pair;
} sk_pair_entry;

// The same in a block's shared memory, where each thread has one.
typedef struct {
    sk_u64 tag, labels[SK_SIDES];
    uint32_t counters[SK_COUNTERS];
} sk_block_entry;

// Set in the number of rows once a pair has found no slot.
#define SK_TABLE_IS_FULL ((sk_u64)1 << 63)

typedef struct {
    sk_pair_entry *entries;
    uint64_t slots;
    sk_sorting rows;
} sk_pair_table;

enum { SK_BAND_ROWS = 16 }; // that a thread follows one column through

typedef struct {
    sk_walk walk;
    sk_pair_table table;
    uint64_t bands, columns; // of a plane, and of all bands of the batch
} sk_count_job;

enum { SK_PAIR_CELLS = sizeof(sk_pair_row) / sizeof(uint64_t) };

typedef struct {
    sk_pairing pairing;
    sk_pair_table table;
    uint64_t *cells[SK_PAIR_CELLS]; // of the first row; any may be NULL
    uint64_t row_stride;            // in cells
} sk_rows_job;

#define SK_PAIRS_KERNELS(X)                                                                        \
    X(count_pairs, sk_count_job, 4, sizeof(sk_block_entry) * SK_BLOCK_THREADS(wide),               \
      count_pairs(job))                                                                            \
    X(list_pairs, sk_rows_job, 4, 0, list_pairs(job))                                              \
    X(put_pairs, sk_rows_job, 4, 0, put_pairs(job))                                                \
    X(mark_surfaces, sk_surfaces, 4, 0, mark_surfaces(job))
