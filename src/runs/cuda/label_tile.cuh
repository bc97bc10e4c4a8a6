// The first step: packs a tile, and joins its runs in shared memory.
#pragma once

#include "runs/cuda/pack.cuh"
#include "runs/cuda/rank.cuh"

// Once a tile is joined, a root's entry also sums its area, above its own place.
enum { PLACE_BITS = 0x7fff, BORDER_BIT = 0x8000, AREA_SHIFT = 16 };

// In an area, this bit says that the component reaches a border.
#define ON_BORDER ((sk_id)1 << (8 * sizeof(sk_id) - 1))

// Loops within a tile make the same number of turns in every lane of a warp, and their bodies do
// not branch: on dense images, diverging costs more than the wasted work. The segments of a warp
// are therefore padded to `own->turns` runs a lane, with runs that are their own roots.
#define FOR_PADDED_RUNS(run, t, own)                                                               \
    NO_UNROLL                                                                                      \
    for (uint32_t run = (own)->first + own_place(t), left = (own)->turns; left;                    \
         left--, (run) += row_lanes(t))

typedef struct {
    sk_id near, far; // the second is the parent of the first
} ancestors;

// Points a run three parents further than `from`. Other warps shorten the paths meanwhile. The
// loads race with their stores, but all name ancestors.
SK_INLINE ancestors climb(uint32_t run, sk_id from) {
    sk_id *parent = shared_runs();
    race_point();
    const sk_id near = parent[parent[from]];
    const ancestors found = {near, parent[run] = parent[near]};
    return found;
}

// Points a run of each lane at its root, and returns that.
SK_INLINE sk_id flatten(uint32_t run) {
    ancestors found = {0, shared_runs()[run]};
    do {
        found = climb(run, found.far);
    } while (warp_ballot(found.far != found.near));
    return found.far;
}

// Every lane joins a pair of trees, which may be one and the same. Unlike sk_unite, it climbs and
// halves both paths at once: here they are short, and only a root is made a parent, which keeps
// them so. The races are those of sk_unite.
SK_INLINE void unite_in_step(sk_id a, sk_id b) {
    sk_id *parent = shared_runs();
    while (warp_ballot(a != b)) {
        const sk_id near_a = parent[a], near_b = parent[b], far_a = parent[near_a],
                    far_b = parent[near_b];
        if (far_a != near_a) parent[a] = far_a;
        if (far_b != near_b) parent[b] = far_b;
        const bool are_roots = far_a == near_a && far_b == near_b;
        a = SK_MAX(far_a, far_b);
        b = SK_MIN(far_a, far_b);
        if (are_roots && a != b) {
            const sk_id before = sk_adopt(tile_forest(), a, b);
            a = before == a ? b : before;
        }
    }
}

SK_INLINE sk_links find_links(const tile *t, const share *own, const sk_word *up,
                              sk_contacts equal) {
    sk_contacts contacts = sk_find_contacts(&own->word, up, t->tiles->labelling.connectivity > 1);
    if (t->by_value) contacts = keep_contacts(contacts, equal);
    return sk_sort_contacts(contacts, &own->word, up, t->by_value);
}

// Hooks each run that is still a root to the run above it. Returns the links that are left. The
// runs are those that sk_run_at names, or else the ones before.
SK_INLINE uint32_t hook_runs(uint32_t links, const sk_word *here, bool here_before,
                             const sk_word *up, bool up_before) {
    for (uint32_t rest = links; rest; rest &= rest - 1) {
        const sk_id run = sk_run_at(here, rest) - here_before;
        if (sk_adopt(tile_forest(), run, sk_run_at(up, rest) - up_before) == run)
            links ^= rest & -rest;
    }
    return links;
}

// Hooks each run to one run above it, which needs no search, and shortens those paths. Only the few
// links that are left then take a true union.
SK_INLINE void join_runs(const tile *t, const share *own, bool has_up, sk_contacts equal) {
    sk_id *parent = shared_runs();
    shared_tile()->words[thread_index()] = own->word;
    FOR_PADDED_RUNS(run, t, own) parent[run] = run;
    block_barrier();

    sk_word up = {0, 0, 0, 0};
    if (has_up) up = shared_tile()->words[thread_index() - row_lanes(t)];
    sk_links links = find_links(t, own, &up, equal);
    links.plain = hook_runs(links.plain, &own->word, false, &up, false);
    links.there_before = hook_runs(links.there_before, &own->word, false, &up, true);
    links.here_before = hook_runs(links.here_before, &own->word, true, &up, false);
    if (!block_barrier_any(sk_has_links(&links))) return;

    FOR_PADDED_RUNS(run, t, own) climb(run, parent[run]);
    block_barrier(); // or that store, to a root, could undo a union
    while (warp_ballot(sk_has_links(&links))) {
        const bool has_one = sk_has_links(&links);
        const sk_link link = sk_take_link(&links, &own->word, &up);
        unite_in_step(has_one ? parent[link.here] : 0, has_one ? parent[link.there] : 0);
    }
    block_barrier();
}

SK_INLINE uint16_t *edge_address(const tile *t, sk_id index, uint32_t column) {
    if (t->plain) return t->tiles->edges + 2 * (column * (sk_id)t->tiling->rows + index);
    return t->tiles->edges + 2 * (t->tiling->first_edge + column * t->tiling->rows + index);
}

SK_INLINE bool has_edges(const tile *t) {
    return t->tiling->columns.shift || sk_wraps(t->batch, SK_X);
}

// Notes the root of the run that touches the segment's left or right end.
SK_INLINE void store_edge(const tile *t, const share *own, uint32_t last_x, bool right) {
    const bool touches = own->word.foreground >> (right ? last_x % 32 : 0) & 1;
    const sk_id root = touches ? shared_runs()[own->first + (right ? own->runs - 1 : 0)] : NO_EDGE;
    edge_address(t, own->r.index, t->column)[right] = (uint16_t)root;
}

SK_INLINE void store_edges(const tile *t, const share *own) {
    const uint32_t last_x = column_width(t) - 1;
    const bool right = own_place(t) == last_x / 32;
    if (right || !own_place(t)) store_edge(t, own, last_x, right);
    if (right && !own_place(t)) store_edge(t, own, last_x, false);
}

SK_INLINE void sum_areas(const tile *t, const share *own) {
    sk_id *parent = shared_runs(), *areas = (sk_id *)t->tiles->areas;
    const sk_image_batch *batch = t->batch;
    const bool notes_border = t->tiles->labelling.choice.enclosed,
               has_ends = batch->borders >> SK_X & 1;
    const bool border_row = notes_border && sk_is_border_row(batch, own->r.z, own->r.y);
    const uint32_t beyond = overhang(t, &own->word);
    block_barrier();
    sk_id run = own->word.before + 1;
    for (uint32_t rest = own->word.starts; rest; rest &= rest - 1, run++) {
        sk_id *root = parent + (parent[run] & PLACE_BITS);
        const uint32_t length = run_length(&own->word, rest, beyond);
        const int64_t x = segment_x(t) + 32 * own_place(t) + lowest_bit_index(rest);
        atomic_add(root, (sk_id)length << AREA_SHIFT);
        if (border_row || (notes_border && has_ends && (x == 0 || x + length == batch->width)))
            atomic_or(root, (sk_id)BORDER_BIT);
    }
    block_barrier();
    FOR_OWN_RUNS(rank, t, own) {
        const sk_id entry = parent[own->first + rank];
        if (entry >> AREA_SHIFT)
            areas[own->id + rank] = entry >> AREA_SHIFT | (entry & BORDER_BIT ? ON_BORDER : 0);
    }
}

// Entries are written in whole sectors of 8, so that the cache never has to fetch the rest of one.
// A full-width segment has at least one, which readers can load before they know its runs.
SK_INLINE uint32_t stored_entries(const tile *t, const share *own) {
    if (!own->r.exists) return 0;
    const uint32_t sectors = SK_ROUND_UP(own->runs, 8u), room = (uint32_t)t->tiling->row_ids.value;
    return is_full_width(t) ? SK_MAX(sectors, 8u) : room % 8 ? room : sectors;
}

// Points each run at its root, here and in the whole forest, and marks the roots.
SK_INLINE void store_runs(const tile *t, const share *own) {
    const uint32_t stored = stored_entries(t, own);
    FOR_PADDED_RUNS(run, t, own) {
        const uint32_t rank = run - own->first, mark = own_line(t) * line_marks(t) + rank;
        const sk_id root = flatten(run);
        const bool is_root = root == run && rank < own->runs;
        if (rank < stored) *own_entry(t, own, rank) = is_root ? own->id + rank : IN_TILE + root;
        if (is_root) atomic_or(&shared_tile()->marks[mark / 32], 1u << mark % 32);
    }
    if (is_full_width(t)) return;
    NO_UNROLL
    for (uint32_t rank = own_place(t) + (own->turns << t->lane_shift); rank < stored;
         rank += row_lanes(t))
        *own_entry(t, own, rank) = IN_TILE;
}

// The load may be stale, which only repeats the atomic.
SK_INLINE void note_values(const sk_tiles *tiles, uint32_t own) {
    const uint32_t seen =
        (warp_ballot(own & SEEN_1) ? SEEN_1 : 0) | (warp_ballot(own & SEEN_255) ? SEEN_255 : 0);
    if (lane_index() == 0 && seen & ~*tiles->values_seen) atomic_or(tiles->values_seen, seen);
}

SK_INLINE void label_tile(const sk_tiles *tiles, uint32_t index, variant kind) {
    const tile t = find_tile(tiles, index, kind);
    share own = begin_share(&t);
    const bool has_up = own_line(&t) && own.r.y;
    const packed masks = masks_of(&t, own.r, has_up, tiles->labelling.connectivity > 1);
    const uint32_t starts = value_starts(&masks, own_place(&t));
    sk_word word = make_word(&t, masks.foreground, starts);
    // Two reads of a pixel differ if another stream rewrites it. Every run must start all the same.
    word.starts |= word.foreground & ~word.west;
    take_word(&t, &own, word);
    own.turns = (warp_max(SK_MAX(own.runs, 1u)) + row_lanes(&t) - 1) >> t.lane_shift;
    if (!tiles->packed_first) {
        store_mask(&t, tiles->foreground, own.r, own_place(&t), own.word.foreground);
        if (t.by_value) store_mask(&t, tiles->starts, own.r, own_place(&t), own.word.starts);
        if (t.by_value && tiles->equal_up)
            store_mask(&t, tiles->equal_up, own.r, own_place(&t), masks.equal.straight);
    } else if (t.by_value && word.starts != starts) {
        store_mask(&t, tiles->starts, own.r, own_place(&t), word.starts);
    }
    if (t.by_value && tiles->values_seen) note_values(tiles, masks.values_seen);
    shared_tile()->marks[thread_index()] = 0;
    if (index == 0 && thread_index() == 0) prepare_ranks(&tiles->roots);

    join_runs(&t, &own, has_up, masks.equal);
    store_runs(&t, &own);
    store_marks(&t, &own, tiles->roots.bits, tiles->tile_roots);
    if (has_edges(&t) && own.r.exists) store_edges(&t, &own);
    if (tiles->areas) sum_areas(&t, &own);
}
