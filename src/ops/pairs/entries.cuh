// A hash table whose keys are too long for one atomic operation, and which needs no locks.
//
// A key's words are claimed in turn, and a thread that loses one moves on to the next slot. Whoever
// wins a word goes on to the next, so every slot ends with the whole key of one of its contenders.
#pragma once

#include "device/grid.cuh"

#include "ops/pairs/jobs.h"

typedef struct {
    sk_u64 tag, a, b;
} pair_key;

enum { TAG_FLAGS = 3 };

SK_INLINE pair_key key_of(uint64_t image, uint64_t a, uint64_t b) {
    const pair_key key = {image << TAG_FLAGS | 4 | (a ? 0 : 2) | (b ? 0 : 1), a, b};
    return key;
}

SK_INLINE uint64_t first_slot(pair_key key, uint64_t slots) {
    return sk_pair_slot(key.a + (key.tag << 40), key.b, slots);
}

// A stale load can only show a word as free, which the swap then corrects.
SK_INLINE bool claim_word(sk_u64 *word, sk_u64 held, sk_u64 wanted) {
    if (!held && wanted) held = atomic_swap_if(word, (sk_u64)0, wanted);
    return !held || held == wanted;
}

SK_INLINE bool claim_slot(sk_u64 *tag, sk_u64 *labels, pair_key key) {
    const pair_key held = {*tag, labels[SK_A], labels[SK_B]};
    return claim_word(tag, held.tag, key.tag) && claim_word(labels + SK_A, held.a, key.a) &&
           claim_word(labels + SK_B, held.b, key.b);
}

SK_INLINE bool is_full(const sk_pair_table *table) {
    return load_fresh((sk_u64 *)table->rows.count) & SK_TABLE_IS_FULL;
}

// Adds the pair if it is new. A long search gives NULL, and has the host start again with more
// room.
SK_INLINE sk_pair *find_pair(const sk_pair_table *table, pair_key key) {
    enum { MOST_PROBES = 96, PROBES_A_LOOK = 8 };
    uint64_t at = first_slot(key, table->slots);
    NO_UNROLL
    for (int probe = 1; probe <= MOST_PROBES; probe++, at = at + 1 < table->slots ? at + 1 : 0) {
        sk_pair_entry *entry = &table->entries[at];
        if (claim_slot(&entry->tag, entry->pair.labels, key)) return &entry->pair;
        if (probe % PROBES_A_LOOK == 0 && is_full(table)) return NULL;
    }
    atomic_or((sk_u64 *)table->rows.count, SK_TABLE_IS_FULL);
    return NULL;
}

SK_INLINE void add_to_table(const sk_pair_table *table, pair_key key, int counter, sk_u64 count) {
    sk_pair *pair = find_pair(table, key);
    if (pair) atomic_add(&pair->counters[counter], count);
}
