// The pairs that one thread of the host has met, in a hash table that grows.
#pragma once

#include "ops/pairs/pairing.h"

// Class maps and short distances have few and small labels, whose pairs need no search.
enum { SK_SMALL_LABELS = 16, SK_SMALL_PAIRS = SK_SMALL_LABELS * SK_SMALL_LABELS };

// All zero is empty. The padding keeps the tallies of two threads out of one cache line.
typedef struct {
    sk_pair *pairs; // in the order in which they were added
    size_t count, room, slot_count;
    size_t *slots; // one more than a pair's index, or 0
    bool out_of_memory;
    uint64_t small[SK_COUNTERS][SK_SMALL_PAIRS];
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

// Moves the small pairs among the others, once all are counted.
void sk_finish_tally(sk_tally *tally, sk_pair_kind kind);

// A histogram's first label is always 1.
SK_INLINE void sk_count_pair(sk_tally *tally, sk_pair_kind kind, uint64_t a, uint64_t b,
                             int counter, uint64_t count) {
    if (kind == SK_HISTOGRAM ? b < SK_SMALL_PAIRS : (a | b) < SK_SMALL_LABELS) {
        tally->small[counter][kind == SK_HISTOGRAM ? b : a * SK_SMALL_LABELS + b] += count;
        return;
    }
    const size_t held = tally->room ? *sk_slot_of_pair(tally, a, b) : 0;
    sk_pair *pair = held ? &tally->pairs[held - 1] : sk_add_pair(tally, a, b);
    if (pair) pair->counters[counter] += count;
}
