// The watershed's kernels that visit every pixel. A warp takes a few consecutive words.
#pragma once

#include "device/scan.cuh"
#include "ops/watershed/jobs.h"
#include "ops/watershed/merging.h"

enum { OWN = SK_PIXELS_A_THREAD };

// This thread's first pixel. Its others lie a word apart, and any may be past the end.
SK_INLINE sk_id first_pixel(void) {
    return (sk_id)(grid_thread() / WARP_LANES * (OWN * WARP_LANES) + lane_index());
}

#define FOR_OWN(i, p) for (sk_id i = 0, (p) = first_pixel(); (i) < OWN; (i)++, (p) += WARP_LANES)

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

// ---- Descending. Each of a warp's first lanes has one of its words, whose pixels are dealt out.
// ----

SK_INLINE sk_id first_dealt_word(void) {
    return (sk_id)(grid_thread() / WARP_LANES * SK_DEALT_WORDS);
}

SK_INLINE bool has_dealt_word(const sk_terrain *t) {
    return lane_index() < SK_DEALT_WORDS && first_dealt_word() + lane_index() < t->words;
}

// A warp notes some of its pixels in shared memory, and each lane then gets those of its word.
enum { PENDING_NOTES, SADDLE_NOTES };

SK_INLINE uint32_t *own_notes(int kind) {
    return (uint32_t *)shared_memory() + kind * THREADS + thread_index();
}
SK_INLINE void note(int kind, sk_id p) {
    mark(own_notes(kind) - lane_index(), p - 32 * first_dealt_word());
}

// Gives every pixel the parent that it has outside the mask. Returns this lane's word of `inside`.
SK_INLINE uint32_t clear_parents(const sk_terrain *t, uint32_t key_size) {
    const sk_id word = first_dealt_word() + lane_index(),
                first = first_dealt_word() * 32 + lane_index();
    uint32_t inside = has_dealt_word(t) && !t->asked.of_distances ? t->inside[word] : 0, own = 0;
    UNROLL
    for (uint32_t i = 0; i < SK_DEALT_WORDS; i++)
        own |= (uint32_t)(t->asked.of_distances && first + 32 * i < t->pixels &&
                          sk_sized_key(t, first + 32 * i, key_size))
               << i;
    UNROLL
    for (uint32_t i = 0; i < SK_DEALT_WORDS; i++) {
        const uint32_t found = warp_ballot(own >> i & 1);
        if (lane_index() == i) inside |= found;
        if (first + 32 * i < t->pixels) *sk_parent(t, first + 32 * i) = SK_NO_ID;
    }
    if (has_dealt_word(t)) t->inside[word] = inside;
    return inside;
}

// Gathers the bits that any value has, and those that any lacks. A stale load only costs a turn.
SK_INLINE void see_value(const sk_terrain *t, sk_id p) {
    const sk_u64 value = sk_value_of(t, p);
    if (value & ~t->values_seen[0]) atomic_or(&t->values_seen[0], value);
    if (~value & ~t->values_seen[1]) atomic_or(&t->values_seen[1], ~value);
}

SK_INLINE void descend_by(const sk_terrain *t, uint32_t inside, uint32_t key_size,
                          uint32_t counted) {
    FOR_DEALT(p, first_dealt_word(), inside) {
        const sk_slope marker = {p, true},
                       slope = sk_is_marker(t, p) ? marker : sk_descend(t, p, key_size, counted);
        *sk_parent(t, p) = slope.parent;
        if (slope.parent == SK_PENDING) note(PENDING_NOTES, p);
        if (slope.may_be_pass) note(SADDLE_NOTES, p);
        if (t->rim && sk_sized_key(t, p, key_size) <= t->rim) see_value(t, p);
    }
}

SK_INLINE void descend_sized(const sk_terrain *t, uint32_t key_size) {
    const uint32_t inside = clear_parents(t, key_size);
    warp_barrier();
    SK_WITH_CONSTANT_NEIGHBOURS(t, descend_by, t, inside, key_size);
}

SK_INLINE void descend(const sk_terrain *t) {
    const sk_progress none = {{0, 0, 0}, 0, 0, {0, 0, 0}};
    if (!grid_thread()) *t->progress = none;
    *own_notes(PENDING_NOTES) = *own_notes(SADDLE_NOTES) = 0;
    if (t->key_size == 4)
        descend_sized(t, 4);
    else
        descend_sized(t, 8);
    warp_barrier();
    if (!has_dealt_word(t)) return;
    t->active[first_dealt_word() + lane_index()] = *own_notes(PENDING_NOTES);
    t->saddles[first_dealt_word() + lane_index()] = *own_notes(SADDLE_NOTES);
}

// ---- Kernels that follow parents ----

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
