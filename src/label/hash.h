// Where a value starts its search in a hash table.
#pragma once

#include "core/basics.h"

// Mixes twice, because labels often differ only in their high bits, or by a multiple of a width.
SK_INLINE uint64_t sk_hash_slot(uint64_t value, uint64_t slots) {
    const uint64_t golden = 0x9e3779b97f4a7c15;
    const uint64_t mixed = value * golden;
    return (uint64_t)((unsigned __int128)((mixed ^ mixed >> 32) * golden) * slots >> 64);
}
