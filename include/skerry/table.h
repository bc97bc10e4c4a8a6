/* Tables: named, typed columns of one length. docs/labelling.md lists the columns. */
#ifndef SKERRY_TABLE_H
#define SKERRY_TABLE_H

#include "core.h"

typedef struct {
    char name[44]; /* such as "area" or "centroid-0" */
    skerry_type type;
    void *data; /* an array in the images' location; NULL skips the column */
} skerry_column;

/* A row meets it if its column, such as "area" or "centroid-0", lies between the bounds, inclusive.
 * One that is unset is no bound. NaN meets no condition. */
typedef struct {
    const char *column;
    skerry_scalar least, most;
} skerry_condition;

/* A call fills the columns that the table lists, in any order. A name that the call does not have
 * is an error, and so is another type than the column's own. */
typedef struct skerry_table {
    skerry_column *columns;
    size_t column_count;
    int64_t capacity; /* rows that the columns have room for */
    int64_t rows;     /* result: rows needed */
    /* Optional. Called once, with `rows` set, to provide the columns and their `capacity`. */
    void (*reserve)(struct skerry_table *table);
    void *user;
    uint64_t reserved[8]; /* must be zero */
} skerry_table;

#endif
