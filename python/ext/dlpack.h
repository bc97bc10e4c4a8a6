// The functions for DLPack, for interop.c's table.
#pragma once

#include <Python.h>

PyObject *read_dlpack(PyObject *module, PyObject *capsule);
PyObject *make_dlpack(PyObject *module, PyObject *arguments);
