// The watershed's kernels that work in rounds, whose number only the GPU knows. All their blocks
// run at once.
#pragma once

#include "device/scan.cuh"
#include "ops/watershed/merging.h"

#define FOR_SET(p, t, bits) FOR_MARKED(p, word, (t)->words, load_fresh((bits) + word))

// A single block is launched as any other kernel is.
SK_INLINE void wait_for_all(void) {
    if (block_count() > 1) {
        grid_barrier();
        return;
    }
    block_barrier();
    memory_fence();
}

// A barrier that tells whether the condition holds in any thread. Three flags take turns, so that
// one can be cleared while no thread needs it.
SK_INLINE bool holds_anywhere(const sk_terrain *t, uint32_t *turn, bool condition) {
    uint32_t *flags = t->progress->flags, *own = flags + *turn;
    *turn = (*turn + 1) % 3;
    if (block_barrier_any(condition) && !thread_index()) store_fresh(own, 1u);
    if (!grid_thread()) store_fresh(flags + *turn, 0u);
    wait_for_all();
    return load_fresh(own);
}

// ---- Plateaus. A level's pixels lie in the queue from `first` on, and its count takes turns too.
// ----

typedef struct {
    sk_u64 number, first, count;
} level;

SK_INLINE sk_u64 *count_of(const sk_terrain *t, sk_u64 number) {
    return &t->progress->counts[number % 3];
}

SK_INLINE level cross_level(const sk_terrain *t, level own, uint64_t threads) {
    const level next = {own.number + 1, own.first + own.count, 0};
    sk_id *queue = (sk_id *)t->queue;
    if (!grid_thread()) store_fresh(count_of(t, own.number + 2), (sk_u64)0);
    for (uint64_t i = grid_thread(); i < own.count; i += threads) {
        const sk_around a = sk_look_around(t, load_fresh(queue + own.first + i));
        const uint32_t reached = sk_cross_plateau(t, &a, (sk_id)next.number);
        if (!reached) continue;
        sk_id *to =
            queue + next.first + atomic_add(count_of(t, next.number), (sk_u64)count_bits(reached));
        SK_FOR_NEIGHBOURS(q, &a, reached) store_fresh(to++, q);
    }
    return next;
}

// Along a corridor, the first block goes on alone, since its own barrier is much the quicker.
SK_INLINE level cross_short_levels(const sk_terrain *t, level own) {
    wait_for_all();
    while (!block_index() && own.count && own.count <= THREADS) {
        own = cross_level(t, own, THREADS);
        block_barrier();
        own.count = load_fresh(count_of(t, own.number));
    }
    if (!grid_thread()) t->progress->level = own.number, t->progress->first = own.first;
    wait_for_all();
    const level next = {load_fresh(&t->progress->level), load_fresh(&t->progress->first), 0};
    return next;
}

// Descending took all pixels for one value, as they are in most images.
SK_INLINE void keep_values_apart(const sk_terrain *t) {
    FOR_SET(p, t, t->inside) {
        if (sk_key_of(t, p) > t->rim) continue;
        if ((*sk_parent(t, p) = sk_descend_within_value(t, p)) == SK_PENDING) mark(t->active, p);
        mark(t->saddles, p);
    }
    wait_for_all();
}

SK_INLINE void cross_plateaus(const sk_terrain *t) {
    if (t->rim && t->values_seen[0] & t->values_seen[1]) keep_values_apart(t);
    FOR_SET(p, t, t->active) {
        if (sk_start_plateau(t, p)) ((sk_id *)t->queue)[atomic_add(count_of(t, 1), (sk_u64)1)] = p;
    }
    wait_for_all();
    for (level own = {1, 0, 0}; (own.count = load_fresh(count_of(t, own.number)));) {
        if (own.count <= THREADS) {
            own = cross_short_levels(t, own);
            continue;
        }
        own = cross_level(t, own, grid_threads());
        wait_for_all();
    }
    FOR_SET(p, t, t->active) {
        if (!sk_finish_plateau(t, p)) unmark(t->active, p);
    }
}

// ---- Basins ----

// All distant pixels move at once, so each round multiplies the way that one step covers.
SK_INLINE bool approach_roots(const sk_terrain *t) {
    enum { STEPS = 8 };
    bool any_left = false;
    FOR_SET(p, t, t->distant) {
        sk_id up = p, above = *sk_parent(t, p);
        for (int step = 0; step <= STEPS && above != up; step++)
            above = sk_load_near(sk_parent(t, up = above));
        *sk_parent(t, p) = above;
        if (above == up)
            unmark(t->distant, p);
        else
            any_left = true;
    }
    return any_left;
}

SK_INLINE bool choose_neighbours(const sk_terrain *t) {
    bool any = false;
    FOR_SET(root, t, t->active) {
        if (sk_choose_neighbour(t, root))
            any = true;
        else
            unmark(t->active, root);
    }
    return any;
}

SK_INLINE void join_basins(const sk_terrain *t) {
    uint32_t turn = 0;
    while (holds_anywhere(t, &turn, approach_roots(t))) continue;
    for (bool listed = false;; listed = true) {
        FOR_SET(p, t, t->saddles) {
            if (!((listed || sk_list_groups(t, p)) && sk_offer_passes(t, p))) unmark(t->saddles, p);
        }
        wait_for_all();
        if (!holds_anywhere(t, &turn, choose_neighbours(t))) return;
        FOR_SET(root, t, t->active) sk_join_neighbour(t, root);
        wait_for_all();
    }
}
