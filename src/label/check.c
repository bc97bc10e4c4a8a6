// Checks a call's arguments, and works out its settings.
#include "core/array.h"
#include "core/memory.h"
#include "core/overlap.h"
#include "core/status.h"
#include "label/backends.h"
#include "label/foreground.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define REFUSE(...) return sk_fail(SKERRY_ERROR_ARGUMENT, __VA_ARGS__)

static skerry_status check_options(const sk_request *request) {
    const skerry_label_options *options = request->options;
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    if (options->ndim < 0 || options->ndim > 3)
        REFUSE("ndim is %d; it must be 1, 2 or 3", options->ndim);
    if ((unsigned)options->mode > SKERRY_MODE_BY_VALUE) REFUSE("mode is unknown");
    if ((unsigned)options->numbering > SKERRY_NUMBER_FIRST_PIXEL) REFUSE("numbering is unknown");
    if (options->min_size < 0) REFUSE("min_size cannot be negative");
    if (options->largest < 0) REFUSE("largest cannot be negative");
    if (request->fill_holes < 0) REFUSE("fill_holes cannot be negative");
    if (options->mode == SKERRY_MODE_BY_VALUE && (options->threshold.kind || options->invert))
        REFUSE("threshold and invert imply binary, so they conflict with labelling by value "
               "(binary=False)");
    if (options->numbering == SKERRY_NUMBER_FIRST_PIXEL &&
        (!options->no_background || request->action != SK_WRITE_LABELS || request->table ||
         options->min_size || options->largest))
        REFUSE("numbering by first pixel has no label for a background: it needs no_background, "
               "and takes no size filter or table");
    return SKERRY_OK;
}

// How many axes a neighbour may differ along. One number serves a whole list: only connectivity 2
// means two things, and a reach past an image's axes changes nothing.
static skerry_status find_reach(int connectivity, int axes, uint32_t *reach) {
    static const int neighbours[4][4] = {{0}, {0, 2}, {0, 4, 8}, {0, 6, 18, 26}};
    static const char *const choices[] = {"", "1", "4 or 8 (or 1, 2)", "6, 18 or 26 (or 1, 2, 3)"};
    for (int moved = 1; moved <= axes; moved++) {
        if (connectivity != moved && connectivity != neighbours[axes][moved]) continue;
        *reach = SK_MAX(*reach, (uint32_t)moved);
        return SKERRY_OK;
    }
    if (!connectivity) return SKERRY_OK;
    REFUSE("connectivity %d does not fit an image of %d ax%cs: use %s", connectivity, axes,
           axes == 1 ? 'i' : 'e', choices[axes]);
}

static skerry_status check_image(sk_request *request, const skerry_array *image, const char *name) {
    const skerry_label_options *options = request->options;
    const skerry_array *first = request->images;
    const int axes = sk_image_axes(image, options);
    if (image->type != first->type)
        return sk_fail(SKERRY_ERROR_TYPE, "%s is %s, but the batch's first image is %s", name,
                       skerry_type_name(image->type), skerry_type_name(first->type));
    if (image->location != first->location || image->indirect != first->indirect)
        REFUSE("%s is not on the same device as the batch's first image", name);
    if (axes < 1 || axes > 3)
        REFUSE("%s has %d axes, but an image has 1 to 3; for a batch, ndim says how many", name,
               axes);
    if (axes > image->ndim) REFUSE("ndim is %d, but %s has only %d", axes, name, image->ndim);
    if (request->table && image != first && axes != request->ndim)
        REFUSE("the images of one table must have the same number of axes");
    if (sk_periodic_axes(options, axes) >> axes)
        REFUSE("wrap names an axis that an image of %d axes lacks", axes);
    SK_TRY(find_reach(options->connectivity, axes, &request->settings.reach));
    if (image->indirect && (image->indirect > SKERRY_DESCRIBED_ALIKE || image->ndim != 3 ||
                            axes != 2 || image->strides || image->location == SKERRY_HOST))
        REFUSE("an indirect array is on a GPU, has 3 axes and no strides, and needs ndim = 2");

    int64_t images = 1, pixels = 1;
    for (int axis = 0; axis < image->ndim; axis++)
        *(axis < image->ndim - axes ? &images : &pixels) *= image->shape[axis];
    if (pixels > SK_MAX_PIXELS) REFUSE("%s has more than 2^42 elements, which is the limit", name);
    if (request->action == SK_WRITE_FIRST_PIXELS && pixels &&
        (uint64_t)pixels - 1 > request->label_limit)
        return sk_fail(SKERRY_ERROR_OVERFLOW, "%s has more pixels than the label type can index",
                       name);
    request->ndim = axes;
    request->image_count += images;
    return SKERRY_OK;
}

static skerry_status check_companion(const skerry_array *arrays, size_t index, const char *name,
                                     const skerry_array *image, bool written) {
    const skerry_array *array = &arrays[index];
    SK_TRY(written ? sk_check_output(array, name, image) : sk_check_alike(array, name, image));
    if (array->type != arrays->type)
        return sk_fail(SKERRY_ERROR_TYPE, "%s differs in type within the batch", name);
    return SKERRY_OK;
}

static skerry_status check_arrays(sk_request *request) {
    for (size_t i = 0; i < request->count; i++) {
        const skerry_array *image = &request->images[i];
        skerry_status status =
            request->sizing ? sk_check_layout(image, "image") : sk_check_array(image, "image");
        if (!status) status = check_image(request, image, "image");
        if (!status && request->outputs)
            status = check_companion(request->outputs, i, "out", image, true);
        if (!status && request->intensities)
            status = check_companion(request->intensities, i, "intensity", image, false);
        if (status && request->count > 1)
            return sk_fail(status, "array %zu of the batch: %s", i, skerry_error_message());
        SK_TRY(status);
    }
    return SKERRY_OK;
}

typedef struct {
    sk_span span;
    bool written;
} extent;

static int compare_extents(const void *a, const void *b) {
    const uintptr_t left = ((const extent *)a)->span.begin, right = ((const extent *)b)->span.begin;
    return (left > right) - (left < right);
}

static bool is_same_view(const skerry_array *a, const skerry_array *b) {
    int64_t a_strides[SKERRY_MAX_AXES], b_strides[SKERRY_MAX_AXES];
    sk_get_strides(a, a_strides);
    sk_get_strides(b, b_strides);
    bool same = a->data == b->data && skerry_type_size(a->type) == skerry_type_size(b->type);
    for (int axis = 0; axis < a->ndim; axis++)
        same &= a->shape[axis] < 2 || a_strides[axis] == b_strides[axis];
    return same;
}

// Sweeps over the spans in order of address, so that a long batch costs no more than a sort.
static skerry_status check_overlap(const sk_request *request) {
    extent few[3],
        *extents = request->count == 1 ? few : sk_allocate(3 * request->count, sizeof *extents);
    if (!extents) return SKERRY_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < request->count; i++) {
        const skerry_array *image = &request->images[i], *output = &request->outputs[i];
        if (!sk_element_count(image)) continue;
        extents[count++] = (extent){sk_array_span(output), true};
        if (request->action != SK_WRITE_COMPRESSED || !is_same_view(image, output))
            extents[count++] = (extent){sk_array_span(image), false};
        if (request->intensities)
            extents[count++] = (extent){sk_array_span(&request->intensities[i]), false};
    }
    qsort(extents, count, sizeof *extents, compare_extents);
    uintptr_t ends[2] = {0, 0}; // of what is read, and of what is written
    bool overlap = false, interleaved = false, shared = false;
    for (size_t i = 0; i < count; i++) {
        const extent *next = &extents[i];
        overlap |= next->span.begin < ends[!next->written];
        interleaved |= next->written && next->span.begin < ends[true];
        ends[next->written] = SK_MAX(ends[next->written], next->span.end);
    }
    if (extents != few) free(extents);
    if (interleaved) SK_TRY(sk_may_share_elements(request->outputs, request->count, &shared));
    if (shared)
        REFUSE("out names the same memory for two images, or parts of one buffer that interleave "
               "irregularly");
    if (overlap) REFUSE("out overlaps the memory of an input");
    return SKERRY_OK;
}

static skerry_status check_label_type(sk_request *request) {
    switch (request->outputs->type) {
    case SKERRY_UINT16: request->label_limit = UINT16_MAX; return SKERRY_OK;
    case SKERRY_INT32: request->label_limit = INT32_MAX; return SKERRY_OK;
    case SKERRY_UINT32: request->label_limit = UINT32_MAX; return SKERRY_OK;
    case SKERRY_INT64: request->label_limit = INT64_MAX; return SKERRY_OK;
    default:
        return sk_fail(SKERRY_ERROR_TYPE,
                       "the labels (out or dtype) must be int32, uint32, uint16 or int64");
    }
}

skerry_status sk_check_table(const skerry_table *table, const skerry_measure_options *measuring) {
    if (!table) REFUSE("table is a null pointer");
    SK_TRY(sk_check_reserved(measuring->reserved, sizeof measuring->reserved));
    SK_TRY(sk_check_reserved(table->reserved, sizeof table->reserved));
    for (int axis = 0; axis < 3; axis++)
        if (!isfinite(measuring->spacing[axis]) || measuring->spacing[axis] < 0)
            REFUSE("spacing must be positive and finite");
    return SKERRY_OK;
}

static skerry_status check_measuring(sk_request *request) {
    const skerry_measure_options *measuring = request->measuring;
    SK_TRY(sk_check_table(request->table, measuring));
    if (measuring->unconnected && request->outputs)
        REFUSE("an unconnected table has no labels to go with it");
    request->settings.moments = measuring->moments;
    if (measuring->unconnected) {
        request->settings.least_row = request->settings.min_size;
        request->settings.min_size = 0;
    }
    if (request->intensities && request->count) {
        request->settings.intensity_type = sk_nonzero_rule(request->intensities->type);
        request->settings.intensity_size = skerry_type_size(request->intensities->type);
    }
    return SKERRY_OK;
}

static skerry_status choose_mode(sk_request *request) {
    const skerry_label_options *options = request->options;
    sk_settings *settings = &request->settings;
    const skerry_type type = request->images->type;
    const bool binary =
        options->mode == SKERRY_MODE_BINARY || options->threshold.kind || options->invert;
    if (sk_type_is_float(type) && request->action == SK_WRITE_COMPRESSED)
        return sk_fail(SKERRY_ERROR_TYPE, "compress takes integer labels, not %s",
                       skerry_type_name(type));
    if (sk_type_is_float(type) && !binary && options->mode == SKERRY_MODE_DEFAULT)
        REFUSE("the image is %s, and labelling a probability map by value gives one component a "
               "pixel: "
               "pass threshold, binary=True, or binary=False to label by value anyway",
               skerry_type_name(type));
    bool has_background;
    SK_TRY(sk_make_rule(type, options, &settings->rule, &settings->background, &has_background));
    settings->by_value = !binary && !(type == SKERRY_BOOL && has_background &&
                                      request->action != SK_WRITE_COMPRESSED);
    settings->input_size = skerry_type_size(type);
    if (request->action != SK_WRITE_VALUES) return SKERRY_OK;

    if (options->no_background || (!has_background && !binary))
        REFUSE("clean needs a background that %s can hold, to put in place of what it drops",
               skerry_type_name(type));
    if (binary || (type == SKERRY_BOOL && !settings->background)) settings->action = SK_WRITE_MASK;
    const skerry_type wanted = binary ? SKERRY_BOOL : type;
    if (request->outputs && request->outputs->type != wanted)
        return sk_fail(SKERRY_ERROR_TYPE, "out must be %s for this cleaning",
                       skerry_type_name(wanted));
    return SKERRY_OK;
}

skerry_status sk_check_request(sk_request *request) {
    const skerry_label_options *options = request->options;
    SK_TRY(check_options(request));
    if (request->count && !request->images) REFUSE("images is a null pointer");
    if (request->count && !request->outputs && !request->sizing &&
        request->action != SK_WRITE_NOTHING)
        REFUSE("out is a null pointer");
    if (options->numbering == SKERRY_NUMBER_FIRST_PIXEL) request->action = SK_WRITE_FIRST_PIXELS;
    sk_settings *settings = &request->settings;
    *settings = (sk_settings){.action = request->action,
                              .reach = options->connectivity ? 1 : 3,
                              .largest = options->largest,
                              .min_size = options->min_size > 1 ? options->min_size : 0};
    request->label_limit = UINT64_MAX;
    const bool has_outputs = request->count && request->outputs;
    if (has_outputs && request->action != SK_WRITE_VALUES) SK_TRY(check_label_type(request));
    SK_TRY(check_arrays(request));
    if (request->measuring) SK_TRY(check_measuring(request));
    if (request->counts32 && request->count &&
        (request->images->location == SKERRY_HOST || options->execution.device))
        REFUSE("counts32 is for arrays on a GPU, with no device named");
    if (!request->count) return SKERRY_OK;

    SK_TRY(choose_mode(request));
    request->location = request->images->location;
    settings->indirect = request->images->indirect;
    settings->alike = request->images->indirect == SKERRY_DESCRIBED_ALIKE;
    if (has_outputs) settings->output_size = skerry_type_size(request->outputs->type);
    if (!settings->indirect) return has_outputs ? check_overlap(request) : SKERRY_OK;
    if (request->table || request->action == SK_WRITE_VALUES || options->wrap ||
        sk_needs_areas(settings))
        REFUSE("indirect arrays can only be labelled or compressed, without wrap or size filters");
    return SKERRY_OK;
}
