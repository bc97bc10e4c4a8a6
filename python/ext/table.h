// Tables, as dicts of columns that are made once the library knows the number of rows.
#pragma once

#include "arrays.h"

// It starts zeroed, and goes to release_table whatever happens.
typedef struct {
    skerry_table table;
    const view *like;
    PyObject *columns; // the dict, once the library has asked for room
} python_table;

// Describes the call, and prepares a table of its columns that are arrays of the kind of `like`.
// Raises and returns false on failure.
bool describe_table(python_table *table, const skerry_call *call, const view *like,
                    skerry_description *description);

void release_table(python_table *table);
