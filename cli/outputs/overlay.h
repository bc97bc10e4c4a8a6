// A picture of the objects' borders over an image.
#pragma once

#include "outputs/planes.h"

// What lies under the borders.
typedef struct {
    const skerry_array *image; // of the labels' shape, and perhaps with a last axis of channels
    bool has_packed_colours;
    bool is_mask; // or a map of classes, whose greys say little
} backdrop;

// `overlay` must be zeroed.
bool draw_overlay(const drawing *self, backdrop under, picture *overlay);
