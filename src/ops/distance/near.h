// Settles thin objects on the CPU, tile by tile, in the order of memory. Each pixel searches
// outward, and stops once the way alone costs more than its best.
#pragma once

#include "ops/distance/strips.h"

enum { SK_TILE_WIDTH = 1024, SK_TILE_LENGTH = 128, SK_NEAR_STEPS = 48 };
enum { SK_NEAR_GROUP = 3 }; // steps between a search's checks

typedef struct {
    const sk_field *field;
    const sk_strip_steps *steps;
    sk_putting puts;
    bool finds, has_long_lanes; // whether the nearest pixel is wanted; lanes of 32 bits, or 16
    int32_t reach[SK_X + 1];    // in steps, which are whole groups
    int32_t sure;               // a result of this cost or more is not exact
    atomic_bool *far;           // marks those with such a result; NULL if none matters
} sk_near_search;

// The greatest cost of a search. The way to the nearest pixel shares its lane.
SK_INLINE int32_t sk_most_near_cost(const sk_near_search *search) {
    if (search->finds) return search->field->batch.depth > 1 ? 0x1ff : 0x3fff;
    return search->has_long_lanes ? 0x1fffffff : 0x3fff;
}

// Bytes for a tile's rows, and for the halo that it has through the planes.
SK_INLINE size_t sk_tile_bytes(const sk_near_search *search) {
    const sk_image_batch *batch = &search->field->batch;
    const int64_t rows = SK_MIN(SK_MAX(batch->height, batch->depth), SK_TILE_LENGTH) +
                         (batch->depth > 1) * 2 * SK_NEAR_STEPS;
    return rows * (SK_MIN(SK_ROUND_UP(batch->width, SK_STRIP), SK_TILE_WIDTH + 2 * SK_STRIP) + 32) *
           (search->has_long_lanes ? 4 : 2);
}

// For the tile whose first pixel is `corner`, and which is long along SK_Y, or then along SK_Z.
typedef void sk_tile_search(const sk_near_search *search, int axis, sk_pixel corner, void *buffer);

SK_DECLARE_VARIANT(sk_tile_search, sk_search_tile, 16);
SK_DECLARE_VARIANT(sk_tile_search, sk_search_tile, 32);
