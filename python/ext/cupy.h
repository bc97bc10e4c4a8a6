// CuPy's own arrays, read through their attributes. CuPy is never imported here: a program that has
// its arrays has done that.
#pragma once

#include "arrays.h"

// Call this before the rest. It raises and returns false on failure.
bool notice_cupy(void);

bool is_cupy_array(PyObject *object);

// Raises and returns false if the array is empty, and so has no device, or of a type not NumPy's.
bool view_cupy_array(array_list *list, size_t index, PyObject *array);

// CuPy's current stream on that GPU.
bool find_stream(skerry_location gpu, void **stream);
