// The dictionary's steps that need no specialising.
#include "runs/cpu/dictionary.h"

#include "core/interrupt.h"
#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>

skerry_status sk_grow_dictionary(sk_dictionary *dictionary) {
    enum { FIRST_SLOTS = 64 };
    const sk_dictionary old = *dictionary;
    const uint64_t slots = SK_MAX(old.slots * (old.slots < SK_CACHED_SLOTS ? 4 : 2), FIRST_SLOTS);
    const sk_dictionary larger = {sk_allocate_table(slots, sizeof *old.entries), slots, old.count};
    if (!larger.entries) return SKERRY_ERROR_MEMORY;
    skerry_status status = SKERRY_OK;
    for (uint64_t slot = 0; slot < old.slots && !(status = sk_check_interrupt_at(slot)); slot++)
        if (old.entries[slot].number)
            *sk_find_definition(&larger, old.entries[slot].value) = old.entries[slot];
    free(old.entries);
    *dictionary = larger;
    return status;
}

skerry_status sk_list_values(const sk_dictionary *dictionary, uint64_t *values) {
    for (uint64_t slot = 0; slot < dictionary->slots; slot++) {
        SK_TRY(sk_check_interrupt_at(slot));
        const sk_definition *at = &dictionary->entries[slot];
        if (at->number) values[at->number - 1] = at->value;
    }
    return SKERRY_OK;
}

skerry_status sk_look_up(sk_dictionary *dictionary, uint64_t *values, size_t count) {
    enum { AT_A_TIME = 1 << 18 };
    for (size_t first = 0; first < count; first += AT_A_TIME) {
        if (first) SK_TRY(sk_check_interrupt());
        char *some = (char *)(values + first);
        const sk_lookups all = {some, NULL, sizeof *values, some, sizeof *values};
        SK_TRY(sk_run_lookups(dictionary, all, SK_MIN(count - first, AT_A_TIME)));
    }
    return SKERRY_OK;
}
