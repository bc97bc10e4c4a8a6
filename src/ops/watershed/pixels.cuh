// The watershed's kernels that visit every pixel. A warp takes a few consecutive words.
#pragma once

#include "device/grid.cuh"
#include "ops/watershed/jobs.h"
#include "ops/watershed/merging.h"

enum { OWN = SK_PIXELS_A_THREAD };

// This thread's first pixel. Its others lie a word apart, and any may be past the end.
SK_INLINE sk_id first_pixel(void) {
    return (sk_id)(grid_thread() / WARP_LANES * (OWN * WARP_LANES) + lane_index());
}

#define FOR_OWN(i, p) for (sk_id i = 0, p = first_pixel(); i < OWN; i++, p += WARP_LANES)

// The whole warp calls this.
SK_INLINE void store_bit(const sk_terrain *t, uint32_t *bits, sk_id p, bool value) {
    const uint32_t word = warp_ballot(value);
    if (!lane_index() && p < t->pixels) bits[p / 32] = word;
}

SK_INLINE void read_terrain(const sk_terrain *t) {
    const sk_element_kind *kinds = t->asked.kinds, *heights = &kinds[SK_INPUT],
                          *mask = &kinds[SK_MASK];
    uint64_t height[OWN], masked[OWN], marker[OWN];
    UNROLL
    FOR_OWN(i, p) {
        const sk_id within = SK_MIN(p, (sk_id)t->pixels - 1);
        height[i] = sk_bits_of(t, SK_INPUT, within);
        masked[i] = mask->size ? sk_bits_of(t, SK_MASK, within) : 0;
        marker[i] = t->marked ? sk_bits_of(t, SK_MARKERS, within) : 0;
    }
    UNROLL
    FOR_OWN(i, p) {
        const bool inside = p < t->pixels && !sk_is_nan(&heights->type, height[i]) &&
                            (!mask->size || sk_is_foreground(&mask->type, masked[i], mask->size));
        const uint64_t key =
            inside ? sk_key_of_height(&heights->type, height[i], heights->size) : 0;
        store_bit(t, t->inside, p, inside);
        if (t->marked) store_bit(t, t->marked, p, inside && marker[i]);
        if (p < t->pixels && t->key_size == 4) ((uint32_t *)t->keys)[p] = (uint32_t)key;
        if (p < t->pixels && t->key_size == 8) ((uint64_t *)t->keys)[p] = key;
    }
}

SK_INLINE void descend_by(const sk_terrain *t, uint32_t key_size) {
    uint32_t inside = 0;
    UNROLL
    FOR_OWN(i, p)
    inside |= (uint32_t)(p < t->pixels &&
                         (t->inside ? sk_is_set(t->inside, p) : sk_sized_key(t, p, key_size) != 0))
              << i;
    NO_UNROLL
    FOR_OWN(i, p) {
        const sk_id parent = !(inside >> i & 1)   ? SK_NO_ID
                             : sk_is_marker(t, p) ? p
                                                  : sk_descend(t, p, key_size);
        if (p < t->pixels) *sk_parent(t, p) = parent;
        store_bit(t, t->active, p, parent == SK_PENDING);
    }
}

SK_INLINE void descend(const sk_terrain *t) {
    const sk_progress none = {{0, 0, 0}, 0, 0, {0, 0, 0}};
    if (!grid_thread()) *t->progress = none;
    if (t->key_size == 4)
        descend_by(t, 4);
    else
        descend_by(t, 8);
}

// Moves each of `up` to its parent, and returns a bit for those that had one.
SK_INLINE uint32_t climb(const sk_terrain *t, sk_id up[OWN], uint32_t climbing) {
    sk_id above[OWN];
    UNROLL
    for (int i = 0; i < OWN; i++)
        above[i] = climbing >> i & 1 ? sk_load_near(sk_parent(t, up[i])) : up[i];
    climbing = 0;
    UNROLL
    for (int i = 0; i < OWN; up[i] = above[i], i++) climbing |= (uint32_t)(above[i] != up[i]) << i;
    return climbing;
}

// Loads this thread's parents, and returns a bit for those in the mask.
SK_INLINE uint32_t load_parents(const sk_terrain *t, sk_id up[OWN]) {
    uint32_t inside = 0;
    UNROLL
    FOR_OWN(i, p) up[i] = p < t->pixels ? *sk_parent(t, p) : SK_NO_ID;
    UNROLL
    for (int i = 0; i < OWN; i++) inside |= (uint32_t)(up[i] != SK_NO_ID) << i;
    return inside;
}

// Points each pixel at its root, or leaves it marked as distant.
SK_INLINE void find_bottoms(const sk_terrain *t) {
    enum { MOST_STEPS = 24 };
    sk_id up[OWN];
    const uint32_t moves = climb(t, up, load_parents(t, up));
    uint32_t climbing = moves;
    NO_UNROLL
    for (int step = 0; step < MOST_STEPS && climbing; step++) climbing = climb(t, up, climbing);
    UNROLL
    FOR_OWN(i, p) {
        if (moves >> i & 1) *sk_parent(t, p) = up[i];
        store_bit(t, t->distant, p, climbing >> i & 1);
    }
}

SK_INLINE void find_shores(const sk_terrain *t) {
    sk_id own[OWN];
    const uint32_t inside = load_parents(t, own);
    NO_UNROLL
    FOR_OWN(i, p) {
        bool is_shore = false;
        if (inside >> i & 1) {
            const sk_around a = sk_look_around(t, p);
            is_shore = sk_foreign_neighbours(t, &a, *sk_parent(t, p), SK_LATER_NEIGHBOURS);
        }
        store_bit(t, t->shores, p, is_shore);
    }
}

// Writes each pixel's marker, or else points it at its root.
SK_INLINE void paint_basins(const sk_terrain *t) {
    sk_id up[OWN];
    const uint32_t moves = climb(t, up, load_parents(t, up));
    for (uint32_t climbing = moves; climbing;) climbing = climb(t, up, climbing);
    if (!t->marked) {
        UNROLL
        FOR_OWN(i, p) if (moves >> i & 1) * sk_parent(t, p) = up[i];
        return;
    }
    uint64_t markers[OWN];
    UNROLL
    for (int i = 0; i < OWN; i++) markers[i] = sk_marker_of(t, up[i]);
    UNROLL
    FOR_OWN(i, p)
    if (p < t->pixels)
        sk_store_bits(sk_element_of(t, SK_OUTPUT, p), t->asked.kinds[SK_OUTPUT].size, markers[i]);
}
