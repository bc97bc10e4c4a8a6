// Grows a thread's table of pairs.
#include "ops/pairs/tally.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

void sk_release_tally(sk_tally *tally) {
    free(tally->pairs);
    free(tally->slots);
}

static bool grow(sk_tally *tally) {
    enum { FIRST_ROOM = 64, GROWTH = 4, CACHED_ROOM = 1 << 12 };
    // While slots stay in the caches, collisions cost more than empty ones do.
    const size_t room = SK_MAX(GROWTH * tally->room, FIRST_ROOM),
                 slot_count = room * (room <= CACHED_ROOM ? 8 : 2);
    sk_pair *pairs = sk_allocate_table(room, sizeof *pairs);
    size_t *slots = sk_allocate_table(slot_count, sizeof *slots);
    if (!pairs || !slots) {
        free(pairs);
        free(slots);
        return false;
    }
    if (tally->count) memcpy(pairs, tally->pairs, tally->count * sizeof *pairs);
    sk_release_tally(tally);
    tally->pairs = pairs;
    tally->slots = slots;
    tally->room = room;
    tally->slot_count = slot_count;
    for (size_t i = 0; i < tally->count; i++)
        *sk_slot_of_pair(tally, pairs[i].labels[SK_A], pairs[i].labels[SK_B]) = i + 1;
    return true;
}

sk_pair *sk_add_pair(sk_tally *tally, uint64_t a, uint64_t b) {
    if (tally->count == tally->room && (tally->out_of_memory || !grow(tally))) {
        tally->out_of_memory = true;
        return NULL;
    }
    sk_pair *pair = &tally->pairs[tally->count++];
    *pair = (sk_pair){{a, b}};
    *sk_slot_of_pair(tally, a, b) = tally->count;
    return pair;
}

void sk_finish_tally(sk_tally *tally, sk_pair_kind kind) {
    for (uint64_t i = 0; i < SK_SMALL_PAIRS; i++) {
        uint64_t any = 0;
        for (int k = 0; k < SK_COUNTERS; k++) any |= tally->small[k][i];
        if (!any) continue;
        sk_pair *pair = kind == SK_HISTOGRAM
                            ? sk_add_pair(tally, 1, i)
                            : sk_add_pair(tally, i / SK_SMALL_LABELS, i % SK_SMALL_LABELS);
        for (int k = 0; pair && k < SK_COUNTERS; k++) pair->counters[k] = tally->small[k][i];
    }
}
