// Calling the library from Python: its errors, its contexts, signals and the GIL.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "skerry.h"

// Adds DeviceError and release_memory to the module. Raises and returns false on failure.
bool set_up_library(PyObject *module);

// Raises the exception that fits a failed status, with the library's message, unless one is set
// already. Returns NULL.
PyObject *raise_status(skerry_status status);

static inline bool succeeded(skerry_status status) { return !status || raise_status(status); }

// Lets a long call run Python's signal handlers, and end if one raises, as that for Ctrl-C does.
void watch_for_signals(skerry_execution *execution);

// Lends a context to one call, which may then release the GIL. Call both with the GIL held.
// take_context raises and returns NULL on failure.
skerry_context *take_context(void);
void return_context(skerry_context *context);

// These let other Python threads run during a call. They give whether it succeeded, or raise.
#define WITHOUT_GIL(library_call)                                                                  \
    ({                                                                                             \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        const skerry_status outcome = (library_call);                                              \
        PyEval_RestoreThread(thread);                                                              \
        succeeded(outcome);                                                                        \
    })

// The call may use `context`.
#define WITH_CONTEXT(library_call)                                                                 \
    ({                                                                                             \
        skerry_context *context = take_context();                                                  \
        const bool went_well = context && WITHOUT_GIL(library_call);                               \
        if (context) return_context(context);                                                      \
        went_well;                                                                                 \
    })
