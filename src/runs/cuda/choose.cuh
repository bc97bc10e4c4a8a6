// Chooses components on a GPU: their facts, the predicate, and then a relabel map. A component is
// dropped by clearing its root's bit.
#pragma once

#include "runs/cuda/jobs.h"
#include "runs/cuda/resolve.cuh"

SK_INLINE sk_facts facts_of(sk_id area) {
    const sk_facts facts = {area & ~ON_BORDER, area >= ON_BORDER};
    return facts;
}

// Adds the facts of each tile's root to those of its true root. Skipping a component that is
// decided spares it one contended atomic for each of its tiles. A total that is read while others
// add to it is at most too low, which costs an addition that was not needed.
SK_INLINE void gather_facts(const sk_tiles *tiles) {
    const sk_forest forest = tiles_forest(tiles, tiles->labelling.by_value);
    sk_id *areas = (sk_id *)tiles->areas;
    FOR_MARKED(run, word, tiles->ids / 32, tiles->tile_roots[word] & ~tiles->roots.bits[word]) {
        const sk_id area = areas[run];
        sk_id *total = areas + jump_to_root(forest, run, *sk_entry(forest, run));
        if (sk_is_decided(&tiles->labelling.choice, facts_of(*(volatile sk_id *)total))) continue;
        if (area >= ON_BORDER)
            atomic_or(total, ON_BORDER);
        else
            atomic_add(total, area);
    }
}

SK_INLINE void choose_roots(const sk_choose_job *job) {
    const sk_tiles *tiles = &job->tiles;
    FOR_GRID(word, tiles->ids / 32) {
        uint32_t kept = tiles->roots.bits[word];
        FOR_BITS(root, word, kept) {
            if (!sk_passes(&tiles->labelling.choice, facts_of(((const sk_id *)tiles->areas)[root])))
                kept ^= 1u << root % 32;
            else if (job->marks)
                job->marks[root] = job->mark;
        }
        tiles->roots.bits[word] = kept;
    }
}
