// The watershed: its entry, and its typed calls.
#include "core/array.h"
#include "core/status.h"
#include "image/call.h"
#include "image/foreground.h"
#include "ops/operations.h"
#include "ops/watershed/watershed.h"
#include "runs/options.h"

#include <math.h>

const sk_backends sk_watershed_backends = {sk_watershed_on_host, sk_watershed_on_gpu,
                                           sk_watershed_workspace};

static double cost(const void *parameters, const skerry_array *images) {
    (void)parameters, (void)images;
    return 1e-8;
}

static skerry_status check_prominence(double prominence) {
    if (!(prominence >= 0)) SK_REFUSE("prominence must be a number of at least 0");
    return SKERRY_OK;
}

// The pixels of a smooth outline give it peaks of up to about half a pixel, and more along a ridge.
skerry_status sk_set_up_splitting(const sk_request *request, const skerry_label_options *options,
                                  const double spacing[3], int32_t spacing_axes,
                                  sk_watershed *asked) {
    const sk_labelling *labelling = &asked->regions.labelling;
    sk_distancing *distancing = &asked->distancing;
    SK_TRY(sk_set_up_distances(request, labelling, spacing, spacing_axes, false, distancing));
    distancing->result = SK_COSTS;
    asked->flooding = (sk_flooding){
        {{labelling->rule, labelling->input_size}}, labelling->connectivity, .of_distances = true};
    if (options->prominence.kind)
        return check_prominence(asked->flooding.prominence = sk_scalar_value(options->prominence));
    for (int axis = 0; request->axis_counts >> (axis + 1); axis++)
        asked->flooding.prominence =
            fmax(asked->flooding.prominence, distancing->spacing[axis] / 2);
    asked->flooding.share = 0.02;
    return SKERRY_OK;
}

#define AT(member) offsetof(skerry_watershed_options, member)

static const sk_option watershed_options[] = {{"connectivity", sk_set_int32, AT(connectivity), 1},
                                              {"wrap", sk_set_axes, AT(wrap), -3},
                                              {"prominence", sk_set_real, AT(prominence)},
                                              {0}};

static bool is_integer(skerry_type type) { return type != SKERRY_BOOL && !sk_type_is_float(type); }

static skerry_status check_markers(sk_request *request, const skerry_watershed_options *options) {
    const skerry_type markers = request->types[SK_MARKERS];
    skerry_type *labels = &request->types[SK_OUTPUT];
    if (options->prominence)
        SK_REFUSE("prominence chooses the markers, so it cannot go with given ones");
    if (!is_integer(markers))
        return sk_fail(SKERRY_ERROR_TYPE, "markers must be integers, not %s: label them first",
                       skerry_type_name(markers));
    if (!*labels) *labels = markers;
    const bool is_wider = skerry_type_size(*labels) > skerry_type_size(markers) &&
                          sk_type_is_signed(*labels) >= sk_type_is_signed(markers);
    if (*labels != markers && !(is_integer(*labels) && is_wider))
        return sk_fail(SKERRY_ERROR_TYPE,
                       "out's type or dtype must hold all values of the markers' %s",
                       skerry_type_name(markers));
    return SKERRY_OK;
}

static skerry_status check(sk_request *request) {
    const skerry_watershed_options *options = (const void *)request->options;
    sk_watershed *asked = request->parameters;
    sk_flooding *flooding = &asked->flooding;
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    SK_TRY(sk_check_neighbours(request, options->wrap, options->connectivity,
                               &flooding->connectivity));
    SK_TRY(check_prominence(flooding->prominence = options->prominence));
    SK_TRY(request->types[SK_MARKERS] ? check_markers(request, options)
                                      : sk_choose_label_type(request));
    for (int operand = 0; operand < SKERRY_MAX_OPERANDS; operand++) {
        const skerry_type type = request->types[operand];
        if (type)
            flooding->kinds[operand] =
                (sk_element_kind){sk_nonzero_rule(type), skerry_type_size(type)};
    }
    asked->regions.labelling = (sk_labelling){.output_size = flooding->kinds[SK_OUTPUT].size,
                                              .connectivity = flooding->connectivity};
    return SKERRY_OK;
}

const sk_operation sk_watershed_operation = {
    {"watershed", {{"heights"}, {"out", true}, {"markers", false, true}, {"mask", false, true}}},
    .options = {watershed_options},
    .parameter_size = sizeof(sk_watershed),
    .check = check,
    .backends = &sk_watershed_backends,
    .cost = cost,
};

static skerry_call call_of(const skerry_array *heights, const skerry_array *labels, size_t count,
                           const skerry_watershed_options *options) {
    return (skerry_call){
        &sk_watershed_operation.about,
        options,
        count,
        {heights, labels, options ? options->markers : NULL, options ? options->masks : NULL}};
}

skerry_status skerry_watershed(skerry_context *context, const skerry_array *heights,
                               const skerry_array *labels, size_t count,
                               const skerry_watershed_options *options) {
    const skerry_call call = call_of(heights, labels, count, options);
    return skerry_run(context, &call);
}

skerry_status skerry_watershed_workspace_size(const skerry_array *heights, size_t count,
                                              const skerry_watershed_options *options,
                                              size_t *bytes) {
    const skerry_call call = call_of(heights, NULL, count, options);
    return sk_workspace_size(&call, bytes);
}
