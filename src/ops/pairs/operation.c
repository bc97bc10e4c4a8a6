// Contacts, overlaps and comparing: their entries, and their typed calls.
#include "core/array.h"
#include "core/status.h"
#include "image/foreground.h"
#include "ops/operations.h"
#include "ops/pairs/scores.h"
#include "runs/options.h"

// ---- What they share. Their parameters all begin with a layout. ----

static skerry_status check_side(const sk_request *request, int side, sk_label_type *type) {
    const skerry_operation *about = &request->operation->about;
    const skerry_type given = request->types[side] ? request->types[side] : SKERRY_UINT8;
    if (sk_type_is_float(given))
        return sk_fail(SKERRY_ERROR_TYPE, "%s takes integer or bool labels, and %s is %s",
                       about->name, about->roles[side].name, skerry_type_name(given));
    *type = (sk_label_type){sk_nonzero_rule(given), skerry_type_size(given)};
    return SKERRY_OK;
}

static skerry_type label_column(const sk_request *request, int side) {
    return request->types[side] == SKERRY_UINT64 ? SKERRY_UINT64 : SKERRY_INT64;
}

static skerry_status check_table(sk_request *request, const sk_row_layout *layout) {
    const skerry_table *table = request->call->table;
    if (request->axis_counts & (request->axis_counts - 1))
        SK_REFUSE("the images of one table must have the same number of axes");
    *(sk_row_layout *)request->parameters = *layout;
    request->results.record_size = layout->count * sizeof(uint64_t);
    return table ? sk_check_reserved(table->reserved, sizeof table->reserved) : SKERRY_OK;
}

static void list_columns(const sk_request *request, skerry_column *columns, size_t *count) {
    const bool is_one = !request->call->is_list && request->operands.count == 1 &&
                        request->axis_counts == 1u << request->operands.lists[SK_A]->ndim;
    sk_list_cells(request->parameters, !is_one, columns, count);
}

static skerry_status fill_table(const sk_request *request, const sk_plan *plan, sk_records *rows,
                                int64_t *counts, const sk_queue *queue) {
    (void)plan, (void)counts;
    return sk_fill_cells(request->call->table, request->location, request->parameters, rows, queue);
}

// The options that take a spacing have it in one place.
_Static_assert(offsetof(skerry_contacts_options, spacing_axes) ==
                   offsetof(skerry_compare_options, spacing_axes),
               "set_spacing serves both");

static skerry_status set_spacing(const sk_option *option, void *member,
                                 const skerry_setting *value) {
    skerry_contacts_options *options = member;
    return sk_read_spacing(option, value, options->spacing, &options->spacing_axes);
}

static const sk_option neighbour_options[] = {
    {"connectivity", sk_set_int32, offsetof(skerry_contacts_options, connectivity), 1},
    {"spacing", set_spacing},
    {0}};

// ---- Contacts and overlaps ----

static const sk_backends counting = {sk_count_pairs_on_host, sk_count_pairs_on_gpu};

static double cost_of_counting(const void *parameters, const skerry_array *images) {
    (void)images;
    return ((const sk_pairs *)parameters)->pairing.kind == SK_CONTACTS ? 2e-9 : 1e-9;
}

static skerry_status check_pair_table(sk_request *request, int second_side, const char *count,
                                      const char *measure) {
    sk_label_type *types = ((sk_pairs *)request->parameters)->pairing.types;
    SK_TRY(check_side(request, SK_A, &types[SK_A]));
    SK_TRY(check_side(request, second_side, &types[SK_B]));
    return check_table(request, &(sk_row_layout){sizeof(sk_pair_row) / sizeof(uint64_t),
                                                 {{"image", SKERRY_INT64},
                                                  {"label_a", label_column(request, SK_A)},
                                                  {"label_b", label_column(request, second_side)},
                                                  {count, SKERRY_INT64},
                                                  {measure, SKERRY_FLOAT64}}});
}

static skerry_status check_contacts(sk_request *request) {
    const skerry_contacts_options *options = (const void *)request->options;
    sk_pairing *pairing = &((sk_pairs *)request->parameters)->pairing;
    double spacing[3];
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    SK_TRY(check_pair_table(request, SK_A, "num_pairs", "area"));
    SK_TRY(sk_check_neighbours(request, 0, options->connectivity ? options->connectivity : 1,
                               &pairing->connectivity));
    SK_TRY(
        sk_check_spacing(options->spacing, options->spacing_axes, request->axis_counts, spacing));
    const int axes = __builtin_ctz(request->axis_counts);
    pairing->kind = SK_CONTACTS;
    for (int across = 0; across < axes; across++) {
        pairing->face_areas[across] = 1;
        for (int axis = 0; axis < axes; axis++)
            if (axis != across) pairing->face_areas[across] *= spacing[axis];
    }
    return SKERRY_OK;
}

static skerry_status check_overlap(sk_request *request) {
    const skerry_overlap_options *options = (const void *)request->options;
    ((sk_pairs *)request->parameters)->pairing.kind = SK_OVERLAPS;
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    return check_pair_table(request, SK_B, "num_pixels", "iou");
}

const sk_operation sk_contacts_operation = {
    {"contacts", {{"labels"}}, .has_table = true},
    .options = {neighbour_options},
    .parameter_size = sizeof(sk_pairs),
    .check = check_contacts,
    .backends = &counting,
    .cost = cost_of_counting,
    .list_columns = list_columns,
    .fill_table = fill_table,
};

const sk_operation sk_overlap_operation = {
    {"overlap", {{"a"}, {"b"}}, .has_table = true},
    .parameter_size = sizeof(sk_pairs),
    .check = check_overlap,
    .backends = &counting,
    .cost = cost_of_counting,
    .list_columns = list_columns,
    .fill_table = fill_table,
};

skerry_status skerry_contacts(skerry_context *context, const skerry_array *labels, size_t count,
                              skerry_table *table, const skerry_contacts_options *options) {
    return skerry_run(
        context,
        &(skerry_call){&sk_contacts_operation.about, options, count, {labels}, .table = table});
}

skerry_status skerry_overlap(skerry_context *context, const skerry_array *a, const skerry_array *b,
                             size_t count, skerry_table *table,
                             const skerry_overlap_options *options) {
    return skerry_run(
        context,
        &(skerry_call){&sk_overlap_operation.about, options, count, {a, b}, .table = table});
}

// ---- Comparing ----

static skerry_status check_iou(double iou) {
    if (iou >= 0.5 && iou < 1) return SKERRY_OK;
    SK_REFUSE("iou is %g; it must be at least 0.5, so that matches are unique, and below 1", iou);
}

static skerry_status set_iou(const sk_option *option, void *member, const skerry_setting *value) {
    SK_TRY(sk_set_real(option, member, value));
    return check_iou(*(double *)member);
}

static const sk_option compare_options[] = {
    {"instances", sk_set_flag, offsetof(skerry_compare_options, instances)},
    {"iou", set_iou, offsetof(skerry_compare_options, iou)},
    {0}};

static skerry_status check_score_table(sk_request *request) {
    _Static_assert(sizeof(sk_scores) == SK_MOST_CELLS * sizeof(uint64_t), "a cell for each column");
    const bool is_unsigned = label_column(request, SK_A) == SKERRY_UINT64 ||
                             label_column(request, SK_B) == SKERRY_UINT64;
    request->table_needs_host = true;
    return check_table(request,
                       &(sk_row_layout){SK_MOST_CELLS,
                                        {{"image", SKERRY_INT64},
                                         {"value", is_unsigned ? SKERRY_UINT64 : SKERRY_INT64},
                                         {"dice", SKERRY_FLOAT64},
                                         {"iou", SKERRY_FLOAT64},
                                         {"hausdorff", SKERRY_FLOAT64},
                                         {"hausdorff95", SKERRY_FLOAT64},
                                         {"surface_distance", SKERRY_FLOAT64},
                                         {"true_positives", SKERRY_INT64},
                                         {"false_positives", SKERRY_INT64},
                                         {"false_negatives", SKERRY_INT64},
                                         {"f1", SKERRY_FLOAT64},
                                         {"panoptic_quality", SKERRY_FLOAT64}}});
}

static skerry_status check_compare(sk_request *request) {
    const skerry_compare_options *options = (const void *)request->options;
    sk_scoring *asked = request->parameters;
    sk_matching *matching = &asked->matching;
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    for (int side = SK_A; side < SK_SIDES; side++)
        SK_TRY(check_side(request, side, &matching->types[side]));
    SK_TRY(check_iou(matching->least_iou = options->iou ? options->iou : 0.5));
    if ((matching->instances = options->instances) && options->connectivity)
        SK_REFUSE("with instances each value is an object, so connectivity has no use");
    SK_TRY(sk_check_neighbours(request, 0, options->connectivity, &matching->connectivity));
    const sk_labelling unmarked = {{.inside = true}, .input_size = 1};
    SK_TRY(sk_set_up_distances(request, &unmarked, options->spacing, options->spacing_axes, false,
                               &asked->distancing));
    asked->distancing.result = SK_COSTS;
    return check_score_table(request);
}

static double cost_of_scoring(const void *parameters, const skerry_array *images) {
    return (void)parameters, (void)images, 1e-8;
}

const sk_operation sk_compare_operation = {
    {"compare", {{"truth"}, {"prediction"}}, .has_table = true},
    .options = {neighbour_options, compare_options},
    .parameter_size = sizeof(sk_scoring),
    .check = check_compare,
    .backends = &(const sk_backends){sk_score_on_host, sk_score_on_gpu},
    .cost = cost_of_scoring,
    .list_columns = list_columns,
    .fill_table = fill_table,
};

skerry_status skerry_compare(skerry_context *context, const skerry_array *truths,
                             const skerry_array *predictions, size_t count, skerry_table *table,
                             const skerry_compare_options *options) {
    return skerry_run(
        context,
        &(skerry_call){
            &sk_compare_operation.about, options, count, {truths, predictions}, .table = table});
}
