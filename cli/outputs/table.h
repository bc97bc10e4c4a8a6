// The tables of components and of contacts: their columns, and their text.
#pragma once

#include "options/settings.h"

#include <stdatomic.h>

// Bit n stands for the nth of all columns that can follow `file`.
typedef unsigned __int128 column_set;
enum { MOST_COLUMNS = 128 };

static inline size_t count_columns(column_set set) {
    return __builtin_popcountll((uint64_t)set) + __builtin_popcountll((uint64_t)(set >> 64));
}

// Call it once, before anything else here. It exits if the options suit no image.
void learn_columns(const settings *asked);

// Adds those of such an image. It fails if the options name one that the image cannot have.
bool add_columns(const settings *asked, int image_axes, bool is_batch, column_set *set);
column_set contact_columns(bool is_batch);
column_set calibration_columns(bool has_voxel_volume, bool has_unit);

// The rows of one call into the library, which the images of that call share.
typedef struct {
    skerry_table table;
    skerry_column columns[MOST_COLUMNS];
    const skerry_column *by_bit[MOST_COLUMNS]; // NULL for those that it lacks
    const int64_t *num_pixels;
    void *storage;
    bool out_of_memory;
    atomic_size_t users;
} measurements;

// Its table takes memory once the library knows the number of rows. The caller is the first user.
measurements *create_measurements(const skerry_array *image, const skerry_measure_options *options);
measurements *create_contacts(skerry_type labels);
void release_measurements(measurements *self);

// For a column that the options give every such table.
const skerry_column *find_column(const measurements *self, const char *name);

// The rows of one image.
typedef struct {
    const char *path;
    int64_t image; // in its file
    double voxel_volume;
    const char *unit;   // NULL for none
    column_set columns; // those that it lacks are left empty
    const measurements *from;
    int64_t first_row, rows;
} table_part;

void print_table_header(column_set columns, FILE *stream);
void print_table_rows(const table_part *part, FILE *stream);

const char *column_name(int bit);

// A cell as a JSON value. `unit` has its quotes, or is NULL.
char *put_json_cell(char *to, const table_part *part, const char *unit, int bit, int64_t row);

// Copies one row that has the columns `from`, and adds empty cells for the rest of `to`.
void widen_row(FILE *source, column_set from, column_set to, FILE *stream);
