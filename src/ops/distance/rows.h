// What a strip's rows start as on the CPU: costs along rows, or those of planes.
#pragma once

#include "core/lanes.h"
#include "ops/distance/strips.h"

// A stored cost has its sign bit set if there is an edge between its pixel and the previous row's.
#define EDGE_BIT (-2 * SK_NO_COST)

enum { ROWS_AHEAD = 8 }; // to fetch, since the processor does not do so down a column

// The planes' costs lie in the order in which the sweep through them reads: strip by strip.
SK_INLINE sk_cost *plane_costs_at(const sk_field *field, const sk_pixel *p) {
    const sk_image_batch *batch = &field->batch;
    return (sk_cost *)field->plane_costs +
           (p->at[SK_Y] * batch->width + p->at[SK_X]) * batch->depth +
           (int64_t)p->at[SK_Z] * sk_strip_width(field, p);
}

SK_INLINE lanes edge_bits(const uint32_t *edges, uint64_t bit) {
    return condition_of(edges[bit / 32] >> bit % 32) & EDGE_BIT;
}

typedef LANES_OF(int32_t) ints;

// Of masks below 2^24, which are exact as floats. It is negative for 0.
SK_INLINE lanes highest_bits(ints masks) {
    return __builtin_convertvector(
        ((ints) __builtin_convertvector(masks, LANES_OF(float)) >> 23) - 127, lanes);
}

// The costs along a row, for a vector of its pixels. The stops beyond its ends take the place of
// the word's.
SK_INLINE lanes costs_in_row(const sk_field *field, sk_row_word word, uint32_t bit, int32_t x) {
    const ints through = (2 << __builtin_convertvector(lane_numbers(), ints)) - 1;
    const int32_t own = (1 << LANES) - 1, sites = (int32_t)(word.sites >> bit) & own,
                  edges = (int32_t)(word.edges >> bit) & own;
    const uint32_t last = SK_MIN(bit + LANES - 1, 31);
    const ints earlier = (sites & through) | (edges & through) >> 1,
               later = (sites & ~(through >> 1)) | (edges & ~through);
    const lanes wide_lane = lane_numbers(), before = highest_bits(earlier),
                after = highest_bits(later & -later), zero = {0};
    const lanes left = wide_lane -
                       where(before < zero, all_of(sk_stop_before(word, bit, x) - x), before),
                right =
                    where(after < zero,
                          all_of(sk_stop_after(word, last, x + (int32_t)(last - bit)) - x), after) -
                    wide_lane;
    // Lanes past the row's end may be far off either way.
    const lanes steps = least(left, right), width = all_of((sk_cost)field->batch.width);
    const lanes bounded = where(steps < zero, zero, least(steps, width));
    return where(width < steps, all_of(SK_NO_COST),
                 bounded * bounded * (sk_cost)field->metric.weights[SK_X]);
}

// A row's last vector reaches into the next row, which is written later.
SK_INLINE void fill_strip(const sk_field *field, sk_pixel p, sk_cost *to, bool has_edges) {
    const int width = sk_strip_width(field, &p);
    const uint32_t *edges = has_edges ? field->edges[SK_Y] : NULL;
    uint64_t bit = sk_bit_of(field, &p);
    for (int64_t y = 0; y < field->batch.height; y++, bit += field->pitch, to += width) {
        __builtin_prefetch((void *)((uintptr_t)field->words +
                                    (bit + ROWS_AHEAD * field->pitch) / 32 * sizeof(sk_row_word)));
        for (int first = 0; first < width; first += 32) {
            sk_row_word word = sk_word_at(field, bit + first, p.at[SK_X] + first);
            if (!has_edges) word.edges = 0;
            if (word.sites == UINT32_MAX) {
                memset(to + first, 0, 32 * sizeof *to);
                continue;
            }
            for (int i = first; i < SK_MIN(first + 32, width); i += LANES) {
                const lanes own = costs_in_row(field, word, (bit + i) % 32, p.at[SK_X] + i);
                store(to + i, edges ? own | edge_bits(edges, bit + i) : own);
            }
        }
    }
    store(to, all_of(0));
}

SK_INLINE void put_plane_row(const sk_field *field, sk_pixel p, int width, const sk_cost *own,
                             const sk_cost *rows) {
    sk_cost edged[SK_STRIP];
    for (int i = 0; field->edges[SK_Z] && i < width; i += LANES)
        store(edged + i, load(own + i) | edge_bits(field->edges[SK_Z], sk_bit_of(field, &p) + i));
    if (field->edges[SK_Z]) own = edged;
    sk_cost *to = plane_costs_at(field, &p);
    const uintptr_t ahead =
        (uintptr_t)to + ROWS_AHEAD * field->batch.width * field->batch.depth * sizeof *to;
    for (size_t at = 0; at < width * sizeof *to; at += 64)
        __builtin_prefetch((void *)(ahead + at), 1);
    memcpy(to, own, width * sizeof *own);
    for (int i = 0; field->plane_rows && i < width; i++, p.at[SK_X]++)
        sk_put_plane_row(field, &p, (int32_t)rows[i]);
}
