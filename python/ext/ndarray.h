// NumPy's own arrays, read and made without a description from Python, which would take longer
// than the work on a small one.
#pragma once

#include "arrays.h"

// The next three need this first. It raises and returns false on failure.
bool import_numpy(void);

bool is_ndarray(PyObject *object);

// Of any array whose `dtype` is NumPy's. 0 if it is none of the library's.
skerry_type element_type_of(PyObject *array);

// Takes the reference to `shape`, which may be NULL after a failure.
PyObject *new_ndarray(PyObject *shape, skerry_type type);

// Reads an array, or a list of them. Returns false, with no exception, unless each is exactly an
// ndarray, of one of NumPy's built-in types, and writable if need be. Call release_arrays either
// way, on a list that started zeroed.
bool read_ndarrays(array_list *list, PyObject *given, bool writable);

// Makes and reads arrays of one type in the shapes of `like`, which read_ndarrays has filled.
// Returns one, or a list if `as_list`, or NULL with an exception.
PyObject *make_like(array_list *list, const array_list *like, skerry_type type, bool as_list);

// The same for one array with one axis.
PyObject *make_vector(array_list *list, size_t length, skerry_type type);
