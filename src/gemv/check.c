// The shapes, types and memory of products.
#include "gemv/check.h"

#include "core/array.h"
#include "core/basics.h"
#include "core/memory.h"
#include "core/status.h"
#include "schedule/schedule.h"

#include <inttypes.h>
#include <stdlib.h>

static skerry_status check_product(const skerry_array *matrix, const skerry_array *vector,
                                   const skerry_array *result) {
    SK_TRY(sk_check_reals(matrix, "the matrix"));
    SK_TRY(sk_check_reals(vector, "the vector"));
    SK_TRY(sk_check_reals(result, "the result"));
    if (vector->type != matrix->type || result->type != matrix->type)
        return sk_fail(SKERRY_ERROR_TYPE,
                       "the matrix is %s, so the vector and the result must be too",
                       skerry_type_name(matrix->type));
    if (matrix->ndim != 2 || vector->ndim != 1 || result->ndim != 1)
        SK_REFUSE("the matrix, the vector and the result have %d, %d and %d axes, not 2, 1 and 1",
                  matrix->ndim, vector->ndim, result->ndim);
    if (*vector->shape != matrix->shape[1] || *result->shape != matrix->shape[0])
        SK_REFUSE("the matrix is %" PRId64 " x %" PRId64 ", but the vector has %" PRId64
                  " elements and the result %" PRId64,
                  matrix->shape[0], matrix->shape[1], *vector->shape, *result->shape);
    if (result->strides && *result->shape > 1 &&
        (size_t)llabs(*result->strides) < skerry_type_size(result->type))
        SK_REFUSE("the stride of the result makes its elements overlap");
    return SKERRY_OK;
}

typedef struct {
    sk_span span;
    uintptr_t reach; // the furthest end of this span and the earlier ones
    const skerry_array *array;
} extent;

static int compare_extents(const void *left, const void *right) {
    const uintptr_t a = ((const extent *)left)->span.begin, b = ((const extent *)right)->span.begin;
    return (a > b) - (a < b);
}

// Columns of one table interleave without sharing an element.
static bool interleave(const extent *a, const extent *b) {
    if (a->array->ndim != 1 || !a->array->strides || !b->array->strides) return false;
    const uintptr_t stride = llabs(*a->array->strides);
    if (!stride || stride != (uintptr_t)llabs(*b->array->strides)) return false;
    const uintptr_t gap = (b->span.begin % stride + stride - a->span.begin % stride) % stride;
    return gap >= skerry_type_size(a->array->type) &&
           stride - gap >= skerry_type_size(b->array->type);
}

// `sorted` holds results.
static bool overlaps(const extent *sorted, size_t count, const skerry_array *array,
                     bool is_result) {
    const extent own = {sk_array_span(array), 0, array};
    if (!count || own.span.begin == own.span.end) return false;
    size_t last;
    SK_LAST_WHERE(last, count, sorted[last].span.begin < own.span.end);
    for (size_t i = last + 1; i-- && sorted[i].reach > own.span.begin;) {
        const extent *other = &sorted[i];
        if (!(is_result && other->array == array) && other->span.begin < own.span.end &&
            other->span.end > own.span.begin && !interleave(&own, other))
            return true;
    }
    return false;
}

skerry_status sk_check_products(const skerry_array *matrices, const skerry_array *vectors,
                                const skerry_array *results, size_t count) {
    if (count && (!matrices || !vectors || !results))
        SK_REFUSE("matrices, vectors or results is a null pointer");
    for (size_t i = 0; i < count; i++) {
        const skerry_status status = check_product(&matrices[i], &vectors[i], &results[i]);
        if (status) return sk_fail(status, "product %zu: %s", i, skerry_error_message());
    }
    extent only, *sorted = count == 1 ? &only : sk_allocate(count, sizeof *sorted);
    if (!sorted) return SKERRY_ERROR_MEMORY;
    size_t written = 0, clash = 0;
    bool in_order = true;
    for (size_t i = 0; i < count; i++) {
        if (!*results[i].shape) continue;
        sorted[written] = (extent){sk_array_span(&results[i]), 0, &results[i]};
        in_order &= !written || sorted[written - 1].span.begin <= sorted[written].span.begin;
        written++;
    }
    if (!in_order) qsort(sorted, written, sizeof *sorted, compare_extents);
    for (size_t i = 0; i < written; i++)
        sorted[i].reach = SK_MAX(sorted[i].span.end, i ? sorted[i - 1].reach : 0);
    while (clash < count && !overlaps(sorted, written, &matrices[clash], false) &&
           !overlaps(sorted, written, &vectors[clash], false) &&
           !overlaps(sorted, written, &results[clash], true))
        clash++;
    if (sorted != &only) free(sorted);
    if (clash == count) return SKERRY_OK;
    SK_REFUSE("a result overlaps an array of product %zu", clash);
}
