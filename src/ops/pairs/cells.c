// Matches the caller's columns with a layout, and fills them from rows on the host.
#include "ops/pairs/cells.h"

#include "core/status.h"
#include "image/memory.h"
#include "table/table.h"

#include <stdlib.h>
#include <string.h>

void sk_list_cells(const sk_row_layout *layout, bool is_batch, skerry_column *columns,
                   size_t *count) {
    const size_t first = !is_batch;
    for (size_t cell = first; cell < layout->count && cell - first < *count; cell++) {
        const char *name = layout->columns[cell].name;
        columns[cell - first] = (skerry_column){.type = layout->columns[cell].type};
        memcpy(columns[cell - first].name, name, strlen(name) + 1);
    }
    *count = layout->count - first;
}

static skerry_status take_column(const skerry_column *given, const sk_row_layout *layout,
                                 uint64_t **arrays) {
    size_t cell = 0;
    while (cell < layout->count &&
           strncmp(given->name, layout->columns[cell].name, sizeof given->name) != 0)
        cell++;
    if (cell == layout->count)
        SK_REFUSE("this call has no column named '%.*s'", (int)sizeof given->name, given->name);
    if (given->type != layout->columns[cell].type)
        return sk_fail(SKERRY_ERROR_TYPE, "the column %s must be %s", given->name,
                       skerry_type_name(layout->columns[cell].type));
    if (arrays[cell]) SK_REFUSE("the column %s is listed twice", given->name);
    arrays[cell] = given->data;
    return SKERRY_OK;
}

skerry_status sk_reserve_cells(skerry_table *table, const sk_row_layout *layout, size_t rows,
                               uint64_t **arrays) {
    SK_TRY(sk_size_table(table, rows));
    for (size_t i = 0; i < table->column_count; i++)
        SK_TRY(take_column(&table->columns[i], layout, arrays));
    return SKERRY_OK;
}

static void copy_column(void *to, const sk_row_layout *layout, const sk_records *rows,
                        size_t cell) {
    const uint64_t *from = (const uint64_t *)rows->data + cell;
    for (size_t row = 0; row < rows->count; row++)
        memcpy((char *)to + row * sizeof *from, from + row * layout->count, sizeof *from);
}

skerry_status sk_fill_cells(skerry_table *table, skerry_location location,
                            const sk_row_layout *layout, const sk_records *rows,
                            const sk_queue *queue) {
    uint64_t *arrays[SK_MOST_CELLS] = {0}, *staged = NULL;
    const size_t bytes = rows->count * sizeof *staged;
    SK_TRY(sk_reserve_cells(table, layout, rows->count, arrays));
    if (!bytes) return SKERRY_OK;
    if (location != SKERRY_HOST && !(staged = sk_allocate(layout->count, bytes)))
        return SKERRY_ERROR_MEMORY;
    skerry_status status = SKERRY_OK;
    for (size_t cell = 0; cell < layout->count && !status; cell++) {
        if (!arrays[cell]) continue;
        uint64_t *column = staged ? staged + cell * rows->count : arrays[cell];
        copy_column(column, layout, rows, cell);
        if (staged) status = sk_upload(queue, location, arrays[cell], column, bytes);
    }
    free(staged);
    return status;
}
