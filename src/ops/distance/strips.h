// Sweeping on the CPU, which takes a strip of neighbouring columns at a time.
#pragma once

#include "core/cpu.h"
#include "ops/distance/results.h"

#include <stdatomic.h>

enum { SK_STRIP = 64 }; // columns; a multiple of 32

// Marks the blocks that are left to sweep: so many rows of a strip, through all planes.
enum { SK_FAR_ROWS = 32 };

SK_INLINE atomic_bool *sk_far_mark(atomic_bool *far, const sk_field *field, const sk_pixel *p) {
    return far +
           (uint32_t)p->at[SK_X] / SK_STRIP *
               SK_CEIL_DIV((uint64_t)field->batch.height, SK_FAR_ROWS) +
           (uint32_t)p->at[SK_Y] / SK_FAR_ROWS;
}

// Whether any is marked among so many rows from a pixel's on.
SK_INLINE bool sk_any_far(atomic_bool *far, const sk_field *field, sk_pixel p, int64_t rows) {
    for (const int64_t end = SK_MIN(p.at[SK_Y] + rows, field->batch.height); p.at[SK_Y] < end;
         p.at[SK_Y] += SK_FAR_ROWS)
        if (atomic_load_explicit(sk_far_mark(far, field, &p), memory_order_relaxed)) return true;
    return false;
}

// For each pixel of a strip's row, the coordinates of the nearest one.
typedef struct {
    int32_t at[SK_X + 1][SK_STRIP];
} sk_nearest;

typedef struct {
    // Sweeps the strip whose first pixel is `corner`. For SK_Y, `buffer` has room for a cost for
    // each of its pixels, and SK_SPARE_BYTES. It stops early if the call is interrupted.
    void (*sweep)(const sk_field *field, const sk_sweep *sweep, sk_pixel corner, atomic_bool *far,
                  void *buffer);
    // Puts the results of a strip's row, from a whole strip's width of costs.
    void (*put)(const sk_field *field, sk_putting puts, const sk_pixel *first, const void *costs,
                const sk_nearest *nearest);
} sk_strip_steps;

SK_DECLARE_VARIANT(const sk_strip_steps, sk_strips, 32);
SK_DECLARE_VARIANT(const sk_strip_steps, sk_strips, 64);

SK_INLINE int sk_strip_width(const sk_field *field, const sk_pixel *p) {
    return (int)SK_MIN(field->batch.width - p->at[SK_X], SK_STRIP);
}
