// Putting an array's axes in the order of memory, which a sum is free to choose.
#include "sum/tidy.h"

#include "core/array.h"

#include <stdlib.h>

static void swap_axes(sk_tidy_view *view, int a, int b) {
    const int64_t length = view->shape[a], stride = view->strides[a];
    view->shape[a] = view->shape[b];
    view->strides[a] = view->strides[b];
    view->shape[b] = length;
    view->strides[b] = stride;
}

void sk_tidy(sk_tidy_view *view, const skerry_array *array) {
    int64_t *shape = view->shape, *strides = view->strides;
    sk_get_strides(array, strides);
    int axes = 0, merged = 1;
    for (int axis = 0; axis < array->ndim; axis++) {
        if (array->shape[axis] == 1) continue;
        shape[axes] = array->shape[axis];
        strides[axes] = llabs(strides[axis]);
        for (int at = axes++; at && strides[at - 1] < strides[at]; at--)
            swap_axes(view, at - 1, at);
    }
    if (!axes) {
        shape[0] = 1;
        strides[0] = 0;
    }
    for (int axis = 1; axis < axes; axis++) {
        const bool joins = strides[merged - 1] == strides[axis] * shape[axis];
        merged -= joins;
        shape[merged] = joins ? shape[merged] * shape[axis] : shape[axis];
        strides[merged++] = strides[axis];
    }
    // A kernel takes two axes at a time, so the longest of the outer ones should be among them.
    for (int axis = 0; array->location != SKERRY_HOST && axis < merged - 2; axis++)
        if (shape[axis] > shape[merged - 2]) swap_axes(view, axis, merged - 2);
    view->array = (skerry_array){
        (void *)sk_array_span(array).begin, array->type, merged, shape, strides, array->location};
}
