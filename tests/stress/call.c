// Makes a case's call to the library.
#include "case.h"

#include "core/basics.h"
#include "core/memory.h"

#include "core/status.h"
#include <string.h>

typedef struct {
    stress_case *c;
    const site *at;
    skerry_array images[MOST_ARRAYS], outputs[MOST_ARRAYS], intensities[MOST_ARRAYS];
} call;

static skerry_array view_of(const call *made, const case_array *array, const placed_array *placed,
                            skerry_type type) {
    return (skerry_array){made->at->arena + placed->offset,
                          type,
                          array->ndim,
                          array->shape,
                          placed->strides,
                          made->at->where};
}

// With no gap between the columns, so that all can be compared: whole numbers of 8 bytes, narrower
// ones, and then the reals.
static void carve_columns(skerry_table *table) {
    const call *made = table->user;
    stress_case *c = made->c;
    table->capacity = c->rows = table->rows;
    sk_carver space = {(uintptr_t)made->at->arena, c->table, 1};
    for (size_t size = 8; size; size /= 2)
        for (skerry_column *column = table->columns; column < table->columns + table->column_count;
             column++)
            if (skerry_type_size(column->type) == size &&
                (column->type != SKERRY_FLOAT64 || !strcmp(column->name, "value")))
                column->data = sk_carve(&space, c->rows * size);
    c->exact_end = space.used;
    c->reals = space.used = (space.used + 7) / 8 * 8;
    for (size_t i = 0; i < table->column_count; i++)
        if (!table->columns[i].data) table->columns[i].data = sk_carve(&space, 8 * c->rows);
    c->end = space.used;
}

static skerry_status fit_workspace(const call *made, skerry_execution *execution) {
    const stress_case *c = made->c;
    const skerry_label_options *options = &c->options.label;
    size_t needed = 0;
    if (c->action == CLEAN)
        SK_TRY(skerry_clean_workspace_size(
            made->images, c->count, &(skerry_clean_options){*options, c->fill_holes}, &needed));
    else if (c->action == COMPRESS)
        SK_TRY(skerry_compress_workspace_size(
            made->images, c->count, &(skerry_compress_options){.ndim = options->ndim}, &needed));
    else
        SK_TRY(skerry_label_workspace_size(made->images, c->count, options, &needed));
    if (needed > execution->workspace_size) execution->workspace = NULL;
    execution->workspace_size = execution->workspace ? needed : 0;
    return SKERRY_OK;
}

skerry_status run_case(stress_case *c, const site *at) {
    call made = {c, at};
    for (size_t i = 0; i < c->count; i++) {
        const case_array *array = &c->arrays[i];
        made.images[i] = view_of(&made, array, &array->image, c->image_type);
        made.outputs[i] = view_of(&made, array, &array->output, c->output_type);
        made.intensities[i] = view_of(&made, array, &array->intensity, c->intensity_type);
    }
    skerry_measure_options options = c->options;
    skerry_label_options *label = &options.label;
    label->execution = at->execution;
    if (label->execution.workspace) SK_TRY(fit_workspace(&made, &label->execution));
    if (c->intensity_type) options.intensities = made.intensities;
    const skerry_array *images = made.images, *outputs = c->output_type ? made.outputs : NULL;
    int64_t *counts = at->counts ? at->counts : (int64_t *)(at->arena + c->counts);
    skerry_column columns[32];
    skerry_table table = {columns, SK_COUNT_OF(columns), .reserve = carve_columns, .user = &made};
    switch (c->action) {
    case LABEL: return skerry_label(at->context, images, outputs, c->count, counts, label);
    case MEASURE:
        SK_TRY(skerry_measure_columns(images, c->count, &options, columns, &table.column_count));
        return skerry_measure(at->context, images, outputs, c->count, counts, &table, &options);
    case CLEAN:
        return skerry_clean(at->context, images, outputs, c->count,
                            &(skerry_clean_options){*label, c->fill_holes});
    default:
        return skerry_compress(at->context, images, outputs, c->count, counts,
                               &(skerry_compress_options){label->execution, label->ndim});
    }
}
