// The caller's table: its columns by name, and filling it from regions in host memory.
#pragma once

#include "image/backends.h"
#include "table/names.h"

// Checks the options that shape the columns. `table` may be NULL.
skerry_status sk_check_table(const skerry_table *table, const skerry_measure_options *options,
                             sk_measuring *measuring);

// Tells any table its size, and checks that it has room.
skerry_status sk_size_table(skerry_table *table, size_t rows);

// Sizes the table, and finds the arrays that sk_put_row fills. The others are copies of
// slots.
skerry_status sk_reserve_table(skerry_table *table, const sk_measuring *measuring, size_t rows,
                               sk_columns *columns);

// Leaves one region for each value of each image, if that is large enough, and rewrites `counts`,
// which may be NULL. So may `numbers`, which gets each region's new place in its image, from 1, or
// 0.
skerry_status sk_merge_by_value(const sk_measuring *measuring, int64_t images, sk_records *regions,
                                int64_t *counts, uint64_t *numbers);

// Writes one cell of every row to host memory, in its own type.
skerry_status sk_read_cells(const sk_measuring *measuring, const sk_plan *plan,
                            const sk_records *regions, const sk_cell *cell, void *values);

// For an unconnected table it merges the regions first. `queue` is needed only for a table on a
// GPU.
skerry_status sk_fill_table(skerry_table *table, skerry_location location,
                            const sk_measuring *measuring, const sk_plan *plan, sk_records *regions,
                            int64_t *counts, const sk_queue *queue);
