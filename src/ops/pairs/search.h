// Finds the nearest mark of one surface from each pixel of the other, by a search outward.
#pragma once

#include "ops/pairs/host_jobs.h"
#include "runs/cpu/simd_portable.h"

enum { HALF_WORD = SK_WORD_PIXELS / 2 };

typedef struct {
    const int64_t *weights;
    int64_t x, width;
    sk_mask nearby;       // the pixels that exist, of the word whose middle is at x
    int64_t best, credit; // the second in words that may still be read
} nearest_search;

// Of the word from `x` on, which may lie up to a word before the row.
SK_INLINE sk_mask pixels_within(int64_t x, int64_t width) {
    return sk_first_pixels(width - x) & ~sk_first_pixels(-x);
}

SK_INLINE sk_mask marks_from(const uint8_t *row, int64_t x, sk_mask pixels) {
    return pixels & ~in_range_bits((const char *)row + x, 0, 0, false, 1);
}

// Tries the marks of a word that ends `passed` pixels to the left, and of one that starts as far to
// the right. `way` is the cost of reaching their row.
SK_INLINE void try_words(nearest_search *s, sk_mask left, sk_mask right, int64_t passed,
                         int64_t way) {
    const int64_t to_left = __builtin_clzll(left | 1) + 1,
                  to_right = lowest_bit_index(right | SK_LAST_PIXEL) + !right,
                  steps = passed + SK_MIN(to_left, to_right);
    const uint64_t cost =
        ((uint64_t)s->weights[SK_X] * steps * steps + way) | (0 - (uint64_t) !(left | right));
    s->best = (int64_t)SK_MIN((uint64_t)s->best, cost);
    s->credit--;
}

SK_INLINE void search_row(nearest_search *s, const uint8_t *row, int64_t way) {
    const sk_mask near = marks_from(row, s->x - HALF_WORD, s->nearby);
    try_words(s, near << HALF_WORD, near >> HALF_WORD, 0, way);
    for (int64_t passed = HALF_WORD;
         passed < s->width && way + s->weights[SK_X] * passed * passed < s->best;
         passed += SK_WORD_PIXELS) {
        const int64_t left = SK_MAX(s->x - passed, 0) - SK_WORD_PIXELS,
                      right = SK_MIN(s->x + passed, s->width);
        try_words(s, marks_from(row, left, pixels_within(left, s->width)),
                  marks_from(row, right, pixels_within(right, s->width)), passed, way);
    }
}

// Runs a statement for each place `at` along an axis that could give a better cost, nearest first.
// `cost` is that of the way there. Past an end, the last place is tried again, to no effect.
#define FOR_OUTWARD(s, own, length, weight, way, statement)                                        \
    do {                                                                                           \
        int64_t at = (own), cost = (way);                                                          \
        statement;                                                                                 \
        for (int64_t steps = 1; (cost += (weight) * (2 * steps - 1)) < (s)->best &&                \
                                (s)->credit >= 0 && steps <= SK_MAX(own, (length)-1 - (own));      \
             steps++) {                                                                            \
            at = SK_MAX((own)-steps, 0);                                                           \
            statement;                                                                             \
            at = SK_MIN((own) + steps, (length)-1);                                                \
            statement;                                                                             \
        }                                                                                          \
    } while (0)

SK_INLINE void search_plane(nearest_search *s, const uint8_t *plane, int64_t y, int64_t height,
                            int64_t way) {
    FOR_OUTWARD(s, y, height, s->weights[SK_Y], way, search_row(s, plane + at * s->width, cost));
}

static void search_costs(sk_cost_search *all, sk_stretch stretch) {
    const sk_image_batch *box = &all->surfaces->box;
    const int64_t first = (stretch.z * box->height + stretch.y) * box->width,
                  plane_pixels = box->height * box->width, credit = all->credit;
    const uint8_t *targets = all->surfaces->marks[all->side],
                  *own = all->surfaces->marks[!all->side] + first;
    const uint32_t size = sk_cost_size(&all->metric);
    const int64_t weights[] = {0, all->metric.weights[SK_Z], all->metric.weights[SK_Y],
                               all->metric.weights[SK_X]};
    if (all->has_failed) return;
    nearest_search s = {weights, .width = box->width,
                        .credit = credit + (stretch.end - stretch.first) / SK_PIXELS_A_CREDIT};
    for (int64_t x = stretch.first; x < stretch.end; x += SK_WORD_PIXELS)
        FOR_EACH_BUSY(i, marks_from(own, x, pixels_within(x, stretch.end))) {
            char *place = all->costs + (first + (s.x = x + (int64_t)i)) * size;
            if (all->mends && (int64_t)sk_load_bits(place, size) <= all->metric.limit) continue;
            s.nearby = pixels_within(s.x - HALF_WORD, s.width);
            s.best = SK_NO_COST_OF(all->metric.wide);
            FOR_OUTWARD(
                &s, stretch.z, box->depth, weights[SK_Z], 0,
                search_plane(&s, targets + at * plane_pixels, stretch.y, box->height, cost));
            sk_store_bits(place, size, s.best);
        }
    if (s.credit < 0) all->has_failed = true;
    all->credit += s.credit - credit;
}
