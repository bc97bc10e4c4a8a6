// A batch as both back ends transform it: its bit masks, and the costs along its rows.
//
// A site is a pixel that is measured to. An edge lies between two neighbours that are no sites, but
// measure to each other. Its bit is that of the later one.
#pragma once

#include "core/bits.h"
#include "core/memory.h"
#include "ops/distance/parameters.h"

#if defined(SK_WIDE_IDS) || SK_LANE_BITS == 64
typedef int64_t sk_cost;
#else
typedef int32_t sk_cost;
#endif
#define SK_NO_COST ((sk_cost)SK_NO_COST_OF(sizeof(sk_cost) == 8))

enum { SK_SPARE_BYTES = 64 }; // after an array of costs, for a vector that starts at the last one

// Farther from any pixel than an axis is long.
enum { SK_NONE_BEFORE = -2 * SK_LONGEST_AXIS, SK_NONE_AFTER = 3 * SK_LONGEST_AXIS };

// 32 pixels of a row. A stop is a site, or the pixel across an edge.
typedef struct __attribute__((aligned(16))) {
    uint32_t sites, edges;
    int32_t before, after; // the x of the nearest stops outside the word
} sk_row_word;

typedef struct {
    sk_image_batch batch;
    sk_distancing asked;
    sk_metric metric;
    uint64_t pitch; // bits for each row: whole words, or a power of two that shares a word
    bool has_edges;
    sk_row_word *words;
    uint32_t *edges[SK_X]; // along SK_Z and SK_Y

    uint32_t *negative; // on the CPU, for signed distances: the background

    // In a volume, what the sweep down the columns leaves for each pixel.
    void *plane_costs;
    char *plane_rows; // NULL unless the nearest pixel is wanted
    uint32_t plane_row_size;
} sk_field;

// The first two store plain numbers, at aligned addresses.
typedef enum { SK_PUTS_COSTS, SK_PUTS_ROOTS, SK_PUTS_ANY } sk_putting;

// Gives each pixel the least of another's cost in its column plus the cost of the way there.
typedef struct {
    int axis;
    int32_t length;
    int32_t first, last; // of the rows to look at; along a periodic axis, they go beyond its ends
    int32_t reach;       // nor farther than this
    int64_t weight;
    bool is_last, finds; // the second if the rows are wanted too
    sk_putting puts;
} sk_sweep;

SK_INLINE int32_t sk_unwrap(int32_t at, int32_t length) {
    return at < 0 ? at + length : at >= length ? at - length : at;
}

// ---- From pixels to masks ----

// `foreground` is a mask. Bits past the row's end may be set.
SK_INLINE uint32_t sk_sites_of(const sk_distancing *asked, uint32_t foreground) {
    return asked->is_signed ? 0 : asked->result == SK_GROWN ? foreground : ~foreground;
}

// From the foreground of some pixels and of their neighbours, and where their values differ.
SK_INLINE uint32_t sk_edges_of(const sk_distancing *asked, uint32_t own, uint32_t other,
                               uint32_t differ) {
    return (asked->is_signed ? own ^ other : 0) |
           (asked->labelling.by_value ? own & other & differ : 0);
}

SK_INLINE bool sk_is_edge(const sk_distancing *asked, uint64_t own, uint64_t other) {
    const sk_rule *rule = &asked->labelling.rule;
    const uint32_t size = asked->labelling.input_size;
    return sk_edges_of(asked, sk_is_foreground(rule, own, size),
                       sk_is_foreground(rule, other, size),
                       sk_key(rule, sk_canonical(rule, own), size) !=
                           sk_key(rule, sk_canonical(rule, other), size));
}

// ---- Along rows. `bit` is a pixel's place in its word, and `x` in its row. ----

SK_INLINE int32_t sk_stop_before(sk_row_word word, uint32_t bit, int32_t x) {
    const uint32_t through = (2u << bit) - 1,
                   stops = (word.sites & through) | (word.edges & through) >> 1;
    return stops ? x - (int32_t)(bit - sk_highest_bit(stops)) : word.before;
}

SK_INLINE int32_t sk_stop_after(sk_row_word word, uint32_t bit, int32_t x) {
    const uint32_t stops = word.sites >> bit | (word.edges >> bit & ~1u);
    return stops ? x + sk_lowest_bit(stops) : word.after;
}

// What a word that starts at x gives those after it and before it, if it has no stop from beyond.
SK_INLINE int32_t sk_last_stop(uint32_t sites, uint32_t edges, int32_t x) {
    const sk_row_word alone = {sites, edges, edges & 1 ? x - 1 : SK_NONE_BEFORE, 0};
    return sk_stop_before(alone, 31, x + 31);
}

SK_INLINE int32_t sk_first_stop(uint32_t sites, uint32_t edges, int32_t x) {
    return sites | edges ? x + sk_lowest_bit(sites | edges) : SK_NONE_AFTER;
}

// The word that has a pixel, without any other rows that share it.
SK_INLINE sk_row_word sk_word_at(const sk_field *field, uint64_t bit, int32_t x) {
    sk_row_word word = field->words[bit / 32];
    if (field->pitch >= 32) return word;
    const uint32_t own = ((1u << field->pitch) - 1) << (bit % 32 - x);
    word.sites &= own;
    word.edges &= own;
    return word;
}

SK_INLINE bool sk_has_bit(const uint32_t *mask, uint64_t bit) {
    return mask[bit / 32] >> bit % 32 & 1;
}

SK_INLINE uint64_t sk_row_count(const sk_image_batch *batch) {
    return batch->count * batch->depth * batch->height;
}

#ifndef SK_KERNEL_CODE
// Places the scratch, with room for edges if there may be any.
sk_field sk_lay_out_field(const sk_distancing *asked, const sk_image_batch *batch,
                          sk_carver *space);

// SK_Y, and then SK_Z in a volume.
sk_sweep sk_sweep_along(const sk_field *field, int axis);
#endif
