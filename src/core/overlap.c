// Sorts arrays into clusters whose spans overlap. Each cluster is then folded, by taking addresses
// modulo its largest stride, which may part it again. Bytes that are shared stay shared in a fold.
//
//     A A B B      folded by the row's stride      A A B B
//     A A B B
#include "core/overlap.h"

#include "core/array.h"
#include "core/basics.h"
#include "core/memory.h"

#include <stdlib.h>

// An array without the axes that have been folded away.
typedef struct {
    const skerry_array *array;
    int64_t begin, end;
    uint32_t axes; // a bit for each that is left
} footprint;

static int compare_footprints(const void *left, const void *right) {
    const footprint *a = left, *b = right;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

// 0 if no axis is left.
static int64_t largest_stride(const footprint *own) {
    int64_t strides[SKERRY_MAX_AXES], largest = 0;
    sk_get_strides(own->array, strides);
    for (int axis = 0; axis < own->array->ndim; axis++)
        if (own->axes >> axis & 1 && own->array->shape[axis] > 1)
            largest = SK_MAX(largest, llabs(strides[axis]));
    return largest;
}

static void fold(footprint *own, int64_t origin, int64_t period) {
    int64_t strides[SKERRY_MAX_AXES], length = own->end - own->begin;
    sk_get_strides(own->array, strides);
    for (int axis = 0; axis < own->array->ndim; axis++) {
        if (!(own->axes >> axis & 1) || strides[axis] % period) continue;
        own->axes &= ~(1u << axis);
        length -= llabs(strides[axis]) * (own->array->shape[axis] - 1);
    }
    own->begin = (own->begin - origin) % period;
    own->end = own->begin + length;
}

// Folded footprints lie on a circle. This cuts it where none lies, and fails if there is no such
// place.
static bool unroll(footprint *all, size_t count, int64_t period) {
    qsort(all, count, sizeof *all, compare_footprints);
    int64_t reach = 0;
    for (size_t i = 0; i < count; i++) reach = SK_MAX(reach, all[i].end - period);
    for (size_t i = 0; i < count; i++) {
        if (all[i].begin >= reach) return true;
        reach = SK_MAX(reach, all[i].end);
        all[i].begin += period;
        all[i].end += period;
    }
    return false;
}

static bool are_apart(footprint *all, size_t count);

// The period is that of the arrays that repeat over the cluster. The others lie in one turn of it.
static bool fold_apart(footprint *cluster, size_t count) {
    int64_t largest = 0, period = 0;
    for (size_t i = 0; i < count; i++) largest = SK_MAX(largest, largest_stride(&cluster[i]));
    for (size_t i = 0; i < count; i++)
        if (cluster[i].end - cluster[i].begin > largest)
            period = common_divisor(period, largest_stride(&cluster[i]));
    if (!period) return false;
    const int64_t origin = cluster->begin;
    for (size_t i = 0; i < count; i++) fold(&cluster[i], origin, period);
    return unroll(cluster, count, period) && are_apart(cluster, count);
}

static bool are_apart(footprint *all, size_t count) {
    qsort(all, count, sizeof *all, compare_footprints);
    for (size_t first = 0, next; first < count; first = next) {
        int64_t reach = all[first].end;
        for (next = first + 1; next < count && all[next].begin < reach; next++)
            reach = SK_MAX(reach, all[next].end);
        if (next - first > 1 && !fold_apart(all + first, next - first)) return false;
    }
    return true;
}

skerry_status sk_may_share_elements(const skerry_array *arrays, size_t count, bool *shared) {
    *shared = false;
    if (count < 2) return SKERRY_OK;
    footprint *all = sk_allocate(count, sizeof *all);
    if (!all) return SKERRY_ERROR_MEMORY;
    size_t filled = 0;
    for (const skerry_array *array = arrays; array < arrays + count; array++) {
        const sk_span span = sk_array_span(array);
        if (span.begin < span.end)
            all[filled++] = (footprint){array, (int64_t)span.begin, (int64_t)span.end, ~0u};
    }
    *shared = !are_apart(all, filled);
    free(all);
    return SKERRY_OK;
}
