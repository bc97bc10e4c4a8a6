// The pairs that one thread of the host has met, in a hash table that grows.
#pragma once

#include "ops/pairs/pairing.h"

// All zero is empty. The padding keeps the tallies of two threads out of one cache line.
typedef struct {
    sk_pair *pairs; // in the order of their first pixels
    size_t count, room, slot_count;
    size_t *slots; // one more than a pair's index, or 0
    bool out_of_memory;
    char padding[64];
} sk_tally;

// Adds a pair that is not there yet. If memory runs out, it gives NULL and marks the tally.
sk_pair *sk_add_pair(sk_tally *tally, uint64_t a, uint64_t b);
void sk_release_tally(sk_tally *tally);

// The slot that holds a pair, or the free one that would.
SK_INLINE size_t *sk_slot_of_pair(const sk_tally *tally, uint64_t a, uint64_t b) {
    const size_t slots = tally->slot_count;
    for (size_t at = sk_pair_slot(a, b, slots);; at = (at + 1) & (slots - 1)) {
        const size_t held = tally->slots[at];
        if (!held ||
            (tally->pairs[held - 1].labels[SK_A] == a && tally->pairs[held - 1].labels[SK_B] == b))
            return &tally->slots[at];
    }
}

SK_INLINE void sk_count_pair(sk_tally *tally, uint64_t a, uint64_t b, int counter, uint64_t count) {
    const size_t held = tally->room ? *sk_slot_of_pair(tally, a, b) : 0;
    sk_pair *pair = held ? &tally->pairs[held - 1] : sk_add_pair(tally, a, b);
    if (pair) pair->counters[counter] += count;
}
