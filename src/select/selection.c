// Reads the options that choose rows, and applies them to regions on the host.
#include "select/selection.h"

#include "core/interrupt.h"
#include "core/reals.h"
#include "core/status.h"
#include "image/foreground.h"
#include "runs/cpu/top_k.h"
#include "runs/options.h"
#include "table/table.h"

#include <stdlib.h>
#include <string.h>

// ---- Options ----

static skerry_status set_keep(const sk_option *option, void *member, const skerry_setting *value) {
    skerry_label_options *options = member;
    if (value->kind != SKERRY_SETTING_CONDITIONS)
        return sk_wrong_kind(option, "a dict from columns to values or ranges");
    options->keep = value->conditions;
    options->keep_count = value->count;
    return SKERRY_OK;
}

static skerry_status set_values(const sk_option *option, void *member,
                                const skerry_setting *value) {
    skerry_label_options *options = member;
    if (value->kind != SKERRY_SETTING_LIST) return sk_wrong_kind(option, "a list of classes");
    options->values = value->items;
    options->value_count = value->count;
    return SKERRY_OK;
}

const sk_option sk_selection_options[] = {
    {"keep", set_keep},
    {"values", set_values},
    {"channel_names", sk_set_text, offsetof(skerry_label_options, channel_names)},
    {0}};

static bool is_sound(skerry_scalar number) {
    return (unsigned)number.kind <= SKERRY_SCALAR_FLOAT64 &&
           (!number.kind || !isnan(sk_scalar_value(number)));
}

static skerry_status check_options(const skerry_label_options *options, sk_measuring *measuring) {
    if (options->keep_count && !options->keep) SK_REFUSE("keep is a null pointer");
    for (size_t i = 0; i < options->keep_count; i++) {
        const skerry_condition *condition = &options->keep[i];
        if (!condition->column) SK_REFUSE("a column of keep is a null pointer");
        SK_TRY(sk_require_cell(measuring, condition->column));
        if (!is_sound(condition->least) || !is_sound(condition->most))
            SK_REFUSE("a bound of keep for %s is not a number", condition->column);
        if (condition->least.kind && condition->most.kind &&
            sk_scalar_value(condition->least) > sk_scalar_value(condition->most))
            SK_REFUSE("keep for %s has a lower bound above its upper one", condition->column);
    }
    if (options->value_count && !options->values) SK_REFUSE("values is a null pointer");
    if (options->value_count > SK_MOST_CLASSES)
        SK_REFUSE("values lists more than %d classes, which is the limit", SK_MOST_CLASSES);
    for (size_t i = 0; i < options->value_count; i++)
        if (!options->values[i].kind || !is_sound(options->values[i]))
            SK_REFUSE("values must hold numbers");
    if (options->values && sk_is_binary(options))
        SK_REFUSE("values names classes, which binary, threshold and invert make into one");
    if (options->values && options->largest && measuring->unconnected)
        SK_REFUSE("with connected=False, largest cannot be limited to some values: clean first");
    if (options->numbering) SK_REFUSE("numbering by first pixel goes only with plain labels");
    return SKERRY_OK;
}

// ---- Conditions that labelling's own filter can stand for ----

// The least size in pixels whose cell has at least this order, or one past any image's.
static uint64_t first_size_from(const sk_measuring *measuring, const sk_cell *cell,
                                __int128 order) {
    const sk_rule type = sk_nonzero_rule(cell->type);
    uint64_t below;
#define BITS_OF(size)                                                                              \
    (cell->column == SK_COLUMN_area                                                                \
         ? sk_bits_of_double(sk_scaled(size, measuring->spacing, measuring->ndim))                 \
         : (size))
    SK_LAST_WHERE(below, SK_MAX_PIXELS + 1, sk_order(&type, BITS_OF(below), 8) < order);
    return below + 1;
}

static bool add_to_choice(const skerry_condition *condition, const sk_measuring *measuring,
                          sk_choice *choice) {
    sk_cell cell;
    if (sk_find_cell(measuring, condition->column, 0, &cell)) return false;
    const sk_orders orders = sk_orders_between(cell.type, &condition->least, &condition->most);
    if (cell.column == SK_COLUMN_touches_border)
        return choice->enclosed = !orders.first && !orders.last;
    if (cell.column != SK_COLUMN_area && cell.column != SK_COLUMN_num_pixels) return false;
    const uint64_t least = first_size_from(measuring, &cell, orders.first),
                   most = first_size_from(measuring, &cell, orders.last + 1) - 1;
    if (least > 1) choice->min_size = SK_MAX(choice->min_size, least);
    if (most < (uint64_t)SK_MAX_PIXELS)
        choice->max_size = choice->max_size ? SK_MIN(choice->max_size, most) : most;
    return most;
}

skerry_status sk_begin_selection(const sk_request *request, const skerry_label_options *options,
                                 sk_components *components) {
    if (request->call->operands[SK_INTENSITY] && !options->keep_count)
        SK_REFUSE("intensity needs keep, or a table");
    SK_TRY(sk_begin_measuring(request, options, components));
    return sk_check_spacing(options->spacing, options->spacing_axes, request->axis_counts,
                            components->measuring.spacing);
}

skerry_status sk_set_up_selection(const skerry_label_options *options, bool is_needed,
                                  sk_components *components, sk_selection_of_rows *selection) {
    sk_measuring *measuring = &components->measuring;
    sk_choice *choice = &components->labelling.choice, extended = *choice;
    SK_TRY(check_options(options, measuring));
    const bool filters = options->keep_count || sk_is_choosy(choice) || measuring->least_row ||
                         sk_paints_values(components);
    bool suffices = !is_needed && !options->values && !measuring->unconnected;
    for (size_t i = 0; suffices && i < options->keep_count; i++)
        suffices = add_to_choice(&options->keep[i], measuring, &extended);
    if (suffices) *choice = extended;
    if (suffices || !filters) return SKERRY_OK;

    *selection =
        (sk_selection_of_rows){options, *choice, sk_values_of(&components->labelling).grouped};
    if (measuring->unconnected)
        selection->choice = (sk_choice){measuring->least_row};
    else
        *choice = (sk_choice){0};
    measuring->least_row = 0;
    return SKERRY_OK;
}

bool sk_keeps_by_image(const skerry_label_options *options) {
    for (size_t i = 0; i < options->keep_count; i++)
        if (!strcmp(options->keep[i].column, "image")) return true;
    return false;
}

// ---- Choosing ----

static int compare_orders(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

void sk_list_classes(const skerry_label_options *options, skerry_type type, sk_classes *classes) {
    classes->count = 0;
    for (size_t i = 0; i < options->value_count; i++) {
        const sk_orders orders = sk_orders_between(type, &options->values[i], &options->values[i]);
        if (orders.first == orders.last) classes->orders[classes->count++] = (uint64_t)orders.first;
    }
    qsort(classes->orders, classes->count, sizeof *classes->orders, compare_orders);
}

typedef struct {
    const sk_selection_of_rows *selection;
    const sk_measuring *measuring;
    const sk_records *regions;
    uint64_t *sizes, *spare; // an entry for each row
} choosing;

static const sk_region *region_at(const choosing *all, size_t row) {
    return sk_region_at(all->regions->data, &all->measuring->summing, row);
}

static skerry_status apply_condition(const choosing *all, const sk_plan *plan,
                                     const skerry_condition *condition) {
    sk_cell cell;
    SK_TRY(sk_find_cell(all->measuring, condition->column, 0, &cell));
    SK_TRY(sk_read_cells(all->measuring, plan, all->regions, &cell, all->spare));
    const sk_orders orders = sk_orders_between(cell.type, &condition->least, &condition->most);
    const sk_rule type = sk_nonzero_rule(cell.type);
    const uint32_t size = skerry_type_size(cell.type);
    for (size_t row = 0; row < all->regions->count; row++) {
        const uint64_t order =
            sk_order(&type, sk_load_bits((char *)all->spare + row * size, size), size);
        if (order < orders.first || order > orders.last) all->sizes[row] = 0;
    }
    return SKERRY_OK;
}

static skerry_status keep_largest(const choosing *all) {
    const sk_measuring *measuring = all->measuring;
    const uint64_t largest = all->selection->choice.largest;
    for (size_t first = 0, end = 0; first < all->regions->count; first = end) {
        for (; end < all->regions->count &&
               region_at(all, end)->image == region_at(all, first)->image;
             end++)
            all->spare[end] =
                sk_key(&measuring->value_rule, region_at(all, end)->value, measuring->value_size);
        if (largest < end - first)
            SK_TRY(sk_keep_top_k(all->sizes + first,
                                 all->selection->grouped ? all->spare + first : NULL, end - first,
                                 largest));
    }
    return SKERRY_OK;
}

static skerry_status choose(const choosing *all, const sk_plan *plan) {
    const skerry_label_options *options = all->selection->options;
    const sk_measuring *measuring = all->measuring;
    for (size_t row = 0; row < all->regions->count; row++) {
        const uint64_t pixels = region_at(all, row)->pixels;
        all->sizes[row] = pixels >= all->selection->choice.min_size ? pixels : 0;
    }
    for (size_t i = 0; i < options->keep_count; i++)
        SK_TRY(apply_condition(all, plan, &options->keep[i]));
    if (all->selection->choice.largest) SK_TRY(keep_largest(all));
    sk_classes classes;
    sk_list_classes(options, measuring->value_type, &classes);
    for (size_t row = 0; options->values && row < all->regions->count; row++)
        if (!sk_is_listed(&classes, &measuring->value_rule, region_at(all, row)->value,
                          measuring->value_size))
            all->sizes[row] = region_at(all, row)->pixels;
    return sk_check_interrupt();
}

skerry_status sk_select_rows(const sk_selection_of_rows *selection, const sk_measuring *measuring,
                             const sk_plan *plan, const sk_records *regions, uint64_t *sizes) {
    const choosing all = {selection, measuring, regions, sizes,
                          sk_allocate_table(regions->count, sizeof *sizes)};
    const skerry_status status = all.spare ? choose(&all, plan) : SKERRY_ERROR_MEMORY;
    free(all.spare);
    return status;
}
