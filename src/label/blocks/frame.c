// What all blocks of an image agree on, from a checked request.
#include "core/array.h"
#include "label/blocks/block.h"

sk_frame sk_make_frame(const sk_request *request, int ndim, const int64_t *shape) {
    const sk_settings *settings = &request->settings;
    sk_frame frame = {.shape = {1, 1, 1},
                      .settings = *settings,
                      .type = request->images->type,
                      .ndim = ndim,
                      .wrap = sk_periodic_axes(request->options, ndim) << (3 - ndim),
                      .measured = request->table};
    for (int axis = 0; axis < ndim; axis++) frame.shape[3 - ndim + axis] = shape[axis];
    const uint64_t choices[] = {frame.type,
                                frame.ndim,
                                frame.wrap,
                                frame.measured,
                                settings->rule.low,
                                settings->rule.span,
                                settings->rule.inside,
                                settings->min_size,
                                settings->least_row,
                                settings->largest,
                                SK_MIN(settings->reach, (uint32_t)ndim),
                                settings->by_value,
                                settings->moments,
                                request->intensities ? request->intensities->type : 0};
    frame.signature =
        sk_hash_words(sk_hash_words(0, choices, sizeof choices), frame.shape, sizeof frame.shape);
    return frame;
}

void sk_three_strides(const skerry_array *array, int64_t strides[3]) {
    int64_t own[SKERRY_MAX_AXES];
    sk_get_strides(array, own);
    for (int axis = 0; axis < 3; axis++)
        strides[axis] = axis < 3 - array->ndim ? 0 : own[axis - (3 - array->ndim)];
}
