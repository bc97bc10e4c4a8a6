// Columns by name: which of them a call has, and where each of their cells is found.
#pragma once

#include "table/columns.h"

enum { SK_MOST_CHANNELS = 1024, SK_NO_SLOT = -1 };

typedef struct {
    int column;
    skerry_type type;
    int index; // in an sk_columns, unless it has a slot
    int slot;  // in a record, or SK_NO_SLOT
} sk_cell;

skerry_status sk_check_channel_names(const sk_measuring *measuring);

// These two take a measuring that knows its axes, values and intensities. The first lists the
// default columns, and the `asked` ones, which have commas between them and may be NULL.
skerry_status sk_choose_columns(sk_measuring *measuring, const char *asked, bool moments);

// Makes the call work out a cell's column, whether it is listed or not.
skerry_status sk_require_cell(sk_measuring *measuring, const char *name);

// `guess` is a column to try first.
skerry_status sk_find_cell(const sk_measuring *measuring, const char *name, int guess,
                           sk_cell *cell);

// As skerry_measure_columns.
void sk_list_columns(const sk_measuring *measuring, bool is_batch, skerry_column *columns,
                     size_t *count);

// What some columns need together, as SK_NEEDS bits.
uint32_t sk_needs_of(uint64_t columns);

// A column's cells follow this slot, and each has one for every channel.
int sk_first_slot(const sk_measuring *measuring, int column);
