// Shapes and strides for Python.
#pragma once

#include <Python.h>

// None if an array with axes has no such numbers.
static inline PyObject *tuple_of(const int64_t *numbers, int count) {
    if (!numbers && count) return Py_NewRef(Py_None);
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        if (!number || PyTuple_SetItem(tuple, i, number)) Py_CLEAR(tuple);
    }
    return tuple;
}
