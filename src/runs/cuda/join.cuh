// The second step: joins the roots of tiles across tile borders, and the periodic border in x.
#pragma once

#include "runs/cuda/compare.cuh"
#include "runs/cuda/label_tile.cuh"

// Like sk_unite, and with the same races. But it climbs both paths at once, past the first-level
// cache, which takes fewer waits for memory where few threads pass the same way.
SK_INLINE sk_id unite_from_both(sk_forest forest, sk_id a, sk_id b, sk_id *adopter) {
    while (a != b) {
        const sk_id above_a = load_fresh(sk_entry(forest, a)),
                    above_b = load_fresh(sk_entry(forest, b));
        const bool is_root = above_a > above_b ? above_a == a : above_b == b;
        const sk_id later = a = SK_MAX(above_a, above_b);
        *adopter = b = SK_MIN(above_a, above_b);
        if (is_root && a != b && (a = sk_adopt(forest, later, b)) == later) return later;
    }
    return SK_NO_ID;
}

// The root that loses is then pointed as far up as the tree goes by now, which keeps paths short.
// Between planes, joins are `crowded`: many threads climb the same paths.
SK_INLINE void join_roots(const tile *t, sk_id a, sk_id b, bool crowded) {
    sk_id adopter;
    const sk_id lost = crowded ? sk_unite(forest_of(t), a, b, &adopter)
                               : unite_from_both(forest_of(t), a, b, &adopter);
    if (lost == SK_NO_ID) return;
    unmark(t->tiles->roots.bits, lost);
    jump_to_root(forest_of(t), lost, adopter);
}

// The root within its tile, or an ancestor of that, of a run in row `r` of the tile's column. Other
// threads may be changing the entry, but never to or from one that names a place in the tile.
SK_INLINE sk_id tile_root(const tile *t, row r, sk_id run) {
    const sk_id entry = *sk_entry(forest_of(t), run);
    return entry >= IN_TILE ? id_in_tile(t, r.index, t->column, (uint32_t)(entry - IN_TILE))
                            : entry;
}

// Along a border, the same two roots meet over and over. So pairs are first collected in a hash
// table in shared memory, and then each is joined once, all at the same time. A pair is a root's
// place in the tile, below the number of the other root.
typedef struct {
    sk_u64 *slots;
    uint32_t *count;
    uint16_t *used;             // the slots that hold a pair
    uint32_t size, lane, lanes; // slots, and the threads that share them
} pair_set;

#define NO_PAIR (~(sk_u64)0)

// The threads must pass a barrier before noting pairs, and another before joining them.
SK_INLINE pair_set empty_pairs(char *memory, uint32_t size, uint32_t lanes) {
    sk_u64 *slots = (sk_u64 *)memory;
    const pair_set pairs = {slots, (uint32_t *)(slots + size), (uint16_t *)(slots + size + 2),
                            size,  thread_index() % lanes,     lanes};
    const uint4 none = {~0u, ~0u, ~0u, ~0u};
    UNROLL
    for (uint32_t i = 0; i < size / 2; i += lanes) ((uint4 *)slots)[i + pairs.lane] = none;
    if (pairs.lane == 0) *pairs.count = 0;
    return pairs;
}

SK_INLINE void join_pair(const tile *t, const pair_set *pairs, sk_u64 pair) {
    join_roots(t, id_at(t, pair & 0xffff), (sk_id)(pair >> 16), pairs->lanes > WARP_LANES);
}

// A pair that finds its two slots taken is joined at once. A slot that looks free may have
// just been taken, which the swap finds out.
SK_INLINE void note_pair(const tile *t, const pair_set *pairs, sk_u64 pair) {
    const uint32_t hash = ((uint32_t)pair + (uint32_t)(pair >> 16) * 0x85ebca6bu) * 0x9e3779b1u;
    uint32_t slot = (uint32_t)((uint64_t)hash * pairs->size >> 32);
    sk_u64 held = pairs->slots[slot];
    if (held != NO_PAIR && held != pair) held = pairs->slots[slot ^= 1];
    if (held == NO_PAIR) held = atomic_swap_if(pairs->slots + slot, NO_PAIR, pair);
    if (held == NO_PAIR)
        pairs->used[atomic_add(pairs->count, 1u)] = (uint16_t)slot;
    else if (held != pair)
        join_pair(t, pairs, pair);
}

SK_INLINE void note_links(const tile *t, const pair_set *pairs, sk_contacts contacts, row r,
                          sk_word here, row other, sk_word there) {
    sk_links links = sk_sort_contacts(contacts, &here, &there, t->by_value);
    if (!warp_ballot(sk_has_links(&links))) return;
    const sk_id first = segment_id(t, r.index, t->column),
                to_place = (r.index - t->first_row) * line_stride(t) - first;
    here = number_word(t, here, first);
    there = number_word(t, there, segment_id(t, other.index, t->column));
    FOR_IN_STEP(, sk_has_links(&links), ) {
        const sk_link link = sk_take_link(&links, &here, &there);
        const sk_id entry = *sk_entry(forest_of(t), link.here),
                    root = tile_root(t, other, link.there);
        note_pair(t, pairs,
                  (sk_u64)root << 16 | (entry >= IN_TILE ? entry - IN_TILE : link.here + to_place));
    }
}

SK_INLINE void join_pairs(const tile *t, const pair_set *pairs) {
    const uint32_t count = *pairs->count;
    FOR_IN_STEP(uint32_t i = pairs->lane, i < count, i += pairs->lanes)
    join_pair(t, pairs, pairs->slots[pairs->used[i]]);
}

// One warp joins the tile's first row to the row above, or one of several parts of it. Lanes that
// hold the same word split it.
SK_INLINE void join_top(const tile *t, char *memory, uint32_t part, uint32_t parts) {
    const row r = row_at(t, t->first_row);
    if (is_folded(t) || !r.y) return;
    const row above = {r.index - 1, r.image, r.z, r.y - 1, true};
    const pair_set pairs = empty_pairs(memory, SK_BORDER_PAIRS, WARP_LANES);
    const sk_word here = load_word(t, r), there = load_word(t, above);
    const uint32_t slice = sk_first_pixels(row_lanes(t)) << (lane_index() & ~(row_lanes(t) - 1)) &
                           ~0u / ((1u << parts) - 1) << part;
    sk_contacts contacts = sk_find_contacts(&here, &there, t->tiles->labelling.connectivity > 1);
    contacts.straight &= slice;
    contacts.behind &= slice;
    contacts.ahead &= slice;
    if (t->by_value) contacts = compare_one_by_one(t, contacts, r, offset_up(t, r, true), true);
    warp_barrier();
    note_links(t, &pairs, contacts, r, here, above, there);
    warp_barrier();
    join_pairs(t, &pairs);
}

// The two pixels of a row on either side of a tile's left border, and their roots.
typedef struct {
    row r;
    sk_id left, right;
} seam;

SK_INLINE uint32_t left_column(const tile *t) {
    return (t->column ? t->column : (uint32_t)t->tiling->columns.value) - 1;
}

SK_INLINE seam load_seam(const tile *t, row r) {
    const uint32_t left = r.exists ? edge_address(t, r.index, left_column(t))[1] : NO_EDGE;
    const uint32_t right = r.exists ? edge_address(t, r.index, t->column)[0] : NO_EDGE;
    const seam found = {r,
                        left == NO_EDGE ? SK_NO_ID : id_in_tile(t, r.index, left_column(t), left),
                        right == NO_EDGE ? SK_NO_ID : id_in_tile(t, r.index, t->column, right)};
    return found;
}

// Whether the left pixel of one seam is joined to the right pixel of another that it touches.
SK_INLINE bool crosses(const tile *t, const seam *from, const seam *to) {
    if (from->left == SK_NO_ID || to->right == SK_NO_ID) return false;
    if (!t->by_value) return true;
    const sk_view *input = &t->batch->input;
    const int64_t left_x = (t->column ? segment_x(t) : t->batch->width) - 1;
    return same_value(&t->tiles->labelling, pixel_address(t, input, from->r, left_x),
                      pixel_address(t, input, to->r, segment_x(t)));
}

// Joins a row across the seam: straight, and diagonally to one neighbouring row. Where it is joined
// straight, the diagonal links are implied, and the result is false: no other neighbour matters.
SK_INLINE bool join_seam(const tile *t, const seam *own, int which) {
    const sk_neighbour found =
        sk_find_neighbour(t->batch, t->tiles->labelling.connectivity, own->r.z, own->r.y, which);
    const seam other = load_seam(t, neighbour_row(t, own->r, found));
    const bool repeated = other.left == own->left && other.right == own->right && !found.wrapped;
    if (repeated && t->batch->depth == 1) return false;
    const bool straight = which == SK_UP && crosses(t, own, own);
    bool forward = straight ? !repeated : found.diagonal && crosses(t, own, &other);
    bool backward = !straight && found.diagonal && crosses(t, &other, own);
    // One call for both, so that the lanes of a warp wait for memory together.
    for (; forward || backward; backward &= forward, forward = false)
        join_roots(t, forward ? own->left : other.left,
                   forward && !straight ? other.right : own->right, false);
    return !straight;
}

// One warp joins the tile to its left neighbour, a row a lane.
SK_INLINE void join_left(const tile *whole) {
    for (uint32_t line = lane_index(); line < tile_rows(whole); line += WARP_LANES) {
        const tile seen = seen_from(whole, line), *t = &seen;
        if (!t->column && !sk_wraps(t->batch, SK_X)) return;
        const seam own = load_seam(t, row_at(t, t->first_row + line));
        if (!join_seam(t, &own, SK_UP) || t->batch->depth == 1 ||
            (own.left & own.right) == SK_NO_ID)
            continue;
        NO_UNROLL
        for (int which = SK_BEHIND; which < SK_NEIGHBOURS; which++) join_seam(t, &own, which);
    }
}

SK_INLINE char *warp_pairs(void) {
    return (char *)shared_memory() + thread_index() / WARP_LANES * SK_PAIR_BYTES(SK_BORDER_PAIRS);
}

// A block joins its own tile: some warps share the top, and one takes the left border.
SK_INLINE void join_own_borders(const sk_tiles *tiles, variant kind) {
    enum { TOP_WARPS = 4 };
    const tile t = find_tile(tiles, block_index(), kind);
    const uint32_t warp = thread_index() / WARP_LANES;
    if (warp < TOP_WARPS) join_top(&t, warp_pairs(), warp, TOP_WARPS);
    if (warp == TOP_WARPS) join_left(&t);
}

// A warp takes one border. The first half of the grid has those that take longer: the tops, or in a
// volume the left borders, which touch four rows.
SK_INLINE void join_borders(const sk_tiles *tiles, variant kind) {
    const uint32_t half = block_count() / 2;
    const bool first = block_index() < half;
    const uint32_t index =
        (block_index() - (first ? 0 : half)) * WARPS + thread_index() / WARP_LANES;
    if (index >= tiles->count) return;
    const tile t = find_tile(tiles, index, kind);
    if (first != (tiles->only.batch.depth > 1))
        join_top(&t, warp_pairs(), 0, 1);
    else
        join_left(&t);
}
