// Arrays as the package describes them: (buffer object, type) for host memory, or else
// (address, type, shape, strides, bytes in a unit of stride, location). Strides of None mean C
// order. What view_cupy_array takes needs no description.
#pragma once

#include "module.h"

typedef struct {
    skerry_array *arrays; // NULL if the list was None
    size_t count;
    struct array_storage {
        Py_buffer buffer;
        PyObject *held;
        int64_t few[2 * 3], *many; // the shape and strides of an array that has no buffer
    } * storage;
} array_list;

// Reads a list of descriptions, or None. Raises and returns false on failure. Call release_arrays
// either way, on a list that started zeroed.
bool read_arrays(array_list *list, PyObject *descriptions, bool writable, const char *name);
void release_arrays(array_list *list);

// The steps of read_arrays, for other sources of arrays. `flags` are added to PyBUF_STRIDES.
bool reserve_arrays(array_list *list, size_t count);
bool view_buffer(array_list *list, size_t index, PyObject *object, skerry_type type, int flags);

// Takes tuples. `unit` is the bytes in a unit of stride.
bool read_axes(array_list *list, size_t index, PyObject *shape, PyObject *strides, int64_t unit);
