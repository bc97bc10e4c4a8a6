// The quick ways to sum and gemv, for compute.c's table of functions.
#pragma once

#include "module.h"

PyObject *sum_plain(PyObject *module, PyObject *const *arguments, Py_ssize_t count);
PyObject *gemv_plain(PyObject *module, PyObject *const *arguments, Py_ssize_t count);
