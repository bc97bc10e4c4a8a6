// Tables, whose columns the package allocates.
#pragma once

#include "arrays.h"

// Reads (reserve, intensities, three spacings, moments, unconnected). reserve(rows) returns the
// address of each column, or 0, in the order of skerry_table. Raises and returns false on failure.
bool read_measuring(PyObject *description, size_t image_count, skerry_table *table,
                    array_list *intensities, skerry_measure_options *options);
