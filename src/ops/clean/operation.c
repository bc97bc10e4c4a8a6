// Cleaning: its entry, and its typed calls.
#include "core/status.h"
#include "image/call.h"
#include "image/foreground.h"
#include "ops/clean/clean.h"
#include "ops/operations.h"
#include "runs/components.h"
#include "runs/options.h"

static const sk_option clean_options[] = {
    {"fill_holes", sk_set_limit, offsetof(skerry_clean_options, fill_holes), 0},
    {"joint", sk_set_flag, offsetof(skerry_clean_options, joint)},
    {"spacing", sk_set_spacing},
    {0}};

typedef struct {
    sk_cleaning cleaning;
    sk_components finding;
    sk_by_rows by_rows;
} parameters;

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

skerry_status sk_set_up_cleaning(const sk_request *request, const skerry_label_options *options,
                                 sk_background background, int64_t fill_holes,
                                 sk_cleaning *cleaning) {
    const skerry_type type = request->types[SK_INPUT];
    const bool binary = sk_is_binary(options);
    if (fill_holes < 0) SK_REFUSE("fill_holes cannot be negative");
    if (options->no_background || (!background.exists && !binary && request->operands.count))
        SK_REFUSE("clean needs a background that %s can hold, and so does fill_holes",
                  skerry_type_name(type));
    cleaning->makes_mask = binary || (type == SKERRY_BOOL && !background.bits);
    cleaning->background = cleaning->makes_mask ? 0 : background.bits;
    cleaning->dropping.output_size = binary ? 1 : skerry_type_size(type);
    cleaning->fills = fill_holes;
    cleaning->classes = fill_holes && options->values ? options : NULL;
    cleaning->type = type;
    cleaning->filling = holes_of(cleaning, fill_holes < request->largest_image ? fill_holes : 0);
    return SKERRY_OK;
}

// Classes that are joined are found as a mask, whose components keep the input's values.
static skerry_status check_selection(sk_request *request, const skerry_clean_options *options) {
    parameters *all = request->parameters;
    sk_labelling *labelling = &all->finding.labelling;
    sk_by_rows *by_rows = &all->by_rows;
    *labelling = all->cleaning.dropping;
    *by_rows = (sk_by_rows){&sk_label_backends, .gives = SK_GIVES_CLEANED,
                            .input = sk_elements_of(&all->cleaning)};
    const bool joins = options->joint && labelling->by_value;
    if (joins) labelling->by_value = false;
    SK_TRY(sk_begin_selection(request, &options->label, &all->finding));
    SK_TRY(sk_set_up_selection(&options->label, joins, &all->finding, &by_rows->selection));
    all->cleaning.dropping.choice = labelling->choice;
    if (!by_rows->selection.options) return SKERRY_OK;
    all->cleaning.by_rows = by_rows;
    if ((by_rows->joins_classes = joins && options->label.values)) sk_label_mask_instead(labelling);
    return sk_set_up_by_rows(request, &all->finding, by_rows);
}

static skerry_status check(sk_request *request) {
    const skerry_clean_options *options = (const void *)request->options;
    sk_cleaning *cleaning = request->parameters;
    sk_background background;
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    SK_TRY(sk_check_labelling(request, &options->label, &cleaning->dropping, &background));
    if (sk_reshapes(&options->label))
        SK_REFUSE("clean takes no split, and has a fill_holes of its own");
    if (sk_has_spacing(&options->label) && !options->label.keep_count)
        SK_REFUSE("spacing needs keep");
    SK_TRY(sk_set_up_cleaning(request, &options->label, background, options->fill_holes, cleaning));
    if (sk_selects(&options->label) || options->joint || request->call->operands[SK_INTENSITY])
        SK_TRY(check_selection(request, options));
    return sk_require_type(request, SK_OUTPUT,
                           sk_is_binary(&options->label) ? SKERRY_BOOL : request->types[SK_INPUT]);
}

const sk_operation sk_clean_operation = {
    {"clean", {{"image"}, {"out", true}, SK_INTENSITY_ROLE}},
    .options = {sk_labelling_options, clean_options, sk_selection_options},
    .parameter_size = sizeof(parameters),
    .check = check,
    .backends = &sk_clean_backends,
    .cost = sk_labelling_cost,
    .place = sk_place_selecting,
};

skerry_status skerry_clean(skerry_context *context, const skerry_array *images,
                           const skerry_array *outputs, size_t count,
                           const skerry_clean_options *options) {
    return skerry_run(
        context, &(skerry_call){&sk_clean_operation.about,
                                options,
                                count,
                                {images, outputs, options ? options->label.intensities : NULL}});
}

skerry_status skerry_clean_workspace_size(const skerry_array *images, size_t count,
                                          const skerry_clean_options *options, size_t *bytes) {
    return sk_workspace_size(
        &(skerry_call){&sk_clean_operation.about,
                       options,
                       count,
                       {images, NULL, options ? options->label.intensities : NULL}},
        bytes);
}
