// Cutting an array into parts along its leading axes.
#pragma once

#include "skerry.h"

// A part has one index of each axis before `axis`, up to `step` indices of `axis`, and all of the
// later axes. Parts are numbered in C order.
typedef struct {
    int axis;
    int64_t step, parts;
} sk_cut;

// Cuts at an axis from `first_axis` to just before `end_axis`, into parts of at most `elements` if
// that can be done. With no such axis the one part is the whole. The array is not empty.
sk_cut sk_plan_cut(const skerry_array *array, int first_axis, int end_axis, int64_t elements);

// A view of one part of any array of that shape. `numbers` has room for twice the array's axes,
// and receives the shape and the strides.
skerry_array sk_cut_part(const skerry_array *array, sk_cut cut, int64_t part, int64_t *numbers);
