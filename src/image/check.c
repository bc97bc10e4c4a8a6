// The checks that the calls of all operations share.
#include "core/array.h"
#include "core/overlap.h"
#include "core/status.h"
#include "image/operation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

sk_request sk_begin_request(const skerry_call *call, void *parameters) {
    static const skerry_any_options defaults;
    const sk_operation *operation = (const sk_operation *)call->operation;
    const sk_image_options *options = call->options ? call->options : &defaults;
    sk_request request = {operation,
                          call,
                          options,
                          memset(parameters, 0, operation->parameter_size),
                          .operands = {.count = call->count, .ndim = options->ndim},
                          .results = {operation->about.has_counts ? call->counts : NULL,
                                      .record_size = sizeof(uint64_t), .count_limit = UINT64_MAX,
                                      .safe_pixels = INT64_MAX}};
    for (int i = 0; call->count && i < SKERRY_MAX_OPERANDS; i++)
        if (operation->about.roles[i].name) request.operands.lists[i] = call->operands[i];
    return request;
}

static skerry_status check_image(sk_request *request, const skerry_array *image) {
    const skerry_array *first = request->operands.lists[SK_INPUT];
    SK_TRY((request->operands.outputs_to_come ? sk_check_layout : sk_check_array)(image, "image"));
    const int axes = sk_image_axes(&request->operands, image);
    if (image->type != first->type)
        return sk_fail(SKERRY_ERROR_TYPE, "image is %s, but the batch's first image is %s",
                       skerry_type_name(image->type), skerry_type_name(first->type));
    if (image->location != first->location || image->indirect != first->indirect)
        SK_REFUSE("image is not on the same device as the batch's first image");
    if (axes < 1 || axes > 3)
        SK_REFUSE("image has %d axes, but an image has 1 to 3; for a batch, ndim says how many",
                  axes);
    if (axes > image->ndim) SK_REFUSE("ndim is %d, but image has only %d", axes, image->ndim);
    if (image->indirect && !request->operation->takes_indirect)
        SK_REFUSE("%s takes no indirect arrays", request->operation->about.name);
    if (image->indirect && (image->indirect > SKERRY_DESCRIBED_ALIKE || image->ndim != 3 ||
                            axes != 2 || image->strides || image->location == SKERRY_HOST))
        SK_REFUSE("an indirect array is on a GPU, has 3 axes and no strides, and needs ndim = 2");

    int64_t images = 1, pixels = 1;
    for (int axis = 0; axis < image->ndim; axis++)
        *(axis < image->ndim - axes ? &images : &pixels) *= image->shape[axis];
    if (pixels > SK_MAX_PIXELS) SK_REFUSE("image has more than 2^42 elements, which is the limit");
    request->axis_counts |= 1u << axes;
    request->images += images;
    request->pixels += images * pixels;
    request->largest_image = SK_MAX(request->largest_image, pixels);
    return SKERRY_OK;
}

// Checks the first axis of an operand that has an entry for each axis, and then takes it off.
static skerry_status take_first_axis(sk_request *request, int operand, const skerry_array *image,
                                     skerry_array *array) {
    const char *name = request->operation->about.roles[operand].name;
    const int axes = sk_image_axes(&request->operands, image);
    SK_TRY(sk_check_output(array, name, array));
    if (!array->ndim || array->shape[0] != axes)
        SK_REFUSE("%s must have a first axis of length %d before the image's", name, axes);
    array->ndim--;
    array->shape++;
    if (array->strides) array->strides++;
    request->operands.per_axis = operand;
    return SKERRY_OK;
}

// The same for a last axis of channels, which the first array of a list decides on.
static skerry_status take_channels(sk_request *request, int operand, size_t index,
                                   skerry_array *array) {
    const char *name = request->operation->about.roles[operand].name;
    const int image_axes = request->operands.lists[SK_INPUT][index].ndim;
    SK_TRY(sk_check_layout(array, name));
    const int64_t channels = array->ndim == image_axes + 1 ? array->shape[image_axes] : -1;
    if (index && channels != (request->operands.channelled ? request->channels : -1))
        SK_REFUSE("%s differs in its channels within the batch", name);
    if (channels < 0) return SKERRY_OK;
    if (!channels) SK_REFUSE("%s has a last axis of no channels", name);
    array->ndim--;
    request->operands.channelled = operand;
    request->channels = channels;
    return SKERRY_OK;
}

static skerry_status check_arrays_at(sk_request *request, size_t index) {
    const skerry_array *image = &request->operands.lists[SK_INPUT][index];
    SK_TRY(check_image(request, image));
    for (int operand = SK_OUTPUT; operand < SKERRY_MAX_OPERANDS; operand++) {
        const skerry_array *list = request->operands.lists[operand];
        const skerry_role *role = &request->operation->about.roles[operand];
        if (!list) continue;
        skerry_array array = list[index];
        if (request->operands.outputs_to_come) array.data = &array; // which nothing will read
        if (role->per_axis) SK_TRY(take_first_axis(request, operand, image, &array));
        if (role->has_channels) SK_TRY(take_channels(request, operand, index, &array));
        SK_TRY((role->written ? sk_check_output : sk_check_alike)(&array, role->name, image));
        if (array.type != list->type)
            return sk_fail(SKERRY_ERROR_TYPE, "%s differs in type within the batch", role->name);
    }
    return SKERRY_OK;
}

static skerry_status check_presence(const sk_request *request) {
    const skerry_call *call = request->call;
    const sk_operation *operation = request->operation;
    if (call->count && !call->operands[SK_INPUT]) SK_REFUSE("images is a null pointer");
    for (int operand = SK_OUTPUT; call->count && operand < SKERRY_MAX_OPERANDS; operand++) {
        const skerry_role *role = &operation->about.roles[operand];
        const bool spared = role->written &&
                            (request->results_to_come || (operation->counts_alone && call->counts));
        if (role->name && !call->operands[operand] && !role->optional && !spared)
            SK_REFUSE("%s is a null pointer", role->name);
    }
    if (operation->about.has_table && !call->table && !request->results_to_come)
        SK_REFUSE("table is a null pointer");
    if (!operation->about.nesting || request->results_to_come) return SKERRY_OK;
    if (!call->ragged) SK_REFUSE("the ragged result is a null pointer");
    return sk_check_reserved(call->ragged->reserved, sizeof call->ragged->reserved);
}

static bool is_same_view(const skerry_array *a, const skerry_array *b) {
    int64_t a_strides[SKERRY_MAX_AXES], b_strides[SKERRY_MAX_AXES];
    if (a->data != b->data || skerry_type_size(a->type) != skerry_type_size(b->type)) return false;
    sk_get_strides(a, a_strides);
    sk_get_strides(b, b_strides);
    bool same = true;
    for (int axis = 0; axis < a->ndim; axis++)
        same &= a->shape[axis] < 2 || a_strides[axis] == b_strides[axis];
    return same;
}

typedef struct {
    sk_span span;
    const skerry_array *written; // NULL for one that is read
} extent;

static int compare_extents(const void *a, const void *b) {
    const uintptr_t left = ((const extent *)a)->span.begin, right = ((const extent *)b)->span.begin;
    return (left > right) - (left < right);
}

static size_t list_extents(const sk_request *request, extent *extents) {
    const skerry_array *const *lists = request->operands.lists;
    size_t count = 0;
    for (size_t i = 0; i < request->operands.count; i++) {
        if (!sk_element_count(&lists[SK_INPUT][i])) continue;
        const bool in_place =
            request->operation->in_place && is_same_view(&lists[SK_INPUT][i], &lists[SK_OUTPUT][i]);
        for (int operand = in_place; operand < SKERRY_MAX_OPERANDS; operand++) {
            if (!lists[operand]) continue;
            const skerry_array *array = &lists[operand][i];
            extents[count++] =
                (extent){sk_array_span(array),
                         sk_access_of(request, operand) == SKERRY_WRITE ? array : NULL};
        }
    }
    return count;
}

// Outputs may interleave, as tiles of one buffer do.
static skerry_status check_interleaved(const extent *extents, size_t count) {
    skerry_array *outputs = sk_allocate(count, sizeof *outputs);
    if (!outputs) return SKERRY_ERROR_MEMORY;
    size_t written = 0;
    for (size_t i = 0; i < count; i++)
        if (extents[i].written) outputs[written++] = *extents[i].written;
    bool shared;
    const skerry_status status = sk_may_share_elements(outputs, written, &shared);
    free(outputs);
    if (!status && shared)
        SK_REFUSE("out names the same memory for two images, or parts of one buffer that "
                  "interleave irregularly");
    return status;
}

// Sweeps over the spans in order of address, so that a long batch costs no more than a sort.
static skerry_status check_extents(extent *extents, size_t count) {
    qsort(extents, count, sizeof *extents, compare_extents);
    uintptr_t ends[2] = {0, 0}; // of what is read, and of what is written
    bool interleaved = false;
    for (const extent *next = extents; next < extents + count; next++) {
        const bool written = next->written;
        if (next->span.begin < ends[!written]) SK_REFUSE("out overlaps the memory of an input");
        interleaved |= written && next->span.begin < ends[true];
        ends[written] = SK_MAX(ends[written], next->span.end);
    }
    return interleaved ? check_interleaved(extents, count) : SKERRY_OK;
}

static skerry_status check_overlap(const sk_request *request) {
    const size_t count = request->operands.count;
    extent few[SKERRY_MAX_OPERANDS], *extents = count == 1 ? few : sk_allocate(count, sizeof few);
    if (!extents) return SKERRY_ERROR_MEMORY;
    const skerry_status status = check_extents(extents, list_extents(request, extents));
    if (extents != few) free(extents);
    return status;
}

// An empty list has the results of one of 2D bytes.
static skerry_status note_types(sk_request *request) {
    const skerry_array *const *lists = request->operands.lists;
    const skerry_type asked = request->call->output_type;
    for (int operand = 0; operand < SKERRY_MAX_OPERANDS; operand++)
        if (request->call->operands[operand] || operand == SK_INPUT)
            request->types[operand] = lists[operand]         ? lists[operand]->type
                                      : operand == SK_OUTPUT ? 0
                                                             : SKERRY_UINT8;
    if (lists[SK_INPUT]) request->location = lists[SK_INPUT]->location;
    if (!lists[SK_INPUT])
        request->axis_counts = 1u << (request->operands.ndim ? request->operands.ndim : 2);
    if (asked && lists[SK_OUTPUT] && asked != lists[SK_OUTPUT]->type)
        return sk_fail(SKERRY_ERROR_TYPE, "dtype is %s, but out is %s", skerry_type_name(asked),
                       skerry_type_name(lists[SK_OUTPUT]->type));
    if (asked) request->types[SK_OUTPUT] = asked;
    return SKERRY_OK;
}

skerry_status sk_check_request(sk_request *request) {
    const sk_operands *operands = &request->operands;
    SK_TRY(sk_check_reserved(request->call->reserved, sizeof request->call->reserved));
    if (operands->ndim < 0 || operands->ndim > 3)
        SK_REFUSE("ndim is %d; it must be 1, 2 or 3", operands->ndim);
    if ((unsigned)request->call->output_type > SKERRY_FLOAT64)
        return sk_fail(SKERRY_ERROR_TYPE, "dtype is unknown");
    SK_TRY(check_presence(request));
    for (size_t i = 0; i < operands->count; i++) {
        const skerry_status status = check_arrays_at(request, i);
        if (status && operands->count > 1)
            return sk_fail(status, "array %zu of the batch: %s", i, skerry_error_message());
        SK_TRY(status);
    }
    SK_TRY(note_types(request));
    SK_TRY(request->operation->check(request));
    const bool can_overlap = operands->lists[SK_OUTPUT] && !operands->outputs_to_come &&
                             !operands->lists[SK_INPUT]->indirect;
    return can_overlap ? check_overlap(request) : SKERRY_OK;
}

skerry_status sk_choose_label_type(sk_request *request) {
    static const uint64_t limits[SKERRY_FLOAT64 + 1] = {[SKERRY_UINT16] = UINT16_MAX,
                                                        [SKERRY_INT32] = INT32_MAX,
                                                        [SKERRY_UINT32] = UINT32_MAX,
                                                        [SKERRY_INT64] = INT64_MAX};
    skerry_type *type = &request->types[SK_OUTPUT];
    if (!*type) *type = SKERRY_INT32;
    if (!limits[*type])
        return sk_fail(SKERRY_ERROR_TYPE,
                       "out's type or dtype must be int32, uint32, uint16 or int64");
    if (request->operands.lists[SK_OUTPUT])
        request->results.safe_pixels = (int64_t)(request->results.count_limit = limits[*type]);
    return SKERRY_OK;
}

skerry_status sk_require_type(sk_request *request, int operand, skerry_type type) {
    if (request->types[operand] && request->types[operand] != type)
        return sk_fail(SKERRY_ERROR_TYPE, "%s must be %s for this call",
                       request->operation->about.roles[operand].name, skerry_type_name(type));
    request->types[operand] = type;
    return SKERRY_OK;
}

skerry_status sk_require_planes(const sk_request *request) {
    const char *name = request->operation->about.name;
    if (request->axis_counts & 1 << 3)
        SK_REFUSE("%s takes 2D images, and image is a volume: for a batch of planes, pass ndim=2",
                  name);
    if (request->axis_counts & 1 << 1) SK_REFUSE("%s takes 2D images, and image has 1 axis", name);
    for (size_t i = 0; i < request->operands.count; i++) {
        const skerry_array *image = &request->operands.lists[SK_INPUT][i];
        if (SK_MAX(image->shape[image->ndim - 1], image->shape[image->ndim - 2]) > 1 << 30)
            SK_REFUSE("image has an axis of more than 2^30 elements, the limit for %s", name);
    }
    return SKERRY_OK;
}

skerry_status sk_check_count(const sk_request *request, int64_t image, uint64_t count) {
    const uint64_t limit = request->results.count_limit;
    if (count <= limit) return SKERRY_OK;
    return sk_fail(SKERRY_ERROR_OVERFLOW,
                   "image %" PRId64 " has %" PRIu64 " components, but %s labels end at %" PRIu64
                   ": use %s",
                   image, count, skerry_type_name(request->types[SK_OUTPUT]), limit,
                   count <= INT32_MAX ? "int32" : "int64");
}
