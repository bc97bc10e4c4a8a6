// A radix sort, from the lowest byte up. It skips the bytes in which all keys agree.
#include "core/sort.h"

#include "core/interrupt.h"
#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>
#include <string.h>

static skerry_status sort_by_byte(sk_keyed *to, const sk_keyed *from, size_t count, int shift) {
    size_t next[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++) next[(uint8_t)(from[i].key >> shift) + 1]++;
    for (int byte = 0; byte < UINT8_MAX; byte++) next[byte + 1] += next[byte];
    for (size_t i = 0; i < count; i++) {
        SK_TRY(sk_check_interrupt_at(i));
        to[next[(uint8_t)(from[i].key >> shift)]++] = from[i];
    }
    return SKERRY_OK;
}

skerry_status sk_sort_by_key(sk_keyed *items, size_t count) {
    uint64_t differing = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= items[i].key ^ items->key;
        sorted &= items[i - 1].key <= items[i].key;
    }
    if (sorted) return SKERRY_OK;
    sk_keyed *const spare = sk_allocate(count, sizeof *spare), *latest = items;
    skerry_status status = spare ? SKERRY_OK : SKERRY_ERROR_MEMORY;
    for (int shift = 0; shift < 64 && !status; shift += 8) {
        if (!(uint8_t)(differing >> shift)) continue;
        sk_keyed *other = latest == items ? spare : items;
        status = sort_by_byte(other, latest, count, shift);
        latest = other;
    }
    if (!status && latest != items) memcpy(items, latest, count * sizeof *items);
    free(spare);
    return status;
}
