// Element types and array views.
#include "core/array.h"

#include "core/basics.h"
#include "core/copy.h"
#include "core/status.h"

#include <inttypes.h>
#include <stdlib.h>

// No machine addresses more, and sums of a few such sizes cannot overflow.
#define MAX_BYTES ((int64_t)1 << 56)

static const struct {
    const char *name;
    uint8_t size;
    bool is_signed;
} types[] = {
    [SKERRY_BOOL] = {"bool", 1, false},        [SKERRY_UINT8] = {"uint8", 1, false},
    [SKERRY_INT8] = {"int8", 1, true},         [SKERRY_UINT16] = {"uint16", 2, false},
    [SKERRY_INT16] = {"int16", 2, true},       [SKERRY_UINT32] = {"uint32", 4, false},
    [SKERRY_INT32] = {"int32", 4, true},       [SKERRY_UINT64] = {"uint64", 8, false},
    [SKERRY_INT64] = {"int64", 8, true},       [SKERRY_FLOAT16] = {"float16", 2, true},
    [SKERRY_BFLOAT16] = {"bfloat16", 2, true}, [SKERRY_FLOAT32] = {"float32", 4, true},
    [SKERRY_FLOAT64] = {"float64", 8, true},
};

size_t skerry_type_size(skerry_type type) {
    return (size_t)type < SK_COUNT_OF(types) ? types[type].size : 0;
}

const char *skerry_type_name(skerry_type type) {
    return (size_t)type < SK_COUNT_OF(types) ? types[type].name : NULL;
}

bool sk_type_is_float(skerry_type type) { return type >= SKERRY_FLOAT16; }

bool sk_type_is_signed(skerry_type type) { return types[type].is_signed; }

skerry_status sk_check_layout(const skerry_array *array, const char *name) {
    if (!array) SK_REFUSE("%s is a null pointer", name);
    if (!skerry_type_size(array->type))
        return sk_fail(SKERRY_ERROR_TYPE, "%s has the unknown type %d", name, (int)array->type);
    if (array->ndim < 0 || array->ndim > SKERRY_MAX_AXES)
        SK_REFUSE("%s has %d axes; the limit is %d", name, array->ndim, SKERRY_MAX_AXES);
    if (array->ndim && !array->shape) SK_REFUSE("the shape of %s is a null pointer", name);
    if (array->location < 0) SK_REFUSE("%s has the unknown location %d", name, array->location);

    int64_t bytes = types[array->type].size;
    for (int axis = 0; axis < array->ndim; axis++) {
        const int64_t length = array->shape[axis];
        if (length < 0)
            SK_REFUSE("axis %d of %s has the negative length %" PRId64, axis, name, length);
        if (length < 2) continue;
        if (__builtin_mul_overflow(bytes, length, &bytes) || bytes > MAX_BYTES)
            SK_REFUSE("the shape of %s is larger than any memory", name);
        int64_t reach = 0;
        if (array->strides && (__builtin_mul_overflow(array->strides[axis], length - 1, &reach) ||
                               reach > MAX_BYTES || reach < -MAX_BYTES))
            SK_REFUSE("stride %d of %s reaches past any memory", axis, name);
    }
    return SKERRY_OK;
}

skerry_status sk_check_array(const skerry_array *array, const char *name) {
    SK_TRY(sk_check_layout(array, name));
    if (!array->data && sk_element_count(array))
        SK_REFUSE("the data of %s is a null pointer", name);
    return SKERRY_OK;
}

// True when each axis steps over everything that the axes of smaller stride cover.
static bool elements_are_distinct(const skerry_array *array) {
    for (int axis = 0; axis < array->ndim; axis++) {
        if (array->shape[axis] < 2) continue;
        const int64_t step = llabs(array->strides[axis]);
        int64_t covered = types[array->type].size;
        for (int inner = 0; inner < array->ndim; inner++)
            if (inner != axis && array->shape[inner] > 1 && llabs(array->strides[inner]) <= step)
                covered += llabs(array->strides[inner]) * (array->shape[inner] - 1);
        if (step < covered) return false;
    }
    return true;
}

skerry_status sk_check_alike(const skerry_array *array, const char *name,
                             const skerry_array *input) {
    SK_TRY(sk_check_array(array, name));
    bool same_shape = array->ndim == input->ndim;
    for (int axis = 0; same_shape && axis < input->ndim; axis++)
        same_shape = array->shape[axis] == input->shape[axis];
    if (!same_shape) SK_REFUSE("%s does not have the shape of the input", name);
    if (array->location != input->location || array->indirect != input->indirect)
        SK_REFUSE("%s is not on the same device as the input", name);
    return SKERRY_OK;
}

skerry_status sk_check_output(const skerry_array *output, const char *name,
                              const skerry_array *input) {
    SK_TRY(sk_check_alike(output, name, input));
    if (output->strides && sk_element_count(output) && !elements_are_distinct(output))
        SK_REFUSE("the strides of %s make its elements overlap", name);
    return SKERRY_OK;
}

int64_t sk_element_count(const skerry_array *array) {
    int64_t count = 1;
    for (int axis = 0; axis < array->ndim; axis++) count *= array->shape[axis];
    return count;
}

size_t sk_array_bytes(const skerry_array *array) {
    return (size_t)sk_element_count(array) * types[array->type].size;
}

bool sk_is_aligned(const skerry_array *array) {
    uintptr_t bits = (uintptr_t)array->data;
    for (int axis = 0; array->strides && axis < array->ndim; axis++)
        if (array->shape[axis] > 1) bits |= (uintptr_t)array->strides[axis];
    return !(bits & (types[array->type].size - 1u)) || !sk_element_count(array);
}

void sk_get_strides(const skerry_array *array, int64_t strides[SKERRY_MAX_AXES]) {
    int64_t dense = types[array->type].size;
    for (int axis = array->ndim - 1; axis >= 0; axis--) {
        strides[axis] = array->strides ? array->strides[axis] : dense;
        dense *= array->shape[axis];
    }
}

void sk_three_strides(const skerry_array *array, int64_t strides[3]) {
    int64_t own[SKERRY_MAX_AXES];
    sk_get_strides(array, own);
    for (int axis = 0; axis < 3; axis++)
        strides[axis] = axis < 3 - array->ndim ? 0 : own[axis - (3 - array->ndim)];
}

bool sk_is_contiguous(const skerry_array *array) {
    int64_t dense = types[array->type].size;
    for (int axis = array->ndim - 1; array->strides && axis >= 0; axis--) {
        if (array->shape[axis] > 1 && array->strides[axis] != dense) return false;
        dense *= array->shape[axis];
    }
    return true;
}

sk_span sk_array_span(const skerry_array *array) {
    sk_span span = {(uintptr_t)array->data, (uintptr_t)array->data};
    if (!sk_element_count(array)) return span;
    int64_t strides[SKERRY_MAX_AXES];
    sk_get_strides(array, strides);
    span.end += types[array->type].size;
    for (int axis = 0; axis < array->ndim; axis++) {
        const int64_t reach = strides[axis] * (array->shape[axis] - 1);
        *(reach < 0 ? &span.begin : &span.end) += (uintptr_t)reach;
    }
    return span;
}

void sk_copy_array(const skerry_array *to, const skerry_array *from) {
    if (!sk_element_count(from)) return;
    int64_t to_strides[SKERRY_MAX_AXES] = {0}, from_strides[SKERRY_MAX_AXES] = {0};
    sk_get_strides(to, to_strides);
    sk_get_strides(from, from_strides);
    sk_copy_elements(to->data, to_strides, from->data, from_strides, from->shape, from->ndim,
                     types[from->type].size);
}
