// Letting other Python threads run during a call to the library.
#pragma once

#include "module.h"

#define WITHOUT_GIL(status, library_call)                                                          \
    do {                                                                                           \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        (status) = (library_call);                                                                 \
        PyEval_RestoreThread(thread);                                                              \
    } while (0)
