// Hash tables: where a search starts, and their memory on a GPU.
#pragma once

#include "core/index.h"

// Mixes twice, because labels often differ only in their high bits, or by a multiple of a width.
SK_INLINE uint64_t sk_hash_slot(uint64_t value, uint64_t slots) {
    const uint64_t golden = 0x9e3779b97f4a7c15;
    const uint64_t mixed = value * golden;
    return (uint64_t)((unsigned __int128)((mixed ^ mixed >> 32) * golden) * slots >> 64);
}

// On a GPU: slots that each hold a key other than 0, and an index. Any range of them is one table.
typedef struct {
    sk_u64 *keys;
    void *indices; // NULL if each fits in the upper half of its key, which spares a cache miss
    uint64_t slots;
} sk_hash_slots;
