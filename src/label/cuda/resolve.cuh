// Loads a tile's masks again, and finds what each of its runs stands for.
#pragma once

#include "label/cuda/label_tile.cuh"
#include "label/cuda/rank.cuh"

// What a run is resolved to. A dropped component always gives 0.
typedef enum {
    AS_LABEL,
    AS_FIRST_PIXEL,
    AS_ROOT // its number plus 1
} meaning;

SK_INLINE sk_id resolve_root(const tile *t, const sk_ranks *ranks, row r, sk_id run, sk_id entry,
                             meaning wanted) {
    const sk_id root = entry == run ? run : jump_to_root(forest_of(t), run, entry);
    if (t->job->areas && !is_marked(ranks->bits, root)) return 0;
    if (wanted == AS_ROOT) return root + 1;
    if (wanted == AS_LABEL) return rank_of(ranks, root) + 1 - rank_of_image(t, ranks, r.image);
    const origin first = trace(t, root);
    return (first.r.z * (sk_id)t->stack->height + first.r.y) * (sk_id)row_width(t, first.r) +
           (sk_id)run_x(&first);
}

// Leaves the tile's words and entries in shared memory, with each root of the tile resolved.
SK_INLINE void resolve_tile_roots(const tile *t, share *own, const sk_ranks *ranks,
                                  meaning wanted) {
    sk_id *runs = shared_runs();
    *own = begin_share(t);
    const bool early = is_full_width(t) && own->r.exists;
    sk_id entry = early ? *sk_entry(forest_of(t), own->id + own_place(t)) : IN_TILE;
    take_word(t, own, load_word(t, own->r, own->first));
    shared_tile()->words[thread_index()] = own->word;

    // `roots` has a bit for each of this lane's turns.
    uint32_t roots = entry < IN_TILE, turn = early ? 2 : 1;
    if (early) runs[own->first + own_place(t)] = entry;
    for (uint32_t rank = own_place(t) + (early ? row_lanes(t) : 0); rank < own->runs;
         rank += row_lanes(t), turn *= 2) {
        runs[own->first + rank] = entry = *sk_entry(forest_of(t), own->id + rank);
        roots |= entry < IN_TILE ? turn : 0;
    }
    FOR_IN_STEP(, roots, roots &= roots - 1) {
        const uint32_t rank = own_place(t) + (lowest_bit_index(roots) << t->lane_shift);
        runs[own->first + rank] =
            resolve_root(t, ranks, own->r, own->id + rank, runs[own->first + rank], wanted);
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
