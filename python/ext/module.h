// What the files of the extension module share.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "skerry.h"

// Raises the exception that fits a failed status, with the library's message, unless one is set
// already. Returns NULL.
PyObject *raise_status(skerry_status status);

// Lets a long call run Python's signal handlers, and end if one raises, as that for Ctrl-C does.
void watch_for_signals(skerry_execution *execution);

// Lends a context to one call, which may then release the GIL. Call both with the GIL held.
// take_context raises and returns NULL on failure.
skerry_context *take_context(void);
void return_context(skerry_context *context);

extern PyMethodDef label_functions[], block_functions[], device_functions[], interop_functions[],
    compute_functions[];
