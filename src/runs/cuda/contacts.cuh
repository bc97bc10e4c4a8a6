// Which rows touch, and which of their runs do, a word at a time.
#pragma once

#include "device/grid.cuh"
#include "runs/cuda/tiles.h"
#include "runs/forest.h"

// A row touches up to four earlier rows, which makes every pair of touching rows once:
//
//     plane z - 1:   y - 1  SK_BEHIND_UP       plane z:   y - 1  SK_UP
//                    y      SK_BEHIND                     y      the row itself
//                    y + 1  SK_BEHIND_DOWN
enum { SK_UP, SK_BEHIND, SK_BEHIND_UP, SK_BEHIND_DOWN, SK_NEIGHBOURS };

typedef struct {
    sk_coordinate z, y;
    bool exists;
    bool wrapped;  // reached across a periodic border
    bool diagonal; // whether x may differ too
} sk_neighbour;

SK_INLINE sk_neighbour sk_find_neighbour(const sk_image_batch *batch, uint32_t connectivity,
                                         sk_coordinate z, sk_coordinate y, int which) {
    const uint32_t axes_moved = which >= SK_BEHIND_UP ? 2 : 1;
    sk_neighbour other = {z - (which != SK_UP),
                          y + (which == SK_BEHIND_DOWN) - (which == SK_UP || which == SK_BEHIND_UP),
                          axes_moved <= connectivity, false, axes_moved < connectivity};
    if (which != SK_BEHIND)
        other.exists &=
            sk_wrap_into(&other.y, batch->height, sk_wraps(batch, SK_Y), &other.wrapped);
    if (which != SK_UP)
        other.exists &= sk_wrap_into(&other.z, batch->depth, sk_wraps(batch, SK_Z), &other.wrapped);
    return other;
}

// The alignment lets a kernel load it in one instruction.
typedef struct __attribute__((aligned(16))) {
    sk_mask foreground;
    sk_mask west;   // pixels whose left neighbour is foreground
    sk_mask starts; // first pixels of runs
    sk_id before;   // the number of the last run that starts left of this word
} sk_word;

// Pixels that do not continue a run from the left.
SK_INLINE sk_mask sk_breaks(const sk_word *word) { return word->starts | ~word->foreground; }

// The last run that starts at or before the lowest bit of `pixels`.
SK_INLINE sk_id sk_run_at(const sk_word *word, sk_mask pixels) {
    return word->before + count_bits(word->starts & sk_through_lowest(pixels));
}

// One bit for each pair of touching runs, at the pixel x where the later of the two starts:
//
//               x                  x                 x
//     there   ###..   or  ..##    ##...            ...##
//     here    ..###       ####    ..###            ###..
//                 straight        behind           ahead
//
// Labelling by value then keeps the bits at which the two touching pixels are equal.
typedef struct {
    sk_mask straight, behind, ahead;
} sk_contacts;

SK_INLINE sk_contacts sk_find_contacts(const sk_word *here, const sk_word *there, bool diagonal) {
    sk_contacts found = {(here->starts | there->starts) & here->foreground & there->foreground, 0,
                         0};
    if (diagonal) {
        found.behind = here->starts & there->west & sk_breaks(there);
        found.ahead = there->starts & here->west & sk_breaks(here);
    }
    return found;
}

// By value, `overlap` marks the foreground pixels that equal the same pixel of the other row. That
// settles the straight contacts, and rules out the diagonal ones beside such a pixel: the run there
// would have had to continue.
SK_INLINE sk_contacts sk_apply_overlap(sk_contacts contacts, sk_mask overlap) {
    const sk_mask open = ~(overlap | overlap << 1);
    const sk_contacts left = {contacts.straight & overlap, contacts.behind & open,
                              contacts.ahead & open};
    return left;
}

// Contacts, sorted by which runs they join. sk_run_at names both runs of a `plain` one. The other
// two kinds arise only by value, where one run can end right where the next starts: there the
// contact is with the run before.
typedef struct {
    sk_mask plain, there_before, here_before;
} sk_links;

SK_INLINE sk_links sk_sort_contacts(sk_contacts contacts, const sk_word *here, const sk_word *there,
                                    bool by_value) {
    const sk_mask both = by_value ? here->starts & there->starts : 0;
    const sk_links links = {contacts.straight | ((contacts.behind | contacts.ahead) & ~both),
                            contacts.behind & both, contacts.ahead & both};
    return links;
}

SK_INLINE bool sk_has_links(const sk_links *links) {
    return links->plain | links->there_before | links->here_before;
}

typedef struct {
    sk_id here, there;
} sk_link;

// Removes one link, and gives the runs that it joins.
SK_INLINE sk_link sk_take_link(sk_links *links, const sk_word *here, const sk_word *there) {
    const bool ahead = links->here_before, behind = !ahead && links->there_before;
    const sk_mask rest = ahead ? links->here_before : behind ? links->there_before : links->plain;
    const sk_link link = {sk_run_at(here, rest) - ahead, sk_run_at(there, rest) - behind};
    if (ahead)
        links->here_before = rest & (rest - 1);
    else if (behind)
        links->there_before = rest & (rest - 1);
    else
        links->plain = rest & (rest - 1);
    return link;
}

// In a volume, most contacts with the rows diagonally behind are implied: where a pixel is
// `covered`, that is, joined to the pixel straight behind it, the plane behind has made the link.
// `overlap` marks the pixels that equal their neighbour in `there`. A straight contact that stays
// moves to the last pixel of its overlap, which names the same two runs.
SK_INLINE sk_contacts sk_drop_implied(sk_contacts contacts, const sk_word *here,
                                      const sk_word *there, sk_mask overlap, sk_mask covered) {
    const sk_mask ends = (~overlap | here->starts | there->starts) >> 1 | SK_LAST_PIXEL;
    contacts.straight = sk_next_stop(contacts.straight, ends | covered) & ~covered;
    contacts.behind &= ~covered;
    contacts.ahead &= ~(covered << 1);
    return contacts;
}
