// The second step: joins the roots of tiles across tile borders, planes and periodic borders.
#pragma once

#include "label/cuda/label_tile.cuh"

// The root that loses is then pointed as far up as the tree goes by now, which keeps paths short.
SK_INLINE void join_roots(const tile *t, sk_id a, sk_id b) {
    const sk_id lost = sk_unite(forest_of(t), a, b);
    if (lost == SK_NO_ID) return;
    atomic_and(t->job->roots.bits + lost / 32, ~(1u << lost % 32));
    jump_to_root(forest_of(t), lost, *(volatile sk_id *)sk_entry(forest_of(t), lost));
}

// The root within its tile, or an ancestor of that, of a run in row `r` of the tile's column. Other
// threads may be changing the entry, but never to or from one that names a place in the tile.
SK_INLINE sk_id tile_root(const tile *t, row r, sk_id run) {
    const sk_id entry = *sk_entry(forest_of(t), run);
    return entry >= IN_TILE ? id_in_tile(t, r.index, t->column, (uint32_t)(entry - IN_TILE))
                            : entry;
}

SK_INLINE sk_word load_numbered(const tile *t, row r) {
    return load_word(t, r, segment_id(t, r.index, t->column));
}

// Whether no earlier lane has the same pair. In a large component, most of a border's are the same.
SK_INLINE bool is_first_with(sk_link pair) {
    const uint32_t lanes =
        warp_match((sk_u64)pair.here << (WIDE_IDS ? 0 : 32) | (WIDE_IDS ? 0 : pair.there)) &
        (WIDE_IDS ? warp_match(pair.there) : ~0u);
    return lowest_bit_index(lanes) == lane_index();
}

// One warp joins the tile's first row to the row above. Lanes that hold the same word split it.
SK_INLINE void join_top(const tile *t) {
    const row r = row_at(t, t->first_row);
    if (!r.y) return;
    const row above = {r.index - 1, r.image, r.z, r.y - 1, true};
    const sk_word here = load_numbered(t, r), there = load_numbered(t, above);
    const uint32_t slice = sk_first_pixels(row_lanes(t)) << (lane_index() & ~(row_lanes(t) - 1));
    sk_contacts contacts = sk_find_contacts(&here, &there, t->job->settings.reach > 1);
    contacts.straight &= slice;
    contacts.behind &= slice;
    contacts.ahead &= slice;
    if (t->by_value) contacts = keep_equal_contacts(t, contacts, r, above, true);
    sk_links links = sk_sort_contacts(contacts, &here, &there, t->by_value);
    sk_link last = {0, 0};
    while (warp_ballot(sk_has_links(&links))) {
        sk_link roots = {0, 0};
        if (sk_has_links(&links)) {
            const sk_link link = sk_take_link(&links, &here, &there);
            roots.here = tile_root(t, r, link.here);
            roots.there = tile_root(t, above, link.there);
        }
        if (roots.here == last.here && roots.there == last.there)
            roots.there = roots.here;
        else
            last = roots;
        if (is_first_with(roots)) join_roots(t, roots.here, roots.there);
    }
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
    const sk_view *input = &t->stack->input;
    const int64_t left_x = (t->column ? segment_x(t) : t->stack->width) - 1;
    return same_value(&t->job->settings, pixel_address(t, input, from->r, left_x),
                      pixel_address(t, input, to->r, segment_x(t)));
}

// Joins a row across the seam: straight, and diagonally to one neighbouring row. Where it is joined
// straight, the diagonal links are implied, and the result is false: no other neighbour matters.
SK_INLINE bool join_seam(const tile *t, const seam *own, int which) {
    const sk_neighbour found =
        sk_find_neighbour(t->stack, t->job->settings.reach, own->r.z, own->r.y, which);
    const seam other = load_seam(t, neighbour_row(t, own->r, found));
    const bool repeated = other.left == own->left && other.right == own->right && !found.wrapped;
    if (repeated && t->stack->depth == 1) return false;
    const bool straight = which == SK_UP && crosses(t, own, own);
    bool forward = straight ? !repeated : found.diagonal && crosses(t, own, &other);
    bool backward = !straight && found.diagonal && crosses(t, &other, own);
    // One call for both, so that the lanes of a warp wait for memory together.
    for (; forward || backward; backward &= forward, forward = false)
        join_roots(t, forward ? own->left : other.left,
                   forward && !straight ? other.right : own->right);
    return !straight;
}

// One warp joins the tile to its left neighbour, a row a lane.
SK_INLINE void join_left(const tile *t) {
    if (!t->column && !sk_wraps(t->stack, SK_X)) return;
    for (uint32_t line = lane_index(); line < tile_rows(t); line += WARP_LANES) {
        const seam own = load_seam(t, row_at(t, t->first_row + line));
        if (!join_seam(t, &own, SK_UP) || t->stack->depth == 1 ||
            (own.left & own.right) == SK_NO_ID)
            continue;
        NO_UNROLL
        for (int which = SK_BEHIND; which < SK_NEIGHBOURS; which++) join_seam(t, &own, which);
    }
}

// Two warps take a tile.
SK_INLINE void join_border(const sk_job *job, uint32_t index, variant kind) {
    const tile t = find_tile(job, index, kind);
    if (thread_index() / WARP_LANES % 2)
        join_left(&t);
    else
        join_top(&t);
}

SK_INLINE void join_borders(const sk_job *job, variant kind) {
    const uint32_t index = block_index() * (WARPS / 2) + thread_index() / (2 * WARP_LANES);
    if (index < job->tiles) join_border(job, index, kind);
}

// Between planes, the same two roots meet over and over. A block collects such pairs in a hash
// table, and then joins each once. A pair is its own root's offset in the tile, and the other root.
enum { PAIR_SLOTS = SK_PAIR_BYTES / sizeof(sk_u64) };
#define NO_PAIR (~(sk_u64)0)

SK_INLINE sk_u64 make_pair(const tile *t, row r, sk_id run, sk_id other_root) {
    const sk_id entry = *sk_entry(forest_of(t), run);
    const sk_id own = own_line(t) * line_stride(t) + (run - segment_id(t, r.index, t->column));
    return (sk_u64)other_root << 16 | (entry >= IN_TILE ? entry - IN_TILE : own);
}

SK_INLINE void join_pair(const tile *t, sk_u64 pair) {
    join_roots(t, id_in_tile(t, t->first_row, t->column, pair & 0xffff), (sk_id)(pair >> 16));
}

SK_INLINE void note_pair(const tile *t, sk_u64 pair) {
    const uint32_t hash = ((uint32_t)pair + (uint32_t)(pair >> 16) * 0x85ebca6bu) * 0x9e3779b1u;
    UNROLL
    for (uint32_t probe = 0; probe < 2; probe++) {
        sk_u64 *slot = (sk_u64 *)shared_memory() + (hash / (0x100000000 / PAIR_SLOTS) ^ probe);
        sk_u64 held = *(volatile sk_u64 *)slot;
        if (held == NO_PAIR) held = atomic_swap_if(slot, NO_PAIR, pair);
        if (held == NO_PAIR || held == pair) return;
    }
    join_pair(t, pair);
}

// The pixels that are joined to the same pixel of another row. Values change only where a run
// starts, so one comparison settles each stretch between starts.
SK_INLINE uint32_t find_overlap(const tile *t, row r, row other, const sk_word *here,
                                const sk_word *there) {
    const uint32_t both = here->foreground & there->foreground;
    if (!t->by_value) return both;
    const uint32_t breaks = sk_breaks(here) | sk_breaks(there);
    const sk_contacts stretches = {both & (breaks | 1), 0, 0};
    const uint32_t equal = keep_equal_contacts(t, stretches, r, other, true).straight;
    const uint32_t ends = sk_next_stop(equal, breaks >> 1 | SK_LAST_PIXEL);
    return (ends << 1) - equal;
}

// A block joins its tile's rows to the plane behind, and across the periodic border in y.
SK_INLINE void join_planes(const sk_job *job, variant kind) {
    const tile t = find_tile(job, block_index(), kind);
    sk_u64 *pairs = (sk_u64 *)shared_memory();
    for (uint32_t slot = thread_index(); slot < PAIR_SLOTS; slot += THREADS) pairs[slot] = NO_PAIR;
    const row r = own_row(&t);
    const sk_word here = load_numbered(&t, r);
    block_barrier();

    uint32_t covered = 0;
    const int end = t.stack->depth == 1        ? SK_BEHIND
                    : job->settings.reach == 1 ? SK_BEHIND_UP
                                               : SK_NEIGHBOURS;
    NO_UNROLL
    for (int n = sk_wraps(t.stack, SK_Y) ? SK_UP : SK_BEHIND; n < end; n++) {
        sk_neighbour found = sk_find_neighbour(t.stack, job->settings.reach, r.z, r.y, n);
        found.exists &= n != SK_UP || found.wrapped;
        const row other = neighbour_row(&t, r, found);
        const sk_word there = load_numbered(&t, other);
        const uint32_t overlap = find_overlap(&t, r, other, &here, &there);
        sk_contacts contacts = sk_find_contacts(&here, &there, found.diagonal);
        contacts.straight &= overlap;
        if (n > SK_BEHIND) contacts = sk_drop_implied(contacts, &here, &there, overlap, covered);
        if (n == SK_BEHIND) covered = overlap;
        if (t.by_value) contacts = keep_equal_contacts(&t, contacts, r, other, false);
        sk_links links = sk_sort_contacts(contacts, &here, &there, t.by_value);
        FOR_IN_STEP(, sk_has_links(&links), ) {
            const sk_link link = sk_take_link(&links, &here, &there);
            note_pair(&t, make_pair(&t, r, link.here, tile_root(&t, other, link.there)));
        }
    }
    block_barrier();
    uint32_t used = 0;
    UNROLL
    for (uint32_t turn = 0; turn < PAIR_SLOTS / THREADS; turn++)
        used |= (pairs[turn * THREADS + thread_index()] != NO_PAIR) << turn;
    FOR_IN_STEP(, used, used &= used - 1)
    join_pair(&t, pairs[lowest_bit_index(used) * THREADS + thread_index()]);
}
