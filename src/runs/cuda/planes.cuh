// Joins a tile's rows to the plane behind, and across the periodic border in y.
//
// A pixel is covered if it is joined to the pixel straight behind it. Each plane is joined within
// itself anyway, so a contact that lies next to a covered pixel is implied. In a smooth volume that
// leaves about one link for each patch of covered pixels, at its top.
#pragma once

#include "runs/cuda/join.cuh"

// How many values have to be compared. The plain variants make this a constant.
typedef enum { NO_VALUES, FEW_VALUES, MANY_VALUES } comparing;

// A word of this thread's row, or of one that it touches.
typedef struct {
    row r;
    sk_word word;
    int64_t offset; // by value: in bytes, from this thread's row
    bool diagonal;
} side;

SK_INLINE side load_side(const tile *t, row r, int which) {
    sk_neighbour found =
        sk_find_neighbour(t->batch, t->tiles->labelling.connectivity, r.z, r.y, which);
    found.exists &= which != SK_UP || found.wrapped;
    const row other = neighbour_row(t, r, found);
    const side there = {other, load_word(t, other),
                        t->by_value && other.exists ? offset_between(t, r, other) : 0,
                        found.diagonal};
    return there;
}

// Values change only where a run starts, so one comparison settles each stretch between starts.
SK_INLINE uint32_t find_covered(const tile *t, const side *here, const side *behind,
                                comparing how) {
    const uint32_t both = here->word.foreground & behind->word.foreground;
    if (how == NO_VALUES) return both;
    const uint32_t breaks = sk_breaks(&here->word) | sk_breaks(&behind->word);
    const sk_contacts stretches = {both & (breaks | 1), 0, 0};
    const uint32_t equal =
        compare_contacts(t, stretches, here->r, behind->offset, true, t->plain).straight;
    const uint32_t ends = sk_next_stop(equal, breaks >> 1 | SK_LAST_PIXEL);
    return (ends << 1) - equal;
}

// The covered pixels of this thread's word, and of those above and below it within the tile.
typedef struct {
    uint32_t own, above, below;
} cover;

SK_INLINE sk_contacts contacts_behind(const tile *t, const side *here, const side *behind,
                                      cover covered, comparing how) {
    if (how != NO_VALUES && covered.above)
        covered.above &= load_mask(t, t->tiles->equal_up, here->r, own_place(t));
    const sk_contacts all = sk_find_contacts(&here->word, &behind->word, behind->diagonal);
    return sk_drop_implied(sk_apply_overlap(all, covered.own), &here->word, &behind->word,
                           covered.own, covered.above);
}

// `covered` is of this row, and `beside` of the row that lies in front of the other.
SK_INLINE sk_contacts contacts_aside(const side *here, const side *there, uint32_t covered,
                                     uint32_t beside) {
    const uint32_t both = here->word.foreground & there->word.foreground;
    const sk_contacts all = sk_find_contacts(&here->word, &there->word, there->diagonal);
    sk_contacts left = sk_drop_implied(all, &here->word, &there->word, both, covered);
    left.straight =
        sk_drop_implied(all, &here->word, &there->word, both, covered | beside).straight;
    left.behind &= ~(beside << 1);
    left.ahead &= ~beside;
    return left;
}

SK_INLINE void join_side(const tile *t, const pair_set *pairs, const side *here, const side *behind,
                         cover covered, int which, comparing how) {
    if (which == SK_UP
            ? !sk_wraps(t->batch, SK_Y)
            : t->batch->depth == 1 || (which > SK_BEHIND && t->tiles->labelling.connectivity == 1))
        return;
    const side there =
        which == SK_BEHIND && how != MANY_VALUES ? *behind : load_side(t, here->r, which);
    sk_contacts contacts =
        which == SK_BEHIND ? contacts_behind(t, here, &there, covered, how)
        : which == SK_UP   ? contacts_aside(here, &there, 0, 0)
                           : contacts_aside(here, &there, covered.own,
                                          which == SK_BEHIND_UP ? covered.above : covered.below);
    if (how != NO_VALUES)
        contacts = compare_contacts(t, contacts, here->r, there.offset, which != SK_BEHIND,
                                    how == MANY_VALUES);
    note_links(t, pairs, contacts, here->r, here->word, there.r, there.word);
}

SK_INLINE void join_sides(const tile *t, const pair_set *pairs, const side *here,
                          const side *behind, cover covered, comparing how) {
    if (how == MANY_VALUES) { // too large to repeat for each side
        NO_UNROLL
        for (int which = 0; which < SK_NEIGHBOURS; which++)
            join_side(t, pairs, here, behind, covered, which, how);
    } else {
        UNROLL
        for (int which = 0; which < SK_NEIGHBOURS; which++)
            join_side(t, pairs, here, behind, covered, which, how);
    }
}

SK_INLINE void join_planes(const sk_tiles *tiles, variant kind) {
    const tile t = find_tile(tiles, block_index(), kind);
    const pair_set pairs = empty_pairs((char *)shared_memory(), SK_PLANE_PAIRS, THREADS);
    uint32_t *all_covered = (uint32_t *)((char *)shared_memory() + SK_PAIR_BYTES(SK_PLANE_PAIRS));
    const row r = own_row(&t);
    const side here = {r, load_word(&t, r), 0, false}, behind = load_side(&t, r, SK_BEHIND);
    const bool is_mask =
        !t.by_value || (t.plain && tiles->values_seen && *tiles->values_seen != SEEN_SEVERAL);
    cover covered = {find_covered(&t, &here, &behind, is_mask ? NO_VALUES : FEW_VALUES), 0, 0};
    all_covered[thread_index()] = covered.own;
    block_barrier();
    if (own_line(&t) && r.y) covered.above = all_covered[thread_index() - row_lanes(&t)];
    if (own_line(&t) + 1 < tile_rows(&t) && r.y + 1 < (sk_id)t.batch->height)
        covered.below = all_covered[thread_index() + row_lanes(&t)];

    enum { FEW_RUNS = 4 };
    if (!t.plain)
        join_sides(&t, &pairs, &here, &behind, covered, is_mask ? NO_VALUES : FEW_VALUES);
    else if (is_mask)
        join_sides(&t, &pairs, &here, &behind, covered, NO_VALUES);
    else if (warp_ballot(count_bits(here.word.starts) > FEW_RUNS))
        join_sides(&t, &pairs, &here, &behind, covered, MANY_VALUES);
    else
        join_sides(&t, &pairs, &here, &behind, covered, FEW_VALUES);
    block_barrier();
    join_pairs(&t, &pairs);
}
