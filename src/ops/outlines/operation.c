// Outlines: their entry, and their typed call.
#include "core/status.h"
#include "ops/operations.h"
#include "ops/outlines/outlines.h"
#include "runs/options.h"

#include <string.h>

static skerry_status set_through(const sk_option *option, void *member,
                                 const skerry_setting *value) {
    if (value->kind != SKERRY_SETTING_TEXT) return sk_wrong_kind(option, "'corners' or 'centres'");
    *(bool *)member = !strcmp(value->text, "centres") || !strcmp(value->text, "centers");
    if (*(bool *)member || !strcmp(value->text, "corners")) return SKERRY_OK;
    SK_REFUSE("through is '%s'; it must be 'corners' or 'centres'", value->text);
}

static const sk_option own_options[] = {
    {"through", set_through, offsetof(skerry_outlines_options, centres)},
    {"connected", sk_set_opposite, offsetof(skerry_outlines_options, unconnected)},
    {0}};

static skerry_status check(sk_request *request) {
    const skerry_outlines_options *options = (const void *)request->options;
    sk_outlining *asked = request->parameters;
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    SK_TRY(sk_require_planes(request));
    SK_TRY(sk_check_inner_labelling(request, options->unconnected));
    if (options->centres && asked->steps.splitting.regions.labelling.connectivity == 1)
        SK_REFUSE("outlines through centres need a connectivity of 8");
    asked->centres = options->centres;
    asked->nesting = request->operation->about.nesting;
    request->results.record_size = sizeof(uint64_t);
    request->table_needs_host = false;
    return SKERRY_OK;
}

const sk_operation sk_outlines_operation = {
    {"outlines",
     {{"image"}, [SK_INTENSITY] = SK_INTENSITY_ROLE},
     .nesting = &(const skerry_nesting){{"points", "ring_offsets", "polygon_offsets",
                                         "object_offsets", "image_offsets"},
                                        SKERRY_INT32,
                                        2}},
    .options = {sk_labelling_options, own_options, sk_step_options, sk_selection_options},
    .parameter_size = sizeof(sk_outlining),
    .check = check,
    .backends = &(const sk_backends){sk_outline_on_host, sk_outline_on_gpu},
};

_Static_assert(sizeof(skerry_outlines_options) <= sizeof(skerry_any_options),
               "the options must fit");

skerry_status skerry_outlines(skerry_context *context, const skerry_array *images, size_t count,
                              skerry_ragged *outlines, const skerry_outlines_options *options) {
    return skerry_run(context,
                      &(skerry_call){&sk_outlines_operation.about,
                                     options,
                                     count,
                                     {images, NULL, options ? options->label.intensities : NULL},
                                     .ragged = outlines});
}
