// Which components are kept. Every back end gathers facts about them, asks this predicate, keeps
// the `largest` of what passes, and makes a relabel map.
#pragma once

#include "core/basics.h"

// All zero keeps everything.
typedef struct {
    uint64_t min_size, max_size;
    uint64_t largest; // so many of each value; the earlier wins a tie
    bool enclosed;    // only those that reach no border
} sk_choice;

typedef struct {
    uint64_t area;
    bool on_border;
} sk_facts;

// Whether sk_passes is false of any component.
SK_INLINE bool sk_can_fail(const sk_choice *choice) {
    return choice->min_size || choice->max_size || choice->enclosed;
}

SK_INLINE bool sk_is_choosy(const sk_choice *choice) {
    return sk_can_fail(choice) || choice->largest;
}

// Whether a part of a component, with these facts, is enough to drop all of it.
SK_INLINE bool sk_is_ruled_out(const sk_choice *choice, sk_facts part) {
    return (choice->enclosed && part.on_border) ||
           (choice->max_size && part.area > choice->max_size);
}

SK_INLINE bool sk_passes(const sk_choice *choice, sk_facts whole) {
    return whole.area >= choice->min_size && !sk_is_ruled_out(choice, whole);
}

// Whether the rest of a component can change nothing.
SK_INLINE bool sk_is_decided(const sk_choice *choice, sk_facts part) {
    return choice->max_size || choice->enclosed ? sk_is_ruled_out(choice, part)
                                                : !choice->largest && part.area >= choice->min_size;
}
