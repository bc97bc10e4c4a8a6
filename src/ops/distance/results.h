// Turns a pixel's cost into what the caller asked for.
#pragma once

#include "core/reals.h"
#include "ops/distance/field.h"

typedef struct {
    int64_t image;
    int32_t at[SK_X + 1]; // indexed by SK_Z, SK_Y and SK_X
} sk_pixel;

SK_INLINE uint64_t sk_row_of(const sk_field *field, const sk_pixel *p) {
    return (p->image * field->batch.depth + p->at[SK_Z]) * field->batch.height + p->at[SK_Y];
}

SK_INLINE uint64_t sk_bit_of(const sk_field *field, const sk_pixel *p) {
    return sk_row_of(field, p) * field->pitch + p->at[SK_X];
}

SK_INLINE char *sk_pixel_address(const sk_view *view, const sk_pixel *p) {
    return sk_row_address(view, p->image, p->at[SK_Z], p->at[SK_Y]) +
           p->at[SK_X] * view->strides[SK_X];
}

SK_INLINE uint64_t sk_input_of(const sk_field *field, const sk_pixel *p) {
    return sk_load_bits(sk_pixel_address(&field->batch.input, p),
                        field->asked.labelling.input_size);
}

// Below this a cost is exact as a float, so the root needs no doubles to be rounded rightly.
enum { SK_EXACT_FLOATS = 1 << 24 };

SK_INLINE float sk_small_root(uint32_t cost, float root_unit) {
#ifdef SK_KERNEL_CODE
    return root_of_whole((float)cost) * root_unit;
#else
    return sqrtf((float)(int32_t)cost) * root_unit;
#endif
}

SK_INLINE double sk_long_root(const sk_metric *metric, sk_cost cost) {
    return cost >= SK_NO_COST ? INFINITY : cost ? sqrt((double)cost) * metric->root_unit : 0;
}

SK_INLINE float sk_root(const sk_metric *metric, sk_cost cost) {
    return cost < SK_EXACT_FLOATS ? sk_small_root((uint32_t)cost, metric->float_root_unit)
                                  : (float)sk_long_root(metric, cost);
}

// ---- The nearest pixel ----

SK_INLINE char *sk_plane_row_address(const sk_field *field, const sk_pixel *p) {
    return field->plane_rows +
           (sk_row_of(field, p) * field->batch.width + p->at[SK_X]) * field->plane_row_size;
}

// The stored rows count from a sweep's first.
SK_INLINE int32_t sk_first_plane_row(const sk_field *field) {
    return sk_wraps(&field->batch, SK_Y) ? -(int32_t)(field->batch.height / 2) : 0;
}

SK_INLINE void sk_put_plane_row(const sk_field *field, const sk_pixel *p, int32_t row) {
    sk_store_bits(sk_plane_row_address(field, p), field->plane_row_size,
                  (uint32_t)(row - sk_first_plane_row(field)));
}

// Moves to the row that a sweep found. Returns whether that pixel lies across an edge, and so is
// itself the nearest.
SK_INLINE bool sk_move_to(const sk_field *field, sk_pixel *p, int axis, int32_t found) {
    const int32_t own = p->at[axis], length = (int32_t)sk_axis_length(&field->batch, axis);
    p->at[axis] = sk_unwrap(found + (found < own), length);
    const bool across =
        found != own && field->edges[axis] && sk_has_bit(field->edges[axis], sk_bit_of(field, p));
    p->at[axis] = sk_unwrap(found, length);
    return across;
}

// `found` is the last sweep's row. The pixel must have a cost.
SK_INLINE sk_pixel sk_find_nearest(const sk_field *field, sk_pixel p, int32_t found) {
    if (field->batch.depth > 1) {
        if (sk_move_to(field, &p, SK_Z, found)) return p;
        found = sk_first_plane_row(field) +
                (int32_t)sk_load_bits(sk_plane_row_address(field, &p), field->plane_row_size);
    }
    if (sk_move_to(field, &p, SK_Y, found)) return p;
    const uint64_t bit = sk_bit_of(field, &p);
    const int32_t x = p.at[SK_X];
    const sk_row_word word = sk_word_at(field, bit, x);
    const int32_t before = sk_stop_before(word, bit % 32, x),
                  after = sk_stop_after(word, bit % 32, x);
    p.at[SK_X] = sk_unwrap(x - before <= after - x ? before : after, (int32_t)field->batch.width);
    return p;
}

// ---- Each kind of result ----

SK_INLINE sk_cost sk_border_cost(const sk_field *field, const sk_pixel *p, int axis) {
    if (!(field->metric.borders >> axis & 1)) return SK_NO_COST;
    const sk_cost steps =
        (sk_cost)SK_MIN(p->at[axis] + 1, sk_axis_length(&field->batch, axis) - p->at[axis]);
    return (sk_cost)field->metric.weights[axis] * steps * steps;
}

SK_INLINE sk_cost sk_cost_to_outside(const sk_field *field, const sk_pixel *p) {
    if (!field->metric.borders) return SK_NO_COST;
    const sk_cost z = sk_border_cost(field, p, SK_Z), y = sk_border_cost(field, p, SK_Y),
                  x = sk_border_cost(field, p, SK_X);
    return SK_MIN(SK_MIN(z, y), x);
}

SK_INLINE uint64_t sk_distance_bits(const sk_metric *metric, uint64_t greatest, sk_number_form form,
                                    sk_cost cost, bool negative) {
    const double square = cost >= SK_NO_COST ? INFINITY : (double)cost * metric->unit;
    switch (form) {
    case SK_WHOLE_SQUARE: {
        const uint64_t whole =
            cost >= SK_NO_COST ? greatest : cost * (uint64_t)(metric->unit + 0.5);
        return negative ? 0 - whole : whole;
    }
    case SK_DOUBLE_SQUARE: return sk_bits_of_double(square) | (uint64_t)negative << 63;
    case SK_DOUBLE_ROOT:
        return sk_bits_of_double(sk_long_root(metric, cost)) | (uint64_t)negative << 63;
    case SK_FLOAT_SQUARE: return sk_bits_of_float((float)square) | (uint32_t)negative << 31;
    default: return sk_bits_of_float(sk_root(metric, cost)) | (uint32_t)negative << 31;
    }
}

// Whether growing or shrinking gives a pixel of this cost another value.
SK_INLINE bool sk_changes(const sk_metric *metric, sk_cost cost) {
    return (cost > 0) & (cost <= (sk_cost)metric->limit);
}
