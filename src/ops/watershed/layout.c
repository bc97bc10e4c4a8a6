// Lays a terrain's scratch out, and describes its neighbours.
#include "ops/watershed/layout.h"

static uint32_t neighbours_of(const sk_image_batch *batch, uint32_t connectivity) {
    uint32_t neighbours = 0;
    for (uint32_t n = batch->depth > 1 ? 0 : 9; n < (batch->depth > 1 ? 27 : 18); n++) {
        const bool z = n / 9 != 1, y = n / 3 % 3 != 1, x = n % 3 != 1;
        if ((uint32_t)(z + y + x) <= connectivity && (!y || batch->height > 1))
            neighbours |= 1u << n;
    }
    return neighbours & SK_ALL_NEIGHBOURS;
}

static bool is_one_block(const sk_image_batch *batch, int operand, int64_t size) {
    const sk_view *view = &batch->views[operand];
    return sk_is_dense(batch, view, size) &&
           (batch->count == 1 || view->strides[SK_IMAGE] == sk_image_pixels(batch) * size);
}

sk_terrain sk_lay_out_terrain(const sk_watershed *asked, const sk_image_batch *batch, bool wide,
                              sk_carver *space, size_t spare_size, void **spare) {
    const sk_flooding *flooding = &asked->flooding;
    const uint64_t pixels = batch->count * sk_image_pixels(batch),
                   id_bytes = pixels * (wide ? 8 : 4);
    sk_terrain t = {*batch,
                    *flooding,
                    pixels,
                    SK_CEIL_DIV(pixels, 32),
                    .neighbours = neighbours_of(batch, flooding->connectivity),
                    .key_size = SK_MAX(flooding->kinds[SK_INPUT].size, 4)};
    for (int axis = SK_Z; axis <= SK_X; axis++)
        t.lengths[axis] = sk_divisor_of(sk_axis_length(batch, axis));
    for (int operand = 0; operand < SKERRY_MAX_OPERANDS; operand++)
        t.dense |= is_one_block(batch, operand, flooding->kinds[operand].size) << operand;
    if (flooding->of_distances) {
        const sk_metric metric = sk_metric_of(&asked->distancing, batch);
        t.key_size = sk_cost_size(&metric);
        t.root_unit = metric.root_unit;
        if (asked->distancing.labelling.by_value)
            t.rim = metric.weights[SK_Z] + metric.weights[SK_Y] + metric.weights[SK_X];
    }

    sk_carve(space, SK_MARGIN_BYTES);
    t.keys = sk_carve(space, pixels * t.key_size + SK_MARGIN_BYTES);
    t.values_seen = sk_carve(space, 2 * sizeof *t.values_seen);
    sk_carver shared = *space;
    *spare = sk_carve(&shared, spare_size);
    t.passes = sk_carve(space, id_bytes);
    t.queue = sk_carve(space, id_bytes);
    t.progress = sk_carve(space, sizeof *t.progress);
    uint32_t **masks[] = {&t.active, &t.saddles, &t.distant, &t.inside,
                          flooding->kinds[SK_MARKERS].size ? &t.marked : NULL};
    for (size_t i = 0; i < SK_COUNT_OF(masks); i++)
        if (masks[i]) *masks[i] = sk_carve(space, t.words * sizeof(uint32_t));
    space->used = SK_MAX(space->used, shared.used);
    return t;
}

sk_image_batch sk_keys_as_output(const sk_terrain *t) {
    sk_image_batch batch = t->batch;
    batch.output = sk_dense_view(&batch, t->keys, t->key_size);
    return batch;
}

sk_components sk_regions_by_root(const sk_watershed *asked, bool wide) {
    const uint32_t size = wide ? 8 : 4;
    sk_components regions = asked->regions;
    sk_labelling *labelling = &regions.labelling;
    if (asked->flooding.of_distances) labelling->values = sk_values_of(labelling);
    labelling->rule = (sk_rule){.low = sk_all_bits(size)};
    labelling->input_size = size;
    labelling->by_value = true;
    return regions;
}

sk_image_batch sk_batch_of_roots(const sk_image_batch *batch, void *roots, bool wide) {
    const sk_view view = sk_dense_view(batch, roots, wide ? 8 : 4);
    sk_image_batch later = sk_with_input(batch, &view, wide ? 8 : 4);
    if (!later.views[SK_VALUES].data) later.views[SK_VALUES] = batch->input;
    return later;
}
