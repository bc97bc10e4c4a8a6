// Parts of arrays.
#include "core/cut.h"

#include "core/array.h"
#include "core/basics.h"

sk_cut sk_plan_cut(const skerry_array *array, int first_axis, int end_axis, int64_t elements) {
    if (first_axis >= end_axis) return (sk_cut){0, array->shape[0], 1};
    int64_t outer = 1, inner = sk_element_count(array);
    for (int axis = 0;; outer *= array->shape[axis++]) {
        const int64_t length = array->shape[axis];
        inner /= length;
        if (axis < first_axis || (inner > elements && axis + 1 < end_axis)) continue;
        const int64_t step = SK_MIN(SK_MAX(elements / inner, 1), length);
        return (sk_cut){axis, step, outer * SK_CEIL_DIV(length, step)};
    }
}

skerry_array sk_cut_part(const skerry_array *array, sk_cut cut, int64_t part, int64_t *numbers) {
    int64_t strides[SKERRY_MAX_AXES];
    sk_get_strides(array, strides);
    const int64_t length = array->shape[cut.axis], along = SK_CEIL_DIV(length, cut.step);
    const int64_t first = part % along * cut.step;
    int64_t offset = first * strides[cut.axis], rest = part / along;
    for (int axis = cut.axis - 1; axis >= 0; rest /= array->shape[axis--])
        offset += rest % array->shape[axis] * strides[axis];

    const int ndim = array->ndim - cut.axis;
    for (int axis = 0; axis < ndim; axis++) {
        numbers[axis] = axis ? array->shape[cut.axis + axis] : SK_MIN(cut.step, length - first);
        numbers[ndim + axis] = strides[cut.axis + axis];
    }
    return (skerry_array){
        (char *)array->data + offset, array->type, ndim, numbers, numbers + ndim, array->location};
}
