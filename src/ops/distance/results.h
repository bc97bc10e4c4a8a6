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

SK_INLINE uint64_t sk_distance_bits(const sk_field *field, sk_cost cost, bool negative) {
    const sk_distancing *asked = &field->asked;
    const sk_metric *metric = &field->metric;
    if (asked->greatest) {
        const uint64_t square =
            cost >= SK_NO_COST ? asked->greatest : cost * (uint64_t)(metric->unit + 0.5);
        return negative ? 0 - square : square;
    }
    const double square = cost >= SK_NO_COST ? INFINITY : (double)cost * metric->unit;
    const uint64_t bits =
        asked->type == SKERRY_FLOAT64
            ? sk_bits_of_double(asked->squared ? square : sk_long_root(metric, cost))
            : sk_bits_of_float(asked->squared ? (float)square : sk_root(metric, cost));
    return bits | (uint64_t)negative << (8 * asked->output_size - 1);
}

SK_INLINE void sk_put_index(const sk_field *field, char *first, int axis, const sk_pixel *nearest,
                            bool exists) {
    const int along = field->batch.axes[axis];
    const int32_t at = along == SK_X   ? nearest->at[SK_X]
                       : along == SK_Y ? nearest->at[SK_Y]
                                       : nearest->at[SK_Z];
    if (along)
        sk_store_bits(first + axis * field->batch.axis_stride, field->asked.index_size,
                      (uint64_t)(exists ? at : (int64_t)-1));
}

SK_INLINE void sk_put_distance(const sk_field *field, const sk_pixel *p, sk_cost cost,
                               int32_t found) {
    const sk_distancing *asked = &field->asked;
    const bool negative =
        asked->is_signed && !sk_is_foreground(&asked->labelling.rule, sk_input_of(field, p),
                                              asked->labelling.input_size);
    const sk_cost outside = negative ? SK_NO_COST : sk_cost_to_outside(field, p);
    sk_store_bits(sk_pixel_address(&field->batch.output, p), asked->output_size,
                  sk_distance_bits(field, SK_MIN(cost, outside), negative));
    if (!asked->index_size) return;
    const bool exists = cost < SK_NO_COST && cost <= outside;
    const sk_pixel nearest = exists && cost ? sk_find_nearest(field, *p, found) : *p;
    char *first = sk_pixel_address(&field->batch.views[SK_NEAREST], p);
    for (int axis = 0; axis < 3; axis++) sk_put_index(field, first, axis, &nearest, exists);
}

// Whether growing or shrinking gives a pixel of this cost another value.
SK_INLINE bool sk_changes(const sk_field *field, const sk_pixel *p, sk_cost cost) {
    return cost &&
           (cost <= field->metric.limit || sk_cost_to_outside(field, p) <= field->metric.limit);
}

SK_INLINE uint64_t sk_changed_value(const sk_field *field, const sk_pixel *p, int32_t found) {
    if (field->asked.has_background) return field->asked.background;
    const sk_pixel nearest = sk_find_nearest(field, *p, found);
    return sk_input_of(field, &nearest);
}

// For SK_PUTS_ANY.
SK_INLINE void sk_put_result(const sk_field *field, const sk_pixel *p, sk_cost cost,
                             int32_t found) {
    if (field->asked.result == SK_DISTANCES)
        sk_put_distance(field, p, cost, found);
    else
        sk_store_bits(sk_pixel_address(&field->batch.output, p), field->asked.output_size,
                      sk_changes(field, p, cost) ? sk_changed_value(field, p, found)
                                                 : sk_input_of(field, p));
}
