// Labels both images, overlaps their objects, and sums the matches for each class.
#include "ops/pairs/classes.h"

#include "core/sort.h"
#include "core/status.h"
#include "runs/components.h"

#include <stdlib.h>

typedef struct {
    sk_worker on;
    const sk_matching *asked;
    sk_records regions[SK_SIDES], overlaps;
    sk_keyed *objects; // those of the truth, and then those of the prediction
    size_t *class_of;  // for each of them
} matcher;

static void add_overlap(sk_class *group, const sk_pair_row *overlap, double least_iou) {
    group->shared_pixels += overlap->count;
    if (overlap->measure <= least_iou) return;
    group->matches++;
    group->matched_iou += overlap->measure;
}

// ---- Each value is an object ----

static skerry_status count_instances(matcher *all, int side, sk_class *group) {
    const sk_pair_row *rows = all->overlaps.data;
    size_t count = 0;
    for (const sk_pair_row *row = rows; row < rows + all->overlaps.count; row++) {
        if (!row->labels[side]) continue;
        group->pixels[side] += row->count;
        all->objects[count++].key = row->labels[side];
    }
    SK_TRY(sk_sort_by_key(all->objects, count));
    for (size_t i = 0; i < count; i++)
        group->objects[side] += !i || all->objects[i].key != all->objects[i - 1].key;
    return SKERRY_OK;
}

static skerry_status match_instances(matcher *all, const sk_image_batch *image,
                                     sk_records *classes) {
    const sk_label_type *types = all->asked->types;
    SK_TRY(sk_worker_count(all->on, (sk_pairing){SK_ALL_OVERLAPS, {types[SK_A], types[SK_B]}},
                           image, &all->overlaps));
    if (!all->overlaps.count) return SKERRY_OK;
    sk_class *group = classes->data = sk_allocate(1, sizeof *group);
    all->objects = sk_allocate_table(all->overlaps.count, sizeof *all->objects);
    if (!group || !all->objects) return SKERRY_ERROR_MEMORY;
    classes->count = 1;
    *group = (sk_class){1, .end = {[SK_Z] = image->depth, image->height, image->width}};
    const sk_pair_row *rows = all->overlaps.data;
    for (const sk_pair_row *row = rows; row < rows + all->overlaps.count; row++)
        if (row->labels[SK_A] && row->labels[SK_B]) add_overlap(group, row, all->asked->least_iou);
    SK_TRY(count_instances(all, SK_A, group));
    return count_instances(all, SK_B, group);
}

// ---- Each component is an object ----

static const sk_summing geometry_only;

static skerry_status label_side(matcher *all, const sk_image_batch *image, int side, sk_view labels,
                                uint32_t label_size) {
    const sk_label_type *type = &all->asked->types[side];
    const bool by_value = !type->rule.is_bool;
    const sk_components wanted = {
        .labelling = {type->rule, .input_size = type->size, .output_size = label_size,
                      .connectivity = all->asked->connectivity, .by_value = by_value},
        .measures = true,
        .measuring = {.ndim = sk_axis_count(image),
                      .value_rule = type->rule,
                      .value_size = type->size,
                      .by_value = by_value}};
    sk_image_batch batch = sk_with_input(image, &image->views[side], type->size);
    batch.output = labels;
    return sk_worker_run(all->on, &sk_label_backends, &wanted, &batch,
                         sk_region_size(&geometry_only), &all->regions[side]);
}

static skerry_status overlap_components(matcher *all, const sk_image_batch *image) {
    const uint64_t pixels = sk_image_pixels(image);
    const sk_label_type type = {.size = pixels > sk_image_tuning.narrow_ids ? 8 : 4};
    const size_t bytes = SK_ROUND_UP(pixels * type.size, 256);
    sk_image_batch labels = *image;
    void *memory;
    SK_TRY(sk_worker_memory(all->on, SK_SIDES * bytes, &memory));
    for (int side = SK_A; side < SK_SIDES; side++) {
        labels.views[side] = sk_dense_view(image, (char *)memory + side * bytes, type.size);
        SK_TRY(label_side(all, image, side, labels.views[side], type.size));
    }
    return sk_worker_count(all->on, (sk_pairing){SK_OVERLAPS, {type, type}}, &labels,
                           &all->overlaps);
}

static const sk_region *region_of(const matcher *all, size_t object, int *side) {
    const size_t truths = all->regions[SK_A].count;
    *side = object >= truths;
    return sk_region_at(all->regions[*side].data, &geometry_only, object - *side * truths);
}

// Two types share one order, unless one has negative values and the other has all 64 bits.
static skerry_status sort_by_value(matcher *all, size_t count) {
    const sk_label_type *types = all->asked->types;
    const uint64_t offset = SK_MAX(types[SK_A].rule.sign, types[SK_B].rule.sign);
    bool is_unsigned = false;
    for (int side = SK_A; side < SK_SIDES; side++)
        is_unsigned |= types[side].size == 8 && !types[side].rule.sign;
    for (size_t object = 0; object < count; object++) {
        int side;
        const uint64_t bits = region_of(all, object, &side)->value;
        if (is_unsigned && bits & types[side].rule.sign)
            SK_REFUSE("one image is uint64 and the other has a negative class, so no type holds "
                      "the classes of both");
        all->objects[object] =
            (sk_keyed){sk_label_value(&types[side], bits) + (is_unsigned ? 0 : offset), object};
    }
    return sk_sort_by_key(all->objects, count);
}

static void add_object(const matcher *all, size_t object, sk_class *group) {
    int side;
    const sk_region *region = region_of(all, object, &side);
    const bool is_first = !group->value;
    group->value = sk_label_value(&all->asked->types[side], region->value);
    group->pixels[side] += region->pixels;
    group->objects[side]++;
    for (int axis = SK_Z; axis <= SK_X; axis++) {
        const int64_t first = sk_first_along(region, axis);
        if (is_first || first < group->first[axis]) group->first[axis] = first;
        group->end[axis] = SK_MAX(group->end[axis], (int64_t)region->end[axis - SK_Z]);
    }
}

static skerry_status match_components(matcher *all, const sk_image_batch *image,
                                      sk_records *classes) {
    SK_TRY(overlap_components(all, image));
    const size_t truths = all->regions[SK_A].count, count = truths + all->regions[SK_B].count;
    const sk_keyed *objects = all->objects = sk_allocate_table(count, sizeof *objects);
    all->class_of = sk_allocate_table(count, sizeof *all->class_of);
    if (!objects || !all->class_of) return SKERRY_ERROR_MEMORY;
    SK_TRY(sort_by_value(all, count));
    for (size_t i = 0; i < count; i++) {
        classes->count += !i || objects[i].key != objects[i - 1].key;
        all->class_of[objects[i].index] = classes->count - 1;
    }
    sk_class *found = classes->data = sk_allocate_table(classes->count, sizeof *found);
    if (!found) return SKERRY_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) add_object(all, i, &found[all->class_of[i]]);
    const sk_pair_row *rows = all->overlaps.data;
    for (size_t i = 0; i < all->overlaps.count; i++) {
        const size_t group = all->class_of[rows[i].labels[SK_A] - 1];
        if (group == all->class_of[truths + rows[i].labels[SK_B] - 1])
            add_overlap(&found[group], &rows[i], all->asked->least_iou);
    }
    return SKERRY_OK;
}

skerry_status sk_find_classes(sk_worker on, const sk_matching *asked, const sk_image_batch *image,
                              sk_records *classes) {
    matcher all = {on, asked};
    const skerry_status status =
        (asked->instances ? match_instances : match_components)(&all, image, classes);
    for (int side = SK_A; side < SK_SIDES; side++) free(all.regions[side].data);
    free(all.overlaps.data);
    free(all.objects);
    free(all.class_of);
    return status;
}
