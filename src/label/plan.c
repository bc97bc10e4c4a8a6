// Lays a call's arrays out as stacks.
#include "label/plan.h"

#include "core/array.h"
#include "core/memory.h"
#include "core/status.h"
#include "label/foreground.h"

#include <inttypes.h>
#include <stdlib.h>

struct sk_label_tuning sk_label_tuning = {
    .narrow_ids = UINT32_MAX - 0x20000,
    .strip_pixels = 1 << 18,
    .stream_bytes = 24 << 20,
    .single_launch = true,
};

enum { VIEWS = 3 };

// An input with the arrays that go with it. Those that are missing have zero strides.
typedef struct {
    const skerry_array *input;
    char *data[VIEWS];
    int64_t strides[VIEWS][SKERRY_MAX_AXES];
    int leading;   // axes that index the batch
    int outer;     // the first of them, which are too unevenly spaced to lie within a stack
    int64_t count; // images in a stack
    int step_axis; // the axis whose stride separates them, or -1
    int64_t stacks;
} operands;

static void gather(operands *group, const sk_request *request,
                   const skerry_array *const arrays[VIEWS], size_t index) {
    const skerry_array *input = group->input = &arrays[0][index];
    const int ndim = input->ndim;
    for (int view = 0; view < VIEWS; view++) {
        group->data[view] = arrays[view] ? arrays[view][index].data : NULL;
        for (int axis = 0; axis < ndim; axis++) group->strides[view][axis] = 0;
        if (arrays[view]) sk_get_strides(&arrays[view][index], group->strides[view]);
    }
    group->leading = ndim - sk_image_axes(input, request->options);
    group->count = 1;
    group->step_axis = -1;
    const bool empty = !sk_element_count(input);
    for (group->outer = group->leading; group->outer > 0; group->outer--) {
        const int axis = group->outer - 1;
        if (input->shape[axis] == 1) continue;
        if (group->step_axis < 0) group->step_axis = axis;
        bool even = !request->sizing || axis == group->step_axis; // the outputs could be uneven
        for (int view = 0; view < VIEWS; view++)
            even &=
                group->strides[view][axis] == group->strides[view][group->step_axis] * group->count;
        if (!even && !empty) break;
        group->count *= input->shape[axis];
    }
    group->stacks = 1;
    for (int axis = 0; axis < group->outer; axis++) group->stacks *= input->shape[axis];
}

static void describe_image(sk_stack *stack, const operands *group, const sk_request *request) {
    sk_view *views[VIEWS] = {&stack->input, &stack->output, &stack->intensity};
    int64_t *lengths[] = {[SK_Z] = &stack->depth, &stack->height, &stack->width};
    const int64_t *shape = group->input->shape + group->leading;
    const int axes = group->input->ndim - group->leading;
    const uint32_t wrap = sk_periodic_axes(request->options, axes);
    stack->depth = stack->height = stack->width = 1;

    int next = SK_X, thin = 0, thin_with_border = 0;
    for (int pass = 0; pass < 2; pass++) // the long axes, then those of length 1
        for (int axis = axes - 1; axis >= 0; axis--) {
            const bool is_thin = shape[axis] == 1 && !request->settings.indirect;
            const bool periodic = wrap >> axis & 1;
            if (is_thin != pass) continue;
            stack->axes[axis] = next;
            *lengths[next] = shape[axis];
            for (int view = 0; view < VIEWS; view++)
                views[view]->strides[next] = group->strides[view][group->leading + axis];
            if (!is_thin) *(periodic ? &stack->wraps : &stack->borders) |= 1 << next;
            thin += is_thin;
            thin_with_border += is_thin && !periodic;
            next--;
        }
    // A volume with an axis of length 1 counts as the image that it is.
    stack->all_border = thin_with_border > (axes == 3 && thin);
}

static void add_stacks(sk_plan *plan, const operands *group, int64_t *images) {
    const sk_span span = sk_array_span(group->input);
    for (int64_t index = 0; index < group->stacks; index++) {
        sk_stack *stack = &plan->stacks[plan->stack_count++];
        *stack = (sk_stack){.count = group->count,
                            .first_image = *images,
                            .readable_begin = span.begin,
                            .readable_end = span.end};
        describe_image(stack, group, plan->request);
        sk_view *views[VIEWS] = {&stack->input, &stack->output, &stack->intensity};
        for (int view = 0; view < VIEWS; view++) {
            uintptr_t address = (uintptr_t)group->data[view];
            int64_t rest = index;
            for (int axis = group->outer - 1; axis >= 0; rest /= group->input->shape[axis--])
                address += rest % group->input->shape[axis] * group->strides[view][axis];
            views[view]->data = (char *)address;
            if (group->step_axis >= 0)
                views[view]->strides[SK_IMAGE] = group->strides[view][group->step_axis];
        }
        *images += stack->count;
        if (!stack->count) continue;
        const int64_t pixels = sk_image_pixels(stack);
        const bool separate = plan->settings.by_value; // binary components need gaps between them
        plan->pixels += stack->count * pixels;
        plan->largest_image = SK_MAX(plan->largest_image, pixels);
        plan->most_labels =
            SK_MAX(plan->most_labels, (uint64_t)(separate ? pixels : (pixels + 1) / 2));
    }
}

skerry_status sk_plan_create(sk_plan *plan, const sk_request *request, const skerry_array *images,
                             const skerry_array *outputs, const skerry_array *intensities) {
    *plan = (sk_plan){.request = request, .settings = request->settings, .stacks = &plan->only};
    const skerry_array *const arrays[VIEWS] = {images, outputs, intensities};
    operands group;
    size_t stacks = 0;
    for (size_t i = 0; i < request->count; i++) {
        gather(&group, request, arrays, i);
        stacks += group.stacks;
    }
    if (stacks > 1) plan->stacks = sk_allocate(stacks, sizeof *plan->stacks);
    if (!plan->stacks) return SKERRY_ERROR_MEMORY;
    int64_t image_count = 0;
    for (size_t i = 0; i < request->count; i++) {
        if (request->count > 1) gather(&group, request, arrays, i);
        add_stacks(plan, &group, &image_count);
    }
    // The values of a narrow type cannot be more numerous than the type allows.
    if (request->action == SK_WRITE_COMPRESSED && request->count)
        plan->most_labels = SK_MIN(plan->most_labels, sk_all_bits(plan->settings.input_size));
    return SKERRY_OK;
}

void sk_plan_destroy(sk_plan *plan) {
    if (plan->stacks != &plan->only) free(plan->stacks);
}

void sk_plan_holes(sk_plan *plan) {
    sk_settings *settings = &plan->settings;
    settings->one_value = settings->action == SK_WRITE_MASK;
    if (settings->one_value) {
        settings->rule = sk_nonzero_rule(SKERRY_BOOL);
        settings->background = 0;
    }
    settings->rule.inside = !settings->rule.inside;
    settings->rule.takes_nan = true;
    settings->action = SK_WRITE_HOLES;
    settings->input_size = settings->output_size;
    settings->max_hole = plan->request->fill_holes;
    settings->min_size = settings->largest = 0;
    settings->reach = 1;
    settings->by_value = false;
    for (size_t i = 0; i < plan->stack_count; i++) {
        sk_stack *stack = &plan->stacks[i];
        const int64_t shape[] = {stack->count, stack->depth, stack->height, stack->width};
        const skerry_array whole = {stack->output.data, SKERRY_UINT8, 4, shape,
                                    stack->output.strides};
        const sk_span span = sk_array_span(&whole);
        stack->input = stack->output;
        stack->readable_begin = span.begin;
        stack->readable_end = span.end + settings->output_size - 1;
    }
}

const sk_stack *sk_stack_of(const sk_plan *plan, int64_t image) {
    size_t found;
    SK_LAST_WHERE(found, plan->stack_count, plan->stacks[found].first_image <= image);
    return &plan->stacks[found];
}

skerry_status sk_check_count(const sk_plan *plan, int64_t image, uint64_t components) {
    const sk_request *request = plan->request;
    if (components <= request->label_limit) return SKERRY_OK;
    return sk_fail(SKERRY_ERROR_OVERFLOW,
                   "image %" PRId64 " has %" PRIu64 " components, but %s labels end at %" PRIu64
                   ": use %s",
                   image, components, skerry_type_name(request->outputs->type),
                   request->label_limit, components <= INT32_MAX ? "int32" : "int64");
}
