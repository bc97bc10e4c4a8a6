// Loads a tile's masks again, and finds what each of its runs stands for.
#pragma once

#include "runs/cuda/label_tile.cuh"
#include "runs/cuda/rank.cuh"
#include "runs/cuda/trace.cuh"

// What a run is resolved to. A dropped component always gives 0.
typedef enum {
    AS_LABEL,
    AS_FIRST_PIXEL,
    AS_ROOT // its number plus 1
} meaning;

// What the tile's root at `place` stands for.
SK_INLINE sk_id resolve_root(const tile *t, const sk_ranks *ranks, uint32_t place, meaning wanted) {
    const sk_id run = id_at(t, place), entry = shared_runs()[place];
    const sk_id root = entry == run ? run : jump_to_root(forest_of(t), run, entry);
    if (t->tiles->areas && !is_marked(ranks->bits, root)) return 0;
    if (wanted == AS_ROOT) return root + 1;
    const uint32_t line = line_of(t, place);
    const sk_id image = row_at(t, seen_from(t, line).first_row + line).image;
    if (wanted == AS_LABEL) return rank_of(ranks, root) + 1 - rank_of_image(t, ranks, image);
    const origin first = trace(t, root);
    return (first.r.z * (sk_id)t->batch->height + first.r.y) * (sk_id)row_width(t, first.r) +
           (sk_id)run_x(&first);
}

// Copies this lane's entries to shared memory, from a given turn on. Returns a bit for each turn
// that has a root of the tile. Several loads are under way at a time.
SK_INLINE uint32_t load_entries(const tile *t, const share *own, uint32_t turn) {
    enum { AT_ONCE = 4 };
    uint32_t roots = 0;
    NO_UNROLL
    for (; own_place(t) + (turn << t->lane_shift) < own->runs; turn += AT_ONCE) {
        const uint32_t rank = own_place(t) + (turn << t->lane_shift);
        sk_id entries[AT_ONCE];
        UNROLL
        for (uint32_t i = 0; i < AT_ONCE; i++)
            entries[i] = rank + i * row_lanes(t) < own->runs
                             ? *own_entry(t, own, rank + i * row_lanes(t))
                             : IN_TILE;
        UNROLL
        for (uint32_t i = 0; i < AT_ONCE; i++) {
            if (rank + i * row_lanes(t) < own->runs)
                shared_runs()[own->first + rank + i * row_lanes(t)] = entries[i];
            if (entries[i] < IN_TILE) roots |= 1u << i << turn;
        }
    }
    return roots;
}

// The place of the first of this lane's `roots`.
SK_INLINE uint32_t first_root(const tile *t, const share *own, uint32_t roots) {
    return own->first + own_place(t) + (lowest_bit_index(roots) << t->lane_shift);
}

// Leaves the tile's words and entries in shared memory, with each root of the tile resolved.
//
// Resolving a root waits for memory several times, and most roots lie in the tile's first line. So
// they are listed, and the threads of the block share them. Those that find no room stay with their
// lanes.
SK_INLINE void resolve_tile_roots(const tile *t, share *own, const sk_ranks *ranks,
                                  meaning wanted) {
    enum { ROOM = 2 * THREADS };
    uint16_t *list = (uint16_t *)shared_tile()->marks;
    uint32_t *listed = &shared_tile()->sums[WARPS];
    *own = begin_share(t);
    const bool early = is_full_width(t) && own->r.exists;
    const sk_id entry = early ? *own_entry(t, own, own_place(t)) : IN_TILE;
    take_word(t, own, load_word(t, own->r));
    shared_tile()->words[thread_index()] = own->word;
    if (early) shared_runs()[own->first + own_place(t)] = entry;
    if (thread_index() == 0) *listed = 0;
    uint32_t roots = (entry < IN_TILE) | load_entries(t, own, early);
    block_barrier();

    if (roots)
        for (uint32_t at = atomic_add(listed, count_bits(roots)); roots && at < ROOM;
             roots &= roots - 1)
            list[at++] = (uint16_t)first_root(t, own, roots);
    block_barrier();

    const uint32_t count = SK_MIN(*listed, (uint32_t)ROOM);
    FOR_IN_STEP(uint32_t at = thread_index(), at < count || roots, at += THREADS) {
        const bool from_list = at < count;
        const uint32_t place = from_list ? list[at] : first_root(t, own, roots);
        if (!from_list) roots &= roots - 1;
        shared_runs()[place] = resolve_root(t, ranks, place, wanted);
    }
}

// Gives every other run what its root in the tile has.
SK_INLINE void inherit(const tile *t, const share *own) {
    sk_id *runs = shared_runs();
    block_barrier();
    NO_UNROLL
    FOR_OWN_RUNS(rank, t, own) {
        const sk_id entry = runs[own->first + rank];
        if (entry >= IN_TILE) runs[own->first + rank] = runs[entry - IN_TILE];
    }
    warp_barrier(); // a segment's runs are used only by the warp that holds it
}

SK_INLINE share resolve_tile(const tile *t, const sk_ranks *ranks, meaning wanted) {
    share own;
    resolve_tile_roots(t, &own, ranks, wanted);
    inherit(t, &own);
    return own;
}

// The pixels of this thread's word whose runs have resolved to 0.
SK_INLINE uint32_t dropped_pixels(const share *own) {
    const sk_word *word = &own->word;
    uint32_t dropped = 0;
    for (uint32_t pieces = word->starts | (word->foreground & 1); pieces; pieces &= pieces - 1) {
        const uint32_t later_breaks = sk_breaks(word) & ~sk_through_lowest(pieces);
        if (!shared_runs()[sk_run_at(word, pieces)])
            dropped |= (later_breaks & -later_breaks) - (pieces & -pieces);
    }
    return dropped;
}
