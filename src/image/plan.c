// Lays a call's arrays out as batches.
#include "image/plan.h"

#include "core/array.h"
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

struct sk_image_tuning sk_image_tuning = {
    .narrow_ids = UINT32_MAX - 0x20000,
    .strip_pixels = 1 << 18,
    .stream_bytes = 24 << 20,
    .single_launch = true,
};

enum { VIEWS = SKERRY_MAX_OPERANDS };

int64_t sk_count_images(const sk_operands *operands, const skerry_array *array) {
    int64_t images = 1;
    for (int axis = array->ndim - sk_image_axes(operands, array); axis-- > 0;)
        images *= array->shape[axis];
    return images;
}

// An input with the arrays that go with it. Those that are missing have zero strides.
typedef struct {
    const skerry_array *input;
    char *data[VIEWS];
    int64_t strides[VIEWS][SKERRY_MAX_AXES];
    int leading;   // axes that index images
    int outer;     // the first of them, which are too unevenly spaced to lie within a batch
    int64_t count; // images in a batch
    int step_axis; // the axis whose stride separates them, or -1
    int64_t batches;
    int64_t axis_stride;
} array_group;

static void gather(array_group *group, const sk_operands *operands, size_t index) {
    const skerry_array *input = group->input = &operands->lists[SK_INPUT][index];
    for (int view = 0; view < VIEWS; view++) {
        const skerry_array *list = operands->lists[view];
        group->data[view] = list ? list[index].data : NULL;
        for (int axis = 0; axis < input->ndim; axis++) group->strides[view][axis] = 0;
        if (list) sk_get_strides(&list[index], group->strides[view]);
    }
    int64_t *per_axis = group->strides[operands->per_axis];
    group->axis_stride =
        operands->channelled ? group->strides[operands->channelled][input->ndim] : *per_axis;
    if (operands->per_axis) memmove(per_axis, per_axis + 1, input->ndim * sizeof *per_axis);
    group->leading = input->ndim - sk_image_axes(operands, input);
    group->count = 1;
    group->step_axis = -1;
    const bool empty = !sk_element_count(input);
    for (group->outer = group->leading; group->outer > 0; group->outer--) {
        const int axis = group->outer - 1;
        if (input->shape[axis] == 1) continue;
        if (group->step_axis < 0) group->step_axis = axis;
        bool even = !operands->outputs_to_come || axis == group->step_axis;
        for (int view = 0; view < VIEWS; view++)
            even &=
                group->strides[view][axis] == group->strides[view][group->step_axis] * group->count;
        if (!even && !empty) break;
        group->count *= input->shape[axis];
    }
    group->batches = 1;
    for (int axis = 0; axis < group->outer; axis++) group->batches *= input->shape[axis];
}

static void describe_image(sk_image_batch *batch, const array_group *group, uint32_t wrap) {
    int64_t *lengths[] = {[SK_Z] = &batch->depth, &batch->height, &batch->width};
    const int64_t *shape = group->input->shape + group->leading;
    const int axes = group->input->ndim - group->leading;
    batch->depth = batch->height = batch->width = 1;
    int next = SK_X, thin = 0, thin_with_border = 0;
    for (int pass = 0; pass < 2; pass++) // the long axes, then those of length 1
        for (int axis = axes - 1; axis >= 0; axis--) {
            const bool is_thin = shape[axis] == 1 && !group->input->indirect;
            const bool periodic = sk_periodic_axes(wrap, axes) >> axis & 1;
            if (is_thin != pass) continue;
            batch->axes[axis] = next;
            *lengths[next] = shape[axis];
            for (int view = 0; view < VIEWS; view++)
                batch->views[view].strides[next] = group->strides[view][group->leading + axis];
            if (!is_thin) *(periodic ? &batch->wraps : &batch->borders) |= 1 << next;
            thin += is_thin;
            thin_with_border += is_thin && !periodic;
            next--;
        }
    // A volume with an axis of length 1 counts as the image that it is.
    batch->all_border = thin_with_border > (axes == 3 && thin);
}

static void add_batches(sk_plan *plan, const array_group *group, uint32_t wrap) {
    const sk_span span = sk_array_span(group->input);
    for (int64_t index = 0; index < group->batches; index++) {
        sk_image_batch *batch = &plan->batches[plan->batch_count++];
        *batch = (sk_image_batch){.count = group->count,
                                  .first_image = plan->images,
                                  .axis_stride = group->axis_stride,
                                  .readable_begin = span.begin,
                                  .readable_end = span.end};
        describe_image(batch, group, wrap);
        for (int view = 0; view < VIEWS; view++) {
            uintptr_t address = (uintptr_t)group->data[view];
            int64_t rest = index;
            for (int axis = group->outer - 1; axis >= 0; rest /= group->input->shape[axis--])
                address += rest % group->input->shape[axis] * group->strides[view][axis];
            batch->views[view].data = (char *)address;
            if (group->step_axis >= 0)
                batch->views[view].strides[SK_IMAGE] = group->strides[view][group->step_axis];
        }
        plan->images += batch->count;
        plan->pixels += batch->count * sk_image_pixels(batch);
        if (batch->count) plan->largest_image = SK_MAX(plan->largest_image, sk_image_pixels(batch));
    }
}

skerry_status sk_plan_create(sk_plan *plan, const sk_operands *operands) {
    plan->batch_count = plan->images = plan->pixels = plan->largest_image = 0;
    plan->indirect = operands->count ? operands->lists[SK_INPUT]->indirect : SKERRY_DIRECT;
    array_group group;
    size_t batches = 0;
    for (size_t i = 0; i < operands->count; i++) {
        gather(&group, operands, i);
        batches += group.batches;
    }
    plan->batches = batches > 1 ? sk_allocate(batches, sizeof *plan->batches) : &plan->only;
    if (!plan->batches) return SKERRY_ERROR_MEMORY;
    for (size_t i = 0; i < operands->count; i++) {
        if (operands->count > 1) gather(&group, operands, i);
        add_batches(plan, &group, operands->wrap);
    }
    return SKERRY_OK;
}

skerry_status sk_plan_copy(sk_plan *copy, const sk_plan *plan) {
    *copy = *plan;
    copy->batches =
        plan->batch_count > 1 ? sk_allocate(plan->batch_count, sizeof *plan->batches) : &copy->only;
    if (!copy->batches) return SKERRY_ERROR_MEMORY;
    memcpy(copy->batches, plan->batches, plan->batch_count * sizeof *plan->batches);
    return SKERRY_OK;
}

void sk_plan_destroy(sk_plan *plan) {
    if (plan->batches != &plan->only) free(plan->batches);
}

const sk_image_batch *sk_batch_of(const sk_plan *plan, int64_t image) {
    size_t found;
    SK_LAST_WHERE(found, plan->batch_count, plan->batches[found].first_image <= image);
    return &plan->batches[found];
}

sk_image_batch sk_with_input(const sk_image_batch *batch, const sk_view *input, uint32_t size) {
    const int64_t shape[] = {batch->count, batch->depth, batch->height, batch->width};
    const sk_span span =
        sk_array_span(&(skerry_array){input->data, SKERRY_UINT8, 4, shape, input->strides});
    sk_image_batch second = *batch;
    second.input = *input;
    second.readable_begin = span.begin;
    second.readable_end = span.end + size - 1;
    return second;
}

sk_image_batch sk_image_of(const sk_image_batch *batch, int64_t image) {
    sk_image_batch one = *batch;
    one.count = 1;
    one.first_image += image;
    for (sk_view *view = one.views; view < one.views + VIEWS; view++)
        if (view->data) view->data += image * view->strides[SK_IMAGE];
    return one;
}

sk_view sk_dense_view(const sk_image_batch *batch, void *data, int64_t size) {
    const int64_t row = batch->width * size, plane = batch->height * row;
    return (sk_view){data, {batch->depth * plane, plane, row, size}};
}

sk_image_batch sk_join_alike(const sk_plan *plan, size_t *index) {
    sk_image_batch joined = plan->batches[*index];
    while (++*index < plan->batch_count) {
        const sk_image_batch *next = &plan->batches[*index];
        if (next->depth != joined.depth || next->height != joined.height ||
            next->width != joined.width || memcmp(next->axes, joined.axes, sizeof next->axes) != 0)
            break;
        joined.count += next->count;
    }
    return joined;
}
