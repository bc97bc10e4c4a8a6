// Matches the caller's columns with the list, and fills them on the host.
#include "table/table.h"

#include "core/interrupt.h"
#include "core/status.h"
#include "image/options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ENTRY(name, type, cells, when, value, meaning)                                             \
    {#name, sizeof #name - 1, SK_##type, SK_CELL_##name, SK_##cells, SK_##when},

typedef struct {
    char name[sizeof(skerry_column){0}.name];
    size_t length;
    sk_column_type type;
    int first_cell, cells;
    sk_column_need when;
} entry;

static const entry entries[] = {SK_COLUMNS(ENTRY)};

skerry_status sk_check_table(const skerry_table *table, const skerry_measure_options *options,
                             sk_measuring *measuring) {
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    if (table) SK_TRY(sk_check_reserved(table->reserved, sizeof table->reserved));
    measuring->unconnected = options->unconnected;
    return sk_check_spacing(options->spacing, options->spacing_axes, 1u << measuring->ndim,
                            measuring->spacing);
}

static int count_cells(const entry *column, const sk_measuring *measuring, bool is_batch) {
    const sk_summing *summing = &measuring->summing;
    const bool present[] = {[SK_ALWAYS] = true,
                            [SK_IN_A_BATCH] = is_batch,
                            [SK_WITH_INTENSITY] = summing->intensity_size,
                            [SK_WITH_MOMENTS] = summing->moments,
                            [SK_WITH_MOMENTS_IN_2D] = summing->moments && measuring->ndim == 2};
    return present[column->when] ? sk_cell_count(column->cells, measuring->ndim) : 0;
}

static skerry_type type_of(const entry *column, const sk_measuring *measuring) {
    const bool wide_labels = measuring->unconnected && measuring->value_type == SKERRY_UINT64;
    const skerry_type types[] = {[SK_WHOLE] = SKERRY_INT64,
                                 [SK_REAL] = SKERRY_FLOAT64,
                                 [SK_FLAG] = SKERRY_BOOL,
                                 [SK_LABEL] = wide_labels ? SKERRY_UINT64 : SKERRY_INT64,
                                 [SK_VALUE] = measuring->value_type};
    return types[column->type];
}

void sk_list_columns(const sk_measuring *measuring, bool is_batch, skerry_column *columns,
                     size_t *count) {
    const size_t room = *count;
    *count = 0;
    for (const entry *column = entries; column < entries + SK_COUNT_OF(entries); column++)
        for (int cell = 0; cell < count_cells(column, measuring, is_batch); cell++) {
            if ((*count)++ >= room) continue;
            skerry_column *listed = &columns[*count - 1];
            memcpy(listed->name, column->name, sizeof listed->name);
            if (column->cells != SK_ONE)
                memcpy(listed->name + column->length, (char[]){'-', (char)('0' + cell)}, 2);
            listed->type = type_of(column, measuring);
            listed->data = NULL;
        }
}

// Which of the entry's cells has this name, or -1.
static int cell_named(const entry *column, const char *name) {
    if (memcmp(name, column->name, column->length) != 0) return -1;
    const char *rest = name + column->length;
    if (column->cells == SK_ONE) return *rest ? -1 : 0;
    return rest[0] == '-' && rest[1] >= '0' && !rest[2] ? rest[1] - '0' : -1;
}

// Columns mostly come in the list's order, so the search starts where the last one ended.
static skerry_status take_column(const skerry_column *given, const sk_measuring *measuring,
                                 sk_columns *columns, size_t *start) {
    for (size_t tried = 0; tried < SK_COUNT_OF(entries); tried++) {
        const size_t at = (*start + tried) % SK_COUNT_OF(entries);
        const entry *column = &entries[at];
        const int cell = cell_named(column, given->name);
        if (cell < 0 || cell >= count_cells(column, measuring, true)) continue;
        if (given->type != type_of(column, measuring))
            return sk_fail(SKERRY_ERROR_TYPE, "the column %s must be %s", given->name,
                           skerry_type_name(type_of(column, measuring)));
        if (columns->cells[column->first_cell + cell])
            SK_REFUSE("the column %s is listed twice", given->name);
        columns->cells[column->first_cell + cell] = given->data;
        *start = at;
        return SKERRY_OK;
    }
    SK_REFUSE("this call has no column named '%.*s'", (int)sizeof given->name, given->name);
}

skerry_status sk_reserve_table(skerry_table *table, const sk_measuring *measuring, size_t rows,
                               sk_columns *columns) {
    table->rows = (int64_t)rows;
    if (table->reserve) table->reserve(table);
    if (table->capacity < table->rows)
        return sk_fail(SKERRY_ERROR_OVERFLOW,
                       "the table has room for %" PRId64 " rows, but %zu are needed",
                       table->capacity, rows);
    if (table->column_count && !table->columns) SK_REFUSE("the table's columns are a null pointer");
    *columns = (sk_columns){0};
    for (size_t i = 0, start = 0; i < table->column_count; i++)
        SK_TRY(take_column(&table->columns[i], measuring, columns, &start));
    return SKERRY_OK;
}

// The arguments are copies, so that the compiler knows that no store changes them.
static skerry_status put_rows(const sk_columns columns, const sk_measuring measuring,
                              const sk_plan *plan, const sk_records *regions) {
    const sk_image_batch *batch = plan->batches;
    for (size_t row = 0; row < regions->count; row++) {
        SK_TRY(sk_check_interrupt_at(row));
        const sk_region *region = sk_region_at(regions->data, &measuring.summing, row);
        while ((int64_t)region->image >= batch->first_image + batch->count) batch++;
        sk_put_row(&columns, row, &measuring, region, region->label, batch);
    }
    return SKERRY_OK;
}

// Another GPU than the table's may have done the work.
static skerry_status upload_rows(const sk_columns *targets, int owner,
                                 const sk_measuring *measuring, const sk_plan *plan,
                                 const sk_records *regions, const sk_queue *queue) {
    const size_t rows = regions->count;
    int64_t *memory = sk_allocate(rows * SK_CELLS, sizeof *memory);
    if (!memory) return SKERRY_ERROR_MEMORY;
    sk_columns copies = {0};
    for (int cell = 0; cell < SK_CELLS; cell++)
        if (targets->cells[cell]) copies.cells[cell] = memory + cell * rows;
    skerry_status status = put_rows(copies, *measuring, plan, regions);
    for (const entry *column = entries; column < entries + SK_COUNT_OF(entries); column++)
        for (int cell = column->first_cell; !status && cell < column->first_cell + column->cells;
             cell++) {
            void *to = targets->cells[cell];
            const size_t bytes = rows * skerry_type_size(type_of(column, measuring));
            if (!to || !rows) continue;
            status = queue->gpu == owner ? sk_queue_copy(queue, to, copies.cells[cell], bytes)
                                         : sk_copy_and_wait(owner, to, copies.cells[cell], bytes);
        }
    free(memory);
    return status;
}

skerry_status sk_fill_table(skerry_table *table, skerry_location location,
                            const sk_measuring *measuring, const sk_plan *plan, sk_records *regions,
                            int64_t *counts, const sk_queue *queue) {
    if (measuring->unconnected) SK_TRY(sk_merge_by_value(measuring, plan->images, regions, counts));
    sk_columns columns;
    SK_TRY(sk_reserve_table(table, measuring, regions->count, &columns));
    return location == SKERRY_HOST
               ? put_rows(columns, *measuring, plan, regions)
               : upload_rows(&columns, location - SKERRY_CUDA(0), measuring, plan, regions, queue);
}
