// Distances and expanding: their entries, and their typed calls.
#include "core/array.h"
#include "core/status.h"
#include "image/call.h"
#include "ops/distance/distance.h"
#include "ops/operations.h"
#include "runs/options.h"

#include <math.h>

static const sk_backends backends = {sk_distance_on_host, sk_distance_on_gpu,
                                     sk_distance_workspace};

static double cost(const void *parameters, const skerry_array *images) {
    (void)images;
    return ((const sk_distancing *)parameters)->result == SK_DISTANCES ? 1.5e-9 : 3e-9;
}

static skerry_status check_common(sk_request *request, const skerry_label_options *options,
                                  bool border, sk_background *background) {
    sk_labelling labelling = {0};
    SK_TRY(sk_check_labelling(request, options, &labelling, background));
    if (options->connectivity || options->min_size || options->largest || options->numbering ||
        sk_reshapes(options) || sk_selects(options))
        SK_REFUSE("%s finds no components, so it takes no connectivity, min_size, largest, "
                  "keep, values, fill_holes or split",
                  request->operation->about.name);
    return sk_set_up_distances(request, &labelling, options->spacing, options->spacing_axes, border,
                               request->parameters);
}

// ---- Distances ----

static const sk_option distance_options[] = {
    {"spacing", sk_set_spacing},
    {"squared", sk_set_flag, offsetof(skerry_distance_options, squared)},
    {"signed", sk_set_flag, offsetof(skerry_distance_options, is_signed)},
    {"border", sk_set_flag, offsetof(skerry_distance_options, border)},
    {0}};

static skerry_status check_squares_fit(const sk_request *request, const sk_distancing *asked) {
    const char *type = skerry_type_name(request->types[SK_OUTPUT]);
    for (size_t i = 0; i < request->operands.count; i++) {
        const skerry_array *image = &request->operands.lists[SK_INPUT][i];
        const int axes = sk_image_axes(&request->operands, image);
        const int64_t *shape = image->shape + image->ndim - axes;
        const sk_metric metric = sk_choose_metric(asked, axes, shape);
        const double unit = rint(metric.unit);
        if (fabs(metric.unit - unit) > 1e-12 * unit)
            SK_REFUSE("with this spacing, squared distances are not whole numbers, as %s needs",
                      type);
        int64_t across = 0, one_step = 0;
        for (int axis = 0; axis < axes; axis++) {
            across += metric.weights[axis] * (shape[axis] - 1) * (shape[axis] - 1);
            if (metric.borders >> axis & 1) one_step = SK_MAX(one_step, metric.weights[axis]);
        }
        const int64_t most = sk_element_count(image) ? SK_MAX(across, one_step) : 0;
        if (unit >= 0x1p63 || (uint64_t)most > asked->greatest / (uint64_t)unit)
            return sk_fail(
                SKERRY_ERROR_OVERFLOW,
                "a squared distance in this image can be %.0f, which is too large for %s",
                (double)most * unit, type);
    }
    return SKERRY_OK;
}

static skerry_status check_distance(sk_request *request) {
    const skerry_distance_options *options = (const void *)request->options;
    sk_distancing *asked = request->parameters;
    sk_background background;
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    SK_TRY(check_common(request, &options->label, options->border, &background));

    skerry_type *types = request->types;
    if (!types[SK_OUTPUT]) types[SK_OUTPUT] = SKERRY_FLOAT32;
    if (!request->operands.lists[SK_NEAREST]) types[SK_NEAREST] = SKERRY_INT32;
    if (types[SK_NEAREST] != SKERRY_INT32 && types[SK_NEAREST] != SKERRY_INT64)
        return sk_fail(SKERRY_ERROR_TYPE, "nearest must be int32 or int64");
    asked->is_signed = options->is_signed;
    const skerry_type type = types[SK_OUTPUT];
    asked->form = type == SKERRY_FLOAT32   ? (options->squared ? SK_FLOAT_SQUARE : SK_FLOAT_ROOT)
                  : type == SKERRY_FLOAT64 ? (options->squared ? SK_DOUBLE_SQUARE : SK_DOUBLE_ROOT)
                                           : SK_WHOLE_SQUARE;
    asked->output_size = skerry_type_size(type);
    if (request->operands.lists[SK_NEAREST])
        asked->index_size = skerry_type_size(types[SK_NEAREST]);
    if (asked->form != SK_WHOLE_SQUARE) return SKERRY_OK;

    const bool has_sign = sk_type_is_signed(type);
    if (!options->squared || type == SKERRY_BOOL || sk_type_is_float(type))
        return sk_fail(
            SKERRY_ERROR_TYPE,
            "out's type or dtype must be float32 or float64, or an integer for squared distances");
    if (asked->is_signed && !has_sign)
        return sk_fail(SKERRY_ERROR_TYPE, "signed distances do not fit %s", skerry_type_name(type));
    asked->greatest = sk_all_bits(asked->output_size) >> has_sign;
    return check_squares_fit(request, asked);
}

const sk_operation sk_distance_operation = {
    {"distance", {{"image"}, {"out", true}, {"nearest", true, true, true}}},
    .options = {sk_labelling_options, distance_options},
    .parameter_size = sizeof(sk_distancing),
    .check = check_distance,
    .backends = &backends,
    .cost = cost,
};

static skerry_call distance_call(const skerry_array *images, const skerry_array *distances,
                                 size_t count, const skerry_distance_options *options) {
    return (skerry_call){&sk_distance_operation.about,
                         options,
                         count,
                         {images, distances, options ? options->nearest : NULL}};
}

skerry_status skerry_distance(skerry_context *context, const skerry_array *images,
                              const skerry_array *distances, size_t count,
                              const skerry_distance_options *options) {
    const skerry_call call = distance_call(images, distances, count, options);
    return skerry_run(context, &call);
}

skerry_status skerry_distance_workspace_size(const skerry_array *images, size_t count,
                                             const skerry_distance_options *options,
                                             size_t *bytes) {
    const skerry_call call = distance_call(images, NULL, count, options);
    return sk_workspace_size(&call, bytes);
}

// ---- Expanding ----

static const sk_option expand_options[] = {
    {"spacing", sk_set_spacing},
    {"distance", sk_set_real, offsetof(skerry_expand_options, distance)},
    {"border", sk_set_flag, offsetof(skerry_expand_options, border)},
    {0}};

static skerry_status check_expand(sk_request *request) {
    const skerry_expand_options *options = (const void *)request->options;
    sk_distancing *asked = request->parameters;
    const bool shrinks = options->distance < 0;
    sk_background background;
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    if (isnan(options->distance)) SK_REFUSE("distance is not a number");
    SK_TRY(check_common(request, &options->label, options->border && shrinks, &background));
    SK_TRY(sk_require_type(request, SK_OUTPUT, request->types[SK_INPUT]));

    sk_labelling *labelling = &asked->labelling;
    asked->result = shrinks ? SK_SHRUNK : SK_GROWN;
    asked->radius = fabs(options->distance);
    asked->output_size = labelling->input_size;
    asked->background = background.bits;
    asked->has_background =
        shrinks && background.exists &&
        !sk_is_foreground(&labelling->rule, background.bits, labelling->input_size);
    labelling->by_value &= shrinks;
    if (!asked->has_background && (labelling->by_value || asked->border) && request->operands.count)
        SK_REFUSE("shrinking needs a background value that %s can hold, to put in place of what it "
                  "removes",
                  skerry_type_name(request->types[SK_INPUT]));
    return SKERRY_OK;
}

const sk_operation sk_expand_operation = {
    {"expand", {{"image"}, {"out", true}}},
    .options = {sk_labelling_options, expand_options},
    .parameter_size = sizeof(sk_distancing),
    .check = check_expand,
    .backends = &backends,
    .cost = cost,
};

skerry_status skerry_expand(skerry_context *context, const skerry_array *images,
                            const skerry_array *outputs, size_t count,
                            const skerry_expand_options *options) {
    return skerry_run(
        context, &(skerry_call){&sk_expand_operation.about, options, count, {images, outputs}});
}

skerry_status skerry_expand_workspace_size(const skerry_array *images, size_t count,
                                           const skerry_expand_options *options, size_t *bytes) {
    return sk_workspace_size(&(skerry_call){&sk_expand_operation.about, options, count, {images}},
                             bytes);
}
