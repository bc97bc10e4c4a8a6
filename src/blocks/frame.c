// What all blocks of an image agree on, from a checked request.
#include "blocks/block.h"

sk_frame sk_make_frame(const sk_request *request, int ndim, const int64_t *shape) {
    const sk_components *wanted = request->parameters;
    const sk_labelling *labelling = &wanted->labelling;
    sk_frame frame = {.shape = {1, 1, 1},
                      .labelling = *labelling,
                      .measuring = wanted->measuring,
                      .type = request->types[SK_INPUT],
                      .ndim = ndim,
                      .wrap = sk_periodic_axes(request->operands.wrap, ndim) << (3 - ndim),
                      .measured = wanted->measures};
    for (int axis = 0; axis < ndim; axis++) frame.shape[3 - ndim + axis] = shape[axis];
    const uint64_t choices[] = {frame.type,
                                frame.ndim,
                                frame.wrap,
                                frame.measured,
                                labelling->rule.low,
                                labelling->rule.span,
                                labelling->rule.inside,
                                labelling->choice.min_size,
                                wanted->measuring.least_row,
                                labelling->choice.largest,
                                SK_MIN(labelling->connectivity, (uint32_t)ndim),
                                labelling->by_value,
                                wanted->measuring.listed,
                                request->operands.lists[SK_INTENSITY] ? request->types[SK_INTENSITY]
                                                                      : 0};
    frame.signature =
        sk_hash_words(sk_hash_words(0, choices, sizeof choices), frame.shape, sizeof frame.shape);
    return frame;
}
