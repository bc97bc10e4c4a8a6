// A CSV file of a run. Its columns are those of all inputs together, which are known only at
// the end: a late file may be the first volume, batch or NIfTI file.
#pragma once

#include "outputs/staging.h"
#include "outputs/table.h"

// Consecutive rows with the same columns.
typedef struct {
    column_set columns;
    int64_t rows;
} table_stretch;

typedef struct {
    const char *path;  // NULL for standard output
    staged_file draft; // unused when the table goes to a pipe or a terminal
    FILE *stream;      // holds the first stretch's header, then all rows
    table_stretch *stretches;
    size_t count;
    int error; // errno of the first failed write
} table_file;

// `self` must stay in place until close_table_file, which must follow a failure too.
bool open_table_file(table_file *self, const char *path, const settings *asked);

// Copies `size` bytes of text, or else the content of `spilled`. Gives errno, or 0.
int append_text(FILE *stream, const char *text, size_t size, FILE *spilled);

// The rows are such a text.
void append_rows(table_file *self, column_set columns, int64_t rows, const char *text, size_t size,
                 FILE *spilled);

// Puts the table in its place, unless nothing was ever appended.
bool close_table_file(table_file *self);
