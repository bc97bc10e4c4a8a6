// The order in which `largest` considers components.
#pragma once

#include "core/basics.h"

typedef struct {
    uint64_t image, key; // only components that agree in both compete
    uint64_t area;
    uint64_t id; // rises with the first pixel
} sk_contender;

SK_INLINE bool sk_compete(const sk_contender *a, const sk_contender *b) {
    return a->image == b->image && a->key == b->key;
}

// Once sorted by this, a component is dropped if it competes with the one `largest` places earlier.
SK_INLINE bool sk_comes_first(const sk_contender *a, const sk_contender *b) {
    if (a->image != b->image) return a->image < b->image;
    if (a->key != b->key) return a->key < b->key;
    return a->area != b->area ? a->area > b->area : a->id < b->id;
}
