// Ranks: how many bits of a long mask are set before any one.
#pragma once

#include "core/memory.h"
#include "device/module.h"

enum {
    SK_RANK_GROUP = 128, // bits that share an entry of `before`
    SK_SCAN_BYTES = 128  // of shared memory, at its start
};

typedef struct {
    uint32_t *bits;
    uint32_t *before; // for each group, within its chunk of one block's groups
    void *chunks;     // for each chunk, as an index, and then the count of all
    uint32_t *ticket; // counts the blocks that have finished
    uint64_t length;  // in bits; a multiple of 32
} sk_ranks;

#ifndef SK_KERNEL_CODE
sk_ranks sk_place_ranks(sk_carver *space, uint64_t length, bool wide);

static inline uint64_t sk_rank_chunks(uint64_t length, bool wide) {
    return length / SK_RANK_GROUP / SK_BLOCK_THREADS(wide) + 1;
}

// Counts the bits. A kernel must have called prepare_ranks before.
skerry_status sk_rank(sk_launcher on, const sk_ranks *ranks);
skerry_status sk_rank_and_wait(sk_launcher on, const sk_ranks *ranks, uint64_t *total);
#endif
