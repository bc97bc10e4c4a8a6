// Tables whose records are rows of 8-byte cells, one for each column.
#pragma once

#include "image/backends.h"

enum { SK_MOST_CELLS = 12 };

// The first column is `image`, which only a batch lists.
typedef struct {
    size_t count;
    struct {
        const char *name;
        skerry_type type;
    } columns[SK_MOST_CELLS];
} sk_row_layout;

// As skerry_measure_columns.
void sk_list_cells(const sk_row_layout *layout, bool is_batch, skerry_column *columns,
                   size_t *count);

// Tells the table its size, and finds the array for each cell. Those that it lacks stay NULL.
skerry_status sk_reserve_cells(skerry_table *table, const sk_row_layout *layout, size_t rows,
                               uint64_t **arrays);

// `queue` is needed only for a table on a GPU.
skerry_status sk_fill_cells(skerry_table *table, skerry_location location,
                            const sk_row_layout *layout, const sk_records *rows,
                            const sk_queue *queue);
