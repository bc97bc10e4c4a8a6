// Reading NumPy's and CuPy's own arrays of floats straight from the objects. The functions raise
// nothing worth keeping: when one fails, the call takes the general way, which explains itself.
#pragma once

#include "module.h"

// It starts zeroed, and keeps its arrays alive.
typedef struct {
    skerry_array *arrays;
    struct float_storage *storage;
    size_t count;
    skerry_location gpu; // of one of the arrays, or SKERRY_HOST
} float_list;

// Call this first.
bool find_frameworks(void);

bool is_plain_array(PyObject *object);

// `given` is a list of arrays if `many`, and otherwise one.
bool read_floats(float_list *list, PyObject *given, bool many, bool writable);

// Returns a list with a new NumPy vector for the rows of each matrix, and reads those. Or NULL.
PyObject *make_results(float_list *results, const float_list *matrices);

void release_floats(float_list *list);

// CuPy's current stream on that GPU.
bool find_stream(skerry_location gpu, void **stream);
