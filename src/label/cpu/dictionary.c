// A hash table with linear probing, at most half full.
#include "label/cpu/dictionary.h"

#include "core/status.h"
#include "label/cpu/tables.h"
#include "label/hash.h"

#include <stdlib.h>

typedef struct sk_dictionary_entry entry;

enum { FIRST_SLOTS = 64, CACHED_SLOTS = 1 << 15, PREFETCH_VALUES = 24 };

SK_INLINE entry *find(const sk_dictionary *table, uint64_t value) {
    uint64_t slot = sk_hash_slot(value, table->slots);
    while (table->entries[slot].value != value && table->entries[slot].number)
        slot = (slot + 1) & (table->slots - 1);
    return &table->entries[slot];
}

static skerry_status grow(sk_dictionary *table) {
    sk_dictionary larger = {.slots = table->slots ? 4 * table->slots : FIRST_SLOTS,
                            .count = table->count};
    larger.entries = sk_allocate_table(larger.slots, sizeof(entry));
    if (!larger.entries) return SKERRY_ERROR_MEMORY;
    for (const entry *old = table->entries; old && old < table->entries + table->slots; old++)
        if (old->number) *find(&larger, old->value) = *old;
    free(table->entries);
    *table = larger;
    return SKERRY_OK;
}

skerry_status sk_look_up(sk_dictionary *dictionary, uint64_t *values, size_t count) {
    for (size_t i = 0; i < count;) {
        if (2 * dictionary->count >= dictionary->slots) SK_TRY(grow(dictionary));
        sk_dictionary table = *dictionary;
        const size_t prefetched = table.slots > CACHED_SLOTS ? count : 0;
        for (; i < count && 2 * table.count < table.slots; i++) {
            if (i + PREFETCH_VALUES < prefetched)
                __builtin_prefetch(
                    &table.entries[sk_hash_slot(values[i + PREFETCH_VALUES], table.slots)]);
            entry *found = find(&table, values[i]);
            if (!found->number) *found = (entry){values[i], ++table.count};
            values[i] = found->number;
        }
        dictionary->count = table.count;
    }
    return SKERRY_OK;
}

void sk_list_values(const sk_dictionary *dictionary, uint64_t *values) {
    for (uint64_t slot = 0; slot < dictionary->slots; slot++) {
        const entry *at = &dictionary->entries[slot];
        if (at->number) values[at->number - 1] = at->value;
    }
}
