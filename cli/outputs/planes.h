// The layout of a picture of labels: a 2D image as it is, and a volume as its three middle planes
// side by side.
#pragma once

#include "formats/picture.h"

// One axis of the labels, as it is drawn.
typedef struct {
    int64_t length, step; // in elements
    int64_t drawn;        // pixels
    bool upwards;
} axis_view;

typedef struct {
    axis_view down, right;
    int64_t first; // element
    uint8_t *rgb;
    int64_t row_bytes;
} plane_view;

// The elements that lie before a drawn pixel along that axis.
static inline int64_t offset_of(const axis_view *axis, int64_t pixel) {
    if (axis->upwards) pixel = axis->drawn - 1 - pixel;
    if (axis->drawn == axis->length) return pixel * axis->step;
    const double index = ((double)pixel + 0.5) * (double)axis->length / (double)axis->drawn;
    return (int64_t)index * axis->step;
}

// What is drawn. With `enlarges`, a small image gets several pixels for each of its own.
typedef struct {
    const skerry_array *labels;
    geometry shape;
    bool enlarges;
} drawing;

// Gives the zeroed `result` its pixels, and counts the planes that are left to draw. 0 is a
// failure.
int lay_out_planes(const drawing *self, picture *result, plane_view planes[3]);

// The memory that it takes.
double drawing_bytes(const drawing *self);
