// Cleaning: its entry, and its typed calls.
#include "core/status.h"
#include "image/call.h"
#include "image/foreground.h"
#include "ops/clean/clean.h"
#include "ops/operations.h"
#include "runs/components.h"
#include "runs/options.h"

// True stands for any size.
static skerry_status set_limit(const sk_option *option, void *member, const skerry_setting *value) {
    SK_TRY(sk_set_int64(option, member, value));
    if (value->kind == SKERRY_SETTING_FLAG && value->number.as_int) *(int64_t *)member = INT64_MAX;
    return SKERRY_OK;
}

static const sk_option clean_options[] = {
    {"fill_holes", set_limit, offsetof(skerry_clean_options, fill_holes), 0}, {0}};

// Holes are the face-connected components of the output's background that reach no border.
static sk_labelling holes_of(const sk_cleaning *cleaning, uint64_t max_size) {
    const uint32_t size = cleaning->dropping.output_size;
    sk_labelling holes = {cleaning->makes_mask ? sk_nonzero_rule(SKERRY_BOOL)
                                               : cleaning->dropping.rule,
                          {.max_size = max_size, .enclosed = true},
                          size,
                          size,
                          .connectivity = 1};
    holes.rule.inside = !holes.rule.inside;
    holes.rule.takes_nan = true;
    return holes;
}

static skerry_status check(sk_request *request) {
    const skerry_clean_options *options = (const void *)request->options;
    sk_cleaning *cleaning = request->parameters;
    const skerry_type type = request->types[SK_INPUT];
    const bool binary = sk_is_binary(&options->label);
    sk_background background;
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    SK_TRY(sk_check_labelling(request, &options->label, &cleaning->dropping, &background));
    if (options->fill_holes < 0) SK_REFUSE("fill_holes cannot be negative");
    if (options->label.no_background || (!background.exists && !binary && request->operands.count))
        SK_REFUSE("clean needs a background that %s can hold, to put in place of what it drops",
                  skerry_type_name(type));
    SK_TRY(sk_require_type(request, SK_OUTPUT, binary ? SKERRY_BOOL : type));

    cleaning->makes_mask = binary || (type == SKERRY_BOOL && !background.bits);
    cleaning->background = cleaning->makes_mask ? 0 : background.bits;
    cleaning->dropping.output_size = skerry_type_size(request->types[SK_OUTPUT]);
    cleaning->fills = options->fill_holes;
    cleaning->filling =
        holes_of(cleaning, options->fill_holes < request->largest_image ? options->fill_holes : 0);
    return SKERRY_OK;
}

const sk_operation sk_clean_operation = {
    {"clean", {{"image"}, {"out", true}}},
    .options = {sk_labelling_options, clean_options},
    .parameter_size = sizeof(sk_cleaning),
    .check = check,
    .backends = &(const sk_backends){sk_clean_on_host, sk_clean_on_gpu, sk_clean_workspace},
    .cost = sk_labelling_cost,
};

skerry_status skerry_clean(skerry_context *context, const skerry_array *images,
                           const skerry_array *outputs, size_t count,
                           const skerry_clean_options *options) {
    return skerry_run(context,
                      &(skerry_call){&sk_clean_operation.about, options, count, {images, outputs}});
}

skerry_status skerry_clean_workspace_size(const skerry_array *images, size_t count,
                                          const skerry_clean_options *options, size_t *bytes) {
    return sk_workspace_size(&(skerry_call){&sk_clean_operation.about, options, count, {images}},
                             bytes);
}
