// Puts a pixel's result of any kind, on a GPU.
#pragma once

#include "ops/distance/results.h"

SK_INLINE void put_index(const sk_field *field, char *first, int axis, const sk_pixel *nearest,
                         bool exists) {
    const int along = field->batch.axes[axis];
    const int32_t at = along == SK_X   ? nearest->at[SK_X]
                       : along == SK_Y ? nearest->at[SK_Y]
                                       : nearest->at[SK_Z];
    if (along)
        sk_store_bits(first + axis * field->batch.axis_stride, field->asked.index_size,
                      (uint64_t)(exists ? at : (int64_t)-1));
}

SK_INLINE void put_distance(const sk_field *field, const sk_pixel *p, sk_cost cost, int32_t found) {
    const sk_distancing *asked = &field->asked;
    const bool negative =
        asked->is_signed && !sk_is_foreground(&asked->labelling.rule, sk_input_of(field, p),
                                              asked->labelling.input_size);
    const sk_cost outside = negative ? SK_NO_COST : sk_cost_to_outside(field, p);
    sk_store_bits(sk_pixel_address(&field->batch.output, p), asked->output_size,
                  sk_distance_bits(&field->metric, asked->greatest, asked->form,
                                   SK_MIN(cost, outside), negative));
    if (!asked->index_size) return;
    const bool exists = cost < SK_NO_COST && cost <= outside;
    const sk_pixel nearest = exists && cost ? sk_find_nearest(field, *p, found) : *p;
    char *first = sk_pixel_address(&field->batch.views[SK_NEAREST], p);
    for (int axis = 0; axis < 3; axis++) put_index(field, first, axis, &nearest, exists);
}

SK_INLINE void put_value(const sk_field *field, const sk_pixel *p, sk_cost cost, int32_t found) {
    const sk_cost outside = sk_cost_to_outside(field, p);
    const bool changes = sk_changes(&field->metric, SK_MIN(cost, outside)),
               clears = changes && field->asked.has_background;
    const sk_pixel from = changes && !clears ? sk_find_nearest(field, *p, found) : *p;
    sk_store_bits(sk_pixel_address(&field->batch.output, p), field->asked.output_size,
                  clears ? field->asked.background : sk_input_of(field, &from));
}

// `found` is the last sweep's row.
SK_INLINE void put_result(const sk_field *field, const sk_pixel *p, sk_cost cost, int32_t found) {
    if (field->asked.result == SK_DISTANCES)
        put_distance(field, p, cost, found);
    else
        put_value(field, p, cost, found);
}
