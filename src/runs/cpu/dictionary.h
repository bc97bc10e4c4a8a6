// Numbers values from 1, in order of first appearance. It is a hash table with linear probing, at
// most half full.
#pragma once

#include "device/hash.h"
#include "image/element.h"
#include "skerry.h"

typedef struct {
    uint64_t value, number; // the number 0 marks a free slot
} sk_definition;

// It starts zeroed. Release `entries` with free().
typedef struct {
    sk_definition *entries;
    uint64_t slots, count;
} sk_dictionary;

// A dictionary of more slots is unlikely to be in a cache.
enum { SK_CACHED_SLOTS = 1 << 15 };

skerry_status sk_grow_dictionary(sk_dictionary *dictionary);

// Writes the dictionary's values in the order of their numbers.
skerry_status sk_list_values(const sk_dictionary *dictionary, uint64_t *values);

// Replaces values by their numbers, and adds those that are new.
skerry_status sk_look_up(sk_dictionary *dictionary, uint64_t *values, size_t count);

// The value's entry, or the free one where it belongs.
SK_INLINE sk_definition *sk_find_definition(const sk_dictionary *table, uint64_t value) {
    uint64_t slot = sk_hash_slot(value, table->slots);
    while (__builtin_expect(table->entries[slot].value != value, false) &&
           table->entries[slot].number)
        slot = (slot + 1) & (table->slots - 1);
    return &table->entries[slot];
}

// Values of `size` bytes, and where their numbers go. With `indices`, those pick the values.
typedef struct {
    const char *values;
    const uint16_t *indices;
    uint32_t size;
    char *numbers;
    uint32_t number_size;
} sk_lookups;

SK_INLINE uint64_t sk_value_to_look_up(const sk_lookups *all, size_t i) {
    return sk_load_bits(all->values + (all->indices ? all->indices[i] : i) * all->size, all->size);
}

// The general form of sk_look_up, which constant sizes specialise.
SK_INLINE skerry_status sk_run_lookups(sk_dictionary *dictionary, sk_lookups all, size_t count) {
    enum { AHEAD = 24 };
    for (size_t i = 0; i < count;) {
        if (2 * dictionary->count >= dictionary->slots && sk_grow_dictionary(dictionary))
            return SKERRY_ERROR_MEMORY;
        sk_dictionary table = *dictionary;
        const size_t prefetched =
            table.slots > SK_CACHED_SLOTS && count > AHEAD ? count - AHEAD : 0;
        for (; i < count; i++) {
            if (i < prefetched)
                __builtin_prefetch(&table.entries[sk_hash_slot(sk_value_to_look_up(&all, i + AHEAD),
                                                               table.slots)]);
            const uint64_t value = sk_value_to_look_up(&all, i);
            sk_definition *found = sk_find_definition(&table, value);
            if (__builtin_expect(!found->number, false)) {
                if (2 * table.count >= table.slots) break;
                *found = (sk_definition){value, ++table.count};
            }
            sk_store_bits(all.numbers + i * all.number_size, all.number_size, found->number);
        }
        dictionary->count = table.count;
    }
    return SKERRY_OK;
}
