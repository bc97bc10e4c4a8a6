// Sorting by 64-bit keys, in linear time.
#pragma once

#include "skerry.h"

typedef struct {
    uint64_t key, index;
} sk_keyed;

// Items with equal keys keep their order.
skerry_status sk_sort_by_key(sk_keyed *items, size_t count);
