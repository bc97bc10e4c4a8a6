// Labelling and measuring: their entries, and their typed calls.
#include "blocks/divide.h"
#include "core/status.h"
#include "image/call.h"
#include "image/foreground.h"
#include "image/place.h"
#include "ops/label/label.h"
#include "ops/operations.h"
#include "runs/options.h"
#include "table/table.h"

// True is the default prominence, and a number is the prominence.
static skerry_status set_split(const sk_option *option, void *member, const skerry_setting *value) {
    skerry_label_options *options = member;
    if (value->kind == SKERRY_SETTING_FLAG) return sk_set_flag(option, &options->split, value);
    if (value->kind != SKERRY_SETTING_NUMBER)
        return sk_wrong_kind(option, "True, False or a prominence");
    options->split = true;
    options->prominence = value->number;
    return SKERRY_OK;
}

const sk_option sk_step_options[] = {
    {"fill_holes", sk_set_limit, offsetof(skerry_label_options, fill_holes), 0},
    {"split", set_split},
    {"spacing", sk_set_spacing},
    {0}};

// The later steps read a copy. If that is a mask, components keep the input's values.
static skerry_status set_up_filling(const sk_request *request, const skerry_label_options *options,
                                    sk_background background) {
    sk_label_steps *steps = request->parameters;
    sk_labelling *labelling = &steps->splitting.regions.labelling;
    steps->filling.dropping = *labelling;
    steps->filling.dropping.choice = (sk_choice){0};
    SK_TRY(sk_set_up_cleaning(request, options, background, options->fill_holes, &steps->filling));
    if (sk_is_binary(options)) sk_label_mask_instead(labelling);
    return SKERRY_OK;
}

static skerry_status check_early_steps(const sk_request *request, const double spacing[3],
                                       int32_t spacing_axes, sk_background background) {
    const skerry_label_options *options = (const void *)request->options;
    sk_label_steps *steps = request->parameters;
    if (options->prominence.kind && !options->split) SK_REFUSE("prominence needs split");
    if (options->numbering ||
        (request->operands.count && request->operands.lists[SK_INPUT]->indirect))
        SK_REFUSE("split and fill_holes take neither indirect arrays nor numbering by first pixel");
    if (options->fill_holes) SK_TRY(set_up_filling(request, options, background));
    return options->split
               ? sk_set_up_splitting(request, options, spacing, spacing_axes, &steps->splitting)
               : SKERRY_OK;
}

// `spacing` is for splitting.
static skerry_status check_components(sk_request *request, const double spacing[3],
                                      int32_t spacing_axes) {
    const skerry_label_options *options = (const void *)request->options;
    sk_components *wanted = request->parameters;
    sk_results *results = &request->results;
    sk_background background;
    SK_TRY(sk_check_labelling(request, options, &wanted->labelling, &background));
    if (sk_reshapes(options)) SK_TRY(check_early_steps(request, spacing, spacing_axes, background));
    SK_TRY(sk_choose_label_type(request));
    if (request->operands.lists[SK_OUTPUT] || ((sk_label_steps *)wanted)->paints_scratch)
        wanted->labelling.output_size = skerry_type_size(request->types[SK_OUTPUT]);
    // Binary components need gaps between them, and so do the peaks of their pieces.
    if (!wanted->labelling.by_value && results->safe_pixels < INT64_MAX) results->safe_pixels *= 2;
    wanted->first_pixels = options->numbering == SKERRY_NUMBER_FIRST_PIXEL;
    if (!wanted->first_pixels) return SKERRY_OK;
    if (request->largest_image && (uint64_t)request->largest_image - 1 > results->count_limit)
        return sk_fail(SKERRY_ERROR_OVERFLOW,
                       "image has more pixels than the label type can index");
    *results = (sk_results){results->counts, .count_limit = UINT64_MAX, .safe_pixels = INT64_MAX};
    return SKERRY_OK;
}

// Gives a measuring one row for each value.
static skerry_status merge_values(const skerry_label_options *options, sk_components *wanted) {
    if (options->split)
        SK_REFUSE("split makes pieces, which a table with a row for each value (connected=False) "
                  "cannot show");
    wanted->measuring.unconnected = true;
    wanted->measuring.least_row = wanted->labelling.choice.min_size;
    wanted->labelling.choice.min_size = 0;
    return SKERRY_OK;
}

// For components whose measuring has its columns.
static skerry_status check_rows(sk_request *request, sk_row_output gives) {
    const skerry_label_options *options = (const void *)request->options;
    sk_components *wanted = request->parameters;
    sk_by_rows *by_rows = &((sk_label_steps *)request->parameters)->by_rows;
    if (sk_selects(options) || sk_paints_values(wanted))
        SK_TRY(sk_set_up_selection(options, false, wanted, &by_rows->selection));
    if (!by_rows->selection.options && !wanted->measuring.slotted && gives == SK_GIVES_LABELS)
        return SKERRY_OK;
    by_rows->backends = &sk_early_steps_backends;
    by_rows->gives = gives;
    return sk_set_up_by_rows(request, wanted, by_rows);
}

static skerry_status check_without_table(sk_request *request, sk_row_output gives) {
    const skerry_label_options *options = (const void *)request->options;
    if (sk_has_spacing(options) && !options->split && !options->keep_count)
        SK_REFUSE("spacing needs split, keep, or measure=True");
    SK_TRY(check_components(request, options->spacing, options->spacing_axes));
    if (!sk_selects(options) && !request->call->operands[SK_INTENSITY] && gives == SK_GIVES_LABELS)
        return SKERRY_OK;
    SK_TRY(sk_begin_selection(request, options, request->parameters));
    return check_rows(request, gives);
}

// Only a selection paints the numbers of rows that stand for values.
skerry_status sk_check_inner_labelling(sk_request *request, bool unconnected) {
    const skerry_label_options *options = (const void *)request->options;
    sk_label_steps *steps = request->parameters;
    sk_components *wanted = request->parameters;
    if (options->numbering) SK_REFUSE("numbering by first pixel goes only with plain labels");
    request->types[SK_OUTPUT] = SKERRY_UINT32;
    steps->paints_scratch = true;
    if (!unconnected) return check_without_table(request, SK_GIVES_LABELS);
    SK_TRY(check_components(request, options->spacing, options->spacing_axes));
    SK_TRY(sk_begin_selection(request, options, wanted));
    SK_TRY(merge_values(options, wanted));
    return check_rows(request, SK_GIVES_LABELS);
}

static skerry_status check_label(sk_request *request) {
    return check_without_table(request, SK_GIVES_LABELS);
}

static skerry_status check_sizes(sk_request *request) {
    skerry_type *type = &request->types[SK_OUTPUT];
    if (!*type && request->largest_image > INT32_MAX) *type = SKERRY_INT64;
    if (((const skerry_label_options *)request->options)->numbering)
        SK_REFUSE("sizes are not numbered");
    SK_TRY(check_without_table(request, SK_GIVES_SIZES));
    if ((uint64_t)request->largest_image <= request->results.count_limit) return SKERRY_OK;
    return sk_fail(SKERRY_ERROR_OVERFLOW, "image has more pixels than %s can count",
                   skerry_type_name(*type));
}

static double cost(const void *parameters, const skerry_array *images) {
    const sk_label_steps *steps = parameters;
    const double labelling =
        sk_labelling_cost(steps->filling.fills ? (const void *)&steps->filling : steps, images);
    return labelling * (steps->filling.fills ? 3 : 1) +
           (steps->splitting.flooding.of_distances ? 5e-9 : 0);
}

static skerry_status place(skerry_context *context, const sk_request *request) {
    return (sk_needs_whole_images(request) ? sk_place_selecting : sk_place_or_divide)(context,
                                                                                      request);
}

const sk_operation sk_label_operation = {
    {"label", {{"image"}, {"out", true}, SK_INTENSITY_ROLE}, .has_counts = true},
    .options = {sk_labelling_options, sk_step_options, sk_selection_options},
    .takes_indirect = true,
    .counts_alone = true,
    .parameter_size = sizeof(sk_label_steps),
    .check = check_label,
    .backends = &sk_label_steps_backends,
    .cost = cost,
    .place = place,
};

const sk_operation sk_sizes_operation = {
    {"sizes", {{"image"}, {"out", true}, SK_INTENSITY_ROLE}},
    .options = {sk_labelling_options, sk_step_options, sk_selection_options},
    .parameter_size = sizeof(sk_label_steps),
    .check = check_sizes,
    .backends = &sk_label_steps_backends,
    .cost = cost,
    .place = place,
};

static skerry_status set_spacing(const sk_option *option, void *member,
                                 const skerry_setting *value) {
    skerry_measure_options *options = member;
    return sk_read_spacing(option, value, options->spacing, &options->spacing_axes);
}

static const sk_option measure_options[] = {
    {"spacing", set_spacing},
    {"moments", sk_set_flag, offsetof(skerry_measure_options, moments)},
    {"connected", sk_set_opposite, offsetof(skerry_measure_options, unconnected)},
    {"columns", sk_set_text, offsetof(skerry_measure_options, columns)},
    {0}};

static skerry_status check_measure(sk_request *request) {
    const skerry_measure_options *options = (const void *)request->options;
    sk_components *wanted = request->parameters;
    if (sk_has_spacing(&options->label) || options->label.intensities)
        SK_REFUSE("measuring has a spacing and intensities of its own");
    SK_TRY(check_components(request, options->spacing, options->spacing_axes));
    if (wanted->first_pixels) SK_REFUSE("numbering by first pixel takes no table");

    wanted->measures = true;
    SK_TRY(sk_begin_measuring(request, &options->label, wanted));
    SK_TRY(sk_check_table(request->call->table, options, &wanted->measuring));
    SK_TRY(sk_choose_columns(&wanted->measuring, options->columns, options->moments));
    if (options->unconnected) SK_TRY(merge_values(&options->label, wanted));
    request->table_needs_host = wanted->measuring.least_row;
    SK_TRY(check_rows(request, SK_GIVES_LABELS));
    request->results.record_size = sk_region_size(&wanted->measuring.summing);
    request->results.image_offset = offsetof(sk_region, image);
    return SKERRY_OK;
}

static void list_columns(const sk_request *request, skerry_column *columns, size_t *count) {
    const sk_components *wanted = request->parameters;
    const sk_operands *operands = &request->operands;
    const bool is_batch = request->call->is_list || operands->count != 1 ||
                          operands->lists[SK_INPUT]->ndim > wanted->measuring.ndim;
    sk_list_columns(&wanted->measuring, is_batch, columns, count);
}

static skerry_status fill_table(const sk_request *request, const sk_plan *plan, sk_records *regions,
                                int64_t *counts, const sk_queue *queue) {
    const sk_components *wanted = request->parameters;
    return sk_fill_table(request->call->table, request->location, &wanted->measuring, plan, regions,
                         counts, queue);
}

const sk_operation sk_measure_operation = {
    {"measure", {{"image"}, {"out", true, true}, SK_INTENSITY_ROLE}, true, true},
    .options = {sk_labelling_options, measure_options, sk_step_options, sk_selection_options},
    .parameter_size = sizeof(sk_label_steps),
    .check = check_measure,
    .backends = &sk_label_steps_backends,
    .cost = cost,
    .place = place,
    .list_columns = list_columns,
    .fill_table = fill_table,
};

_Static_assert(sizeof(skerry_measure_options) <= sizeof(skerry_any_options),
               "the options must fit");

skerry_status skerry_label(skerry_context *context, const skerry_array *images,
                           const skerry_array *labels, size_t count, int64_t *counts,
                           const skerry_label_options *options) {
    return skerry_run(context,
                      &(skerry_call){&sk_label_operation.about,
                                     options,
                                     count,
                                     {images, labels, options ? options->intensities : NULL},
                                     counts});
}

skerry_status skerry_sizes(skerry_context *context, const skerry_array *images,
                           const skerry_array *sizes, size_t count,
                           const skerry_label_options *options) {
    return skerry_run(context,
                      &(skerry_call){&sk_sizes_operation.about,
                                     options,
                                     count,
                                     {images, sizes, options ? options->intensities : NULL}});
}

skerry_status skerry_label_workspace_size(const skerry_array *images, size_t count,
                                          const skerry_label_options *options, size_t *bytes) {
    return sk_workspace_size(&(skerry_call){&sk_label_operation.about,
                                            options,
                                            count,
                                            {images, NULL, options ? options->intensities : NULL}},
                             bytes);
}

skerry_status skerry_measure(skerry_context *context, const skerry_array *images,
                             const skerry_array *labels, size_t count, int64_t *counts,
                             skerry_table *table, const skerry_measure_options *options) {
    const skerry_array *intensities = options ? options->intensities : NULL;
    return skerry_run(context, &(skerry_call){&sk_measure_operation.about,
                                              options,
                                              count,
                                              {images, labels, intensities},
                                              counts,
                                              table});
}

skerry_status skerry_measure_columns(const skerry_array *images, size_t count,
                                     const skerry_measure_options *options, skerry_column *columns,
                                     size_t *column_count) {
    if (!column_count) SK_REFUSE("column_count is a null pointer");
    const skerry_array *intensities = options ? options->intensities : NULL;
    skerry_description description = {columns, *column_count};
    SK_TRY(skerry_describe(
        &(skerry_call){&sk_measure_operation.about, options, count, {images, NULL, intensities}},
        &description));
    *column_count = description.column_count;
    return SKERRY_OK;
}
