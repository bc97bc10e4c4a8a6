// What a watershed is asked for.
#pragma once

#include "image/element.h"

enum { SK_MARKERS = 2, SK_MASK = 3 }; // the operands

typedef struct {
    sk_rule type;
    uint32_t size; // 0 for an operand that is left out
} sk_element_kind;

typedef struct {
    sk_element_kind kinds[4]; // of each operand
    uint32_t connectivity;    // along how many axes neighbours may differ

    // A basin is shallow if its pass lies within prominence + share * its bottom's distance.
    double prominence, share;
    bool of_distances; // the terrain is the input's distances, with their peaks as its bottoms
} sk_flooding;
