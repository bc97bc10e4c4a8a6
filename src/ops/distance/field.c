// Lays a field out, and plans its sweeps.
#include "ops/distance/field.h"

#include "ops/distance/metric.h"

#include <math.h>

static bool finds_nearest(const sk_distancing *asked) {
    return asked->index_size || asked->result == SK_GROWN ||
           (asked->result == SK_SHRUNK && !asked->has_background);
}

sk_field sk_lay_out_field(const sk_distancing *asked, const sk_image_batch *batch,
                          sk_carver *space) {
    sk_field field = {*batch, *asked, sk_metric_of(asked, batch), SK_ROUND_UP(batch->width, 32),
                      asked->is_signed || asked->labelling.by_value};
    while (!sk_wraps(batch, SK_X) && field.pitch <= 32 && field.pitch > 1 &&
           (int64_t)field.pitch / 2 >= batch->width)
        field.pitch /= 2;
    const uint64_t words = SK_CEIL_DIV(sk_row_count(batch) * field.pitch, 32),
                   pixels = batch->count * sk_image_pixels(batch);
    field.words = sk_carve(space, words * sizeof *field.words);
    for (int axis = SK_Z; field.has_edges && axis < SK_X; axis++)
        if (sk_axis_length(batch, axis) > 1)
            field.edges[axis] = sk_carve(space, words * sizeof(uint32_t));
    if (batch->depth == 1) return field;
    field.plane_costs = sk_carve(space, pixels * sk_cost_size(&field.metric) + SK_SPARE_BYTES);
    if (!finds_nearest(asked)) return field;
    field.plane_row_size = batch->height << sk_wraps(batch, SK_Y) > 1 << 16 ? 4 : 2;
    field.plane_rows = sk_carve(space, pixels * field.plane_row_size);
    return field;
}

static sk_putting last_putting(const sk_field *field) {
    const sk_distancing *asked = &field->asked;
    const sk_view *output = &field->batch.output;
    uintptr_t addresses = (uintptr_t)output->data;
    for (int axis = SK_IMAGE; axis <= SK_X; axis++) addresses |= output->strides[axis];
    const bool plain = asked->result == SK_DISTANCES && asked->form == SK_FLOAT_ROOT &&
                       !(addresses % sizeof(float)) && !asked->index_size && !asked->is_signed &&
                       !field->metric.borders;
    return asked->result == SK_COSTS ? SK_PUTS_COSTS : plain ? SK_PUTS_ROOTS : SK_PUTS_ANY;
}

sk_sweep sk_sweep_along(const sk_field *field, int axis) {
    const int32_t length = (int32_t)sk_axis_length(&field->batch, axis),
                  beyond = sk_wraps(&field->batch, axis) ? length / 2 : 0;
    const int64_t weight = field->metric.weights[axis];
    const bool is_last = axis == SK_Z || field->batch.depth == 1;
    const double reach = weight ? sqrt((double)field->metric.limit / (double)weight) + 1e-6 : 0;
    return (sk_sweep){axis,
                      length,
                      -beyond,
                      length - 1 + beyond,
                      (int32_t)fmin(reach, length),
                      weight,
                      is_last,
                      finds_nearest(&field->asked),
                      is_last ? last_putting(field) : SK_PUTS_COSTS};
}
