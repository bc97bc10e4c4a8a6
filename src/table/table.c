// Matches the caller's columns with the list, and fills them on the host.
#include "table/table.h"

#include "core/interrupt.h"
#include "core/status.h"
#include "image/memory.h"
#include "image/options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

skerry_status sk_check_table(const skerry_table *table, const skerry_measure_options *options,
                             sk_measuring *measuring) {
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    if (table) SK_TRY(sk_check_reserved(table->reserved, sizeof table->reserved));
    measuring->unconnected = options->unconnected;
    return sk_check_spacing(options->spacing, options->spacing_axes, 1u << measuring->ndim,
                            measuring->spacing);
}

// Columns mostly come in the list's order, so the search starts at the last `cell`.
static skerry_status take_column(const skerry_column *given, const sk_measuring *measuring,
                                 sk_columns *columns, sk_cell *cell) {
    if (!memchr(given->name, 0, sizeof given->name)) SK_REFUSE("a column's name does not end");
    SK_TRY(sk_find_cell(measuring, given->name, cell->column, cell));
    if (!(measuring->listed >> cell->column & 1) && cell->column != SK_COLUMN_image)
        SK_REFUSE("this call has no column named '%s', since its options do not ask for it",
                  given->name);
    if (given->type != cell->type)
        return sk_fail(SKERRY_ERROR_TYPE, "the column %s must be %s", given->name,
                       skerry_type_name(cell->type));
    if (cell->slot != SK_NO_SLOT) return SKERRY_OK;
    if (columns->cells[cell->index]) SK_REFUSE("the column %s is listed twice", given->name);
    columns->cells[cell->index] = given->data;
    return SKERRY_OK;
}

skerry_status sk_size_table(skerry_table *table, size_t rows) {
    table->rows = (int64_t)rows;
    if (table->reserve) table->reserve(table);
    if (table->capacity < table->rows)
        return sk_fail(SKERRY_ERROR_OVERFLOW,
                       "the table has room for %" PRId64 " rows, but %zu are needed",
                       table->capacity, rows);
    if (table->column_count && !table->columns) SK_REFUSE("the table's columns are a null pointer");
    return SKERRY_OK;
}

skerry_status sk_reserve_table(skerry_table *table, const sk_measuring *measuring, size_t rows,
                               sk_columns *columns) {
    SK_TRY(sk_size_table(table, rows));
    *columns = (sk_columns){0};
    sk_cell cell = {0};
    for (size_t i = 0; i < table->column_count; i++)
        SK_TRY(take_column(&table->columns[i], measuring, columns, &cell));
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

skerry_status sk_read_cells(const sk_measuring *measuring, const sk_plan *plan,
                            const sk_records *regions, const sk_cell *cell, void *values) {
    if (cell->slot == SK_NO_SLOT) {
        sk_columns only = {0};
        only.cells[cell->index] = values;
        return put_rows(only, *measuring, plan, regions);
    }
    for (size_t row = 0; row < regions->count; row++)
        ((uint64_t *)values)[row] =
            *sk_slot_of(regions->data, &measuring->summing, row, cell->slot);
    return sk_check_interrupt();
}

typedef struct {
    const skerry_table *table;
    skerry_location location;
    const sk_measuring *measuring;
    const sk_plan *plan;
    const sk_records *regions;
    const sk_queue *queue;
    uint64_t *memory; // for a table on a GPU: room for all its columns
} filling;

// Where the host writes one of the table's columns.
static void *room_for(const filling *all, size_t column) {
    return all->memory ? all->memory + column * all->regions->count
                       : all->table->columns[column].data;
}

static skerry_status fill_columns(const filling *all, sk_columns summed) {
    const skerry_table *table = all->table;
    sk_cell cell = {0};
    for (size_t i = 0; (all->memory || all->measuring->slotted) && i < table->column_count; i++) {
        if (!table->columns[i].data) continue;
        SK_TRY(sk_find_cell(all->measuring, table->columns[i].name, cell.column, &cell));
        if (cell.slot == SK_NO_SLOT)
            summed.cells[cell.index] = room_for(all, i);
        else
            SK_TRY(sk_read_cells(all->measuring, all->plan, all->regions, &cell, room_for(all, i)));
    }
    SK_TRY(put_rows(summed, *all->measuring, all->plan, all->regions));
    for (size_t i = 0; all->memory && i < table->column_count; i++) {
        const skerry_column *column = &table->columns[i];
        if (column->data)
            SK_TRY(sk_upload(all->queue, all->location, column->data, room_for(all, i),
                             all->regions->count * skerry_type_size(column->type)));
    }
    return SKERRY_OK;
}

skerry_status sk_fill_table(skerry_table *table, skerry_location location,
                            const sk_measuring *measuring, const sk_plan *plan, sk_records *regions,
                            int64_t *counts, const sk_queue *queue) {
    if (measuring->unconnected)
        SK_TRY(sk_merge_by_value(measuring, plan->images, regions, counts, NULL));
    sk_columns summed;
    SK_TRY(sk_reserve_table(table, measuring, regions->count, &summed));
    if (!regions->count) return SKERRY_OK;
    filling all = {table, location, measuring, plan, regions, queue};
    if (location != SKERRY_HOST &&
        !(all.memory = sk_allocate(regions->count * table->column_count, sizeof *all.memory)))
        return SKERRY_ERROR_MEMORY;
    const skerry_status status = fill_columns(&all, summed);
    free(all.memory);
    return status;
}
