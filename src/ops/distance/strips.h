// Sweeping on the CPU, which takes a strip of neighbouring columns at a time.
#pragma once

#include "core/cpu.h"
#include "ops/distance/results.h"

enum { SK_STRIP = 64 }; // columns; a multiple of 32

// For each pixel of a strip's row, the coordinates of the nearest one.
typedef struct {
    int32_t at[SK_X + 1][SK_STRIP];
} sk_nearest;

typedef struct {
    // Sweeps the strip whose first pixel is `corner`. For SK_Y, `buffer` has room for a cost for
    // each of its pixels, and SK_SPARE_BYTES. It stops early if the call is interrupted.
    void (*sweep)(const sk_field *field, const sk_sweep *sweep, sk_pixel corner, void *buffer);
    // Puts the results of a strip's row, from a whole strip's width of costs.
    void (*put)(const sk_field *field, sk_putting puts, const sk_pixel *first, const void *costs,
                const sk_nearest *nearest);
} sk_strip_steps;

SK_DECLARE_VARIANT(const sk_strip_steps, sk_strips, 32);
SK_DECLARE_VARIANT(const sk_strip_steps, sk_strips, 64);

SK_INLINE int sk_strip_width(const sk_field *field, const sk_pixel *p) {
    return (int)SK_MIN(field->batch.width - p->at[SK_X], SK_STRIP);
}
