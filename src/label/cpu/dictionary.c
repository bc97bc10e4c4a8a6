// The dictionary's steps that need no specialising.
#include "label/cpu/dictionary.h"

#include "label/cpu/tables.h"

#include <stdlib.h>

skerry_status sk_grow_dictionary(sk_dictionary *dictionary) {
    enum { FIRST_SLOTS = 64 };
    const sk_dictionary old = *dictionary;
    const uint64_t slots = SK_MAX(old.slots * (old.slots < SK_CACHED_SLOTS ? 4 : 2), FIRST_SLOTS);
    const sk_dictionary larger = {sk_allocate_table(slots, sizeof *old.entries), slots, old.count};
    if (!larger.entries) return SKERRY_ERROR_MEMORY;
    for (uint64_t slot = 0; slot < old.slots; slot++)
        if (old.entries[slot].number)
            *sk_find_definition(&larger, old.entries[slot].value) = old.entries[slot];
    free(old.entries);
    *dictionary = larger;
    return SKERRY_OK;
}

void sk_list_values(const sk_dictionary *dictionary, uint64_t *values) {
    for (uint64_t slot = 0; slot < dictionary->slots; slot++) {
        const sk_definition *at = &dictionary->entries[slot];
        if (at->number) values[at->number - 1] = at->value;
    }
}

skerry_status sk_look_up(sk_dictionary *dictionary, uint64_t *values, size_t count) {
    const sk_lookups all = {(char *)values, NULL, sizeof *values, (char *)values, sizeof *values};
    return sk_run_lookups(dictionary, all, count);
}
