// The steps that give each pixel a parent: its lowest neighbour, or the way across its plateau.
#pragma once

#include "ops/watershed/terrain.h"

// ---- From the operands to keys, and back ----

SK_INLINE uint64_t sk_key_of_height(const sk_rule *type, uint64_t bits, uint32_t size) {
    return ~sk_order(type, size == 1 ? sk_canonical(type, bits) : bits, size) &
           sk_all_bits(SK_MAX(size, 4));
}

SK_INLINE double sk_height_of_key(const sk_element_kind *kind, uint64_t key) {
    return sk_to_double(&kind->type,
                        sk_bits_at(&kind->type, ~key & sk_all_bits(kind->size), kind->size),
                        kind->size);
}

// What a pixel with this root is painted with.
SK_INLINE uint64_t sk_marker_of(const sk_terrain *t, sk_id root) {
    if (root == SK_NO_ID || !sk_is_set(t->marked, root)) return 0;
    const uint64_t sign = t->asked.kinds[SK_MARKERS].type.sign;
    return (sk_bits_of(t, SK_MARKERS, root) ^ sign) - sign;
}

// ---- Slopes ----

// Adds the places that touch those of a mask of neighbours. These take vectors too.
#define SK_ALONG_X(m) ((m) | ((m)&0x36db6db) << 1 | ((m)&0x6db6db6) >> 1)
#define SK_ALONG_Y(m) ((m) | ((m)&0x0fc7e3f) << 3 | ((m)&0x7e3f1f8) >> 3)
#define SK_ALONG_Z(m) ((m) | ((m)&0x003ffff) << 9 | (m) >> 9)
#define SK_WITH_TOUCHING(m, counted)                                                               \
    ((counted) == SK_ALL_NEIGHBOURS     ? SK_ALONG_Z(SK_ALONG_Y(SK_ALONG_X(m)))                    \
     : (counted) == SK_PLANE_NEIGHBOURS ? SK_ALONG_Y(SK_ALONG_X(m))                                \
     : (counted)&2 ? SK_ALONG_Y(SK_ALONG_X(m)) | SK_ALONG_Z(SK_ALONG_X(m) | SK_ALONG_Y(m))         \
                   : SK_ALONG_X(m) | SK_ALONG_Y(m) | SK_ALONG_Z(m))

// A pixel can be a pass only if the lower pixels around it fall into several groups. On a smooth
// slope, so many steps from any one reach all the others.
SK_INLINE int sk_steps_around(uint32_t counted) { return counted & 511 && !(counted & 2) ? 5 : 3; }

typedef struct {
    sk_id parent; // the first of the lowest neighbours that lie below, or SK_PENDING
    bool may_be_pass;
} sk_slope;

// It takes all pixels for one value. `counted` is the terrain's neighbours, as a constant where it
// can be.
SK_INLINE sk_slope sk_descend(const sk_terrain *t, sk_id p, uint32_t key_size, uint32_t counted) {
    const sk_around a = sk_look_around(t, p);
    const uint64_t own = sk_sized_key(t, p, key_size);
    uint64_t best = own;
    uint32_t lower = 0;
    sk_id found = SK_PENDING;
    SK_FOR_NEARBY(n, counted, SK_ALL_NEIGHBOURS, {
        const sk_id q = sk_neighbour_at(&a, n);
        const uint64_t key = sk_sized_key(t, q, key_size);
        if (sk_lies_below(key, q, own, p)) lower |= 1u << n;
        const bool is_lowest = (key > best) & (counted >> n & 1);
        best = is_lowest ? key : best;
        found = is_lowest ? q : found;
    })
    uint32_t group = lower & counted & (0 - (lower & counted));
    SK_UNROLLED
    for (int step = 0; step < sk_steps_around(counted); step++)
        group = SK_WITH_TOUCHING(group, counted) & lower;
    const sk_slope slope = {found, found == SK_PENDING || !own || lower & counted & ~group};
    return slope;
}

// All pixels around one that are lower and connect to it, whether they are neighbours or not.
SK_INLINE uint32_t sk_lower_around(const sk_terrain *t, const sk_around *a) {
    const sk_id p = a->own;
    const uint64_t own = sk_key_of(t, p);
    uint32_t lower = 0;
    SK_FOR_NEARBY(n, t->neighbours, SK_ALL_NEIGHBOURS, {
        const sk_id q = sk_neighbour_at(a, n);
        lower |= (uint32_t)sk_lies_below(sk_key_of(t, q), q, own, p) << n;
    })
    SK_FOR_NEIGHBOURS(q, a, own <= t->rim ? lower : 0) {
        if (!sk_is_set(t->inside, q) || !sk_are_linked(t, p, q))
            lower ^= (uint32_t)(rest & (0 - rest));
    }
    return lower;
}

// The parent that sk_descend would find, for a pixel that may touch other values.
SK_INLINE sk_id sk_descend_within_value(const sk_terrain *t, sk_id p) {
    const sk_around a = sk_look_around(t, p);
    uint64_t best = sk_key_of(t, p);
    sk_id found = SK_PENDING;
    SK_FOR_NEIGHBOURS(q, &a, sk_lower_around(t, &a) & t->neighbours) {
        if (sk_key_of(t, q) > best) best = sk_key_of(t, found = q);
    }
    return found;
}

// ---- Plateaus. These steps are for the pixels that are active. ----

SK_INLINE uint32_t sk_level_neighbours(const sk_terrain *t, const sk_around *a) {
    const uint64_t own = sk_key_of(t, a->own);
    uint32_t level = 0;
    SK_FOR_NEARBY(n, t->neighbours, SK_ALL_NEIGHBOURS,
                  level |= (uint32_t)(sk_key_of(t, sk_neighbour_at(a, n)) == own) << n)
    return level & t->neighbours;
}

// The earliest neighbour of the same height that is active, or is not. SK_PENDING if there is none.
SK_INLINE sk_id sk_first_on_plateau(const sk_terrain *t, sk_id p, bool only_with_way_down) {
    const sk_around a = sk_look_around(t, p);
    sk_id found = SK_PENDING;
    SK_FOR_NEIGHBOURS(q, &a, sk_level_neighbours(t, &a)) {
        if (q < found && !(only_with_way_down && sk_is_set(t->active, q)) &&
            sk_is_set(t->inside, q) && sk_are_linked(t, p, q))
            found = q;
    }
    return found;
}

// Returns whether the pixel is of level 1: next to a marker, or to a pixel that has a way down.
SK_INLINE bool sk_start_plateau(const sk_terrain *t, sk_id p) {
    const sk_id way_down = *sk_parent(t, p) = sk_first_on_plateau(t, p, true);
    return (*sk_pass(t, p) = way_down != SK_PENDING);
}

// Makes a pixel of one level the parent of the next level's neighbours, unless an earlier pixel is.
// Returns those that it is the first to reach.
SK_INLINE uint32_t sk_cross_plateau(const sk_terrain *t, const sk_around *a, sk_id next_level) {
    const sk_id p = a->own;
    uint32_t reached = 0;
    SK_FOR_NEIGHBOURS(q, a, sk_level_neighbours(t, a)) {
        if (!sk_is_set(t->active, q)) continue;
        sk_id level = sk_load_shared(sk_pass(t, q));
        if ((level && level != next_level) || !sk_are_linked(t, p, q)) continue;
        if (!level && !sk_swap_if(t, sk_pass(t, q), (sk_id)0, next_level))
            reached |= (uint32_t)(rest & (0 - rest));
        for (sk_id held = sk_load_shared(sk_parent(t, q)), before; p < held; held = before)
            if ((before = sk_swap_if(t, sk_parent(t, q), held, p)) == held) break;
    }
    return reached;
}

// What no way down reaches is the bottom of a basin. A flat bottom may get several roots, which
// later join as shallow basins do. Returns whether the pixel is a root.
SK_INLINE bool sk_finish_plateau(const sk_terrain *t, sk_id p) {
    if (*sk_parent(t, p) != SK_PENDING) return false;
    const sk_id first = sk_first_on_plateau(t, p, false);
    *sk_parent(t, p) = SK_MIN(first, p);
    *sk_pass(t, p) = SK_NO_ID;
    return p <= first;
}
