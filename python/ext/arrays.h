// Arrays as the package describes them: (buffer object, type) for host memory, or else
// (address, type, shape, strides, bytes in a unit of stride, location). Strides of None mean C
// order.
#pragma once

#include "module.h"

typedef struct {
    skerry_array *arrays; // NULL if the list was None
    size_t count;
    struct array_storage {
        Py_buffer buffer;
        int64_t *numbers; // a raw array's shape and strides
    } * storage;
} array_list;

// Reads a list of descriptions, or None. Raises and returns false on failure. Call release_arrays
// either way, on a list that started zeroed.
bool read_arrays(array_list *list, PyObject *descriptions, bool writable, const char *name);
void release_arrays(array_list *list);

// The steps of read_arrays, for other sources of arrays. `flags` are added to PyBUF_STRIDES.
bool reserve_arrays(array_list *list, size_t count);
bool view_buffer(array_list *list, size_t index, PyObject *object, skerry_type type, int flags);
