// Hash tables that many threads fill at once.
#pragma once

#include "device/grid.cuh"
#include "device/hash.h"

typedef struct {
    uint64_t first_slot, slots;
} hash_table;

SK_INLINE sk_id *index_at(const sk_hash_slots *all, uint64_t slot) {
    return all->indices ? (sk_id *)all->indices + slot : (sk_id *)(all->keys + slot) + 1;
}

// A free slot has the key 0 and the index SK_NO_ID.
SK_INLINE void clear_slot(const sk_hash_slots *all, uint64_t slot) {
    all->keys[slot] = all->indices ? 0 : (sk_u64)SK_NO_ID << 32;
    if (all->indices) *index_at(all, slot) = SK_NO_ID;
}

// The key that a slot holds. With `insert`, a free slot takes this one, and the result is 0.
SK_INLINE uint64_t key_at(const sk_hash_slots *all, uint64_t slot, uint64_t key, bool insert) {
    sk_u64 *whole = all->keys + slot;
    uint32_t *half = (uint32_t *)whole;
    const uint64_t held = all->indices ? *whole : *half;
    if (held || !insert) return held;
    return all->indices ? atomic_swap_if(whole, (sk_u64)0, (sk_u64)key)
                        : atomic_swap_if(half, 0u, (uint32_t)key);
}

enum { JUMPS = 64 };

// Keys are mostly small numbers, which then have the slot of that number. Those fill whole
// stretches of the table, so later probes jump, until only a step by one is sure to end the search.
SK_INLINE uint64_t next_probe(uint64_t key, uint64_t slots, uint64_t probe, uint64_t at) {
    if (!probe && key < slots) return key;
    return probe < JUMPS    ? sk_hash_slot(key + probe * 0x632be59bd9b4e019, slots)
           : at + 1 < slots ? at + 1
                            : 0;
}

// The index of a key. With `insert`, a free slot is claimed for it if need be. A stale load can
// only show a slot as free, which the swap then corrects. A full table gives any of its slots.
SK_INLINE sk_id *find_index(const sk_hash_slots *all, const hash_table *table, sk_u64 key,
                            bool insert) {
    NO_UNROLL
    for (uint64_t probe = 0, at = 0;; probe++) {
        at = next_probe(key, table->slots, probe, at);
        const uint64_t held = key_at(all, table->first_slot + at, key, insert);
        if (held == key || !held || probe >= JUMPS + table->slots)
            return index_at(all, table->first_slot + at);
    }
}
