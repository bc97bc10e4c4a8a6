// The library's errors as exceptions, and the contexts and signals that all calls share.
#include "library.h"

#include <pthread.h>

enum { IDLE_CONTEXTS = 64 };

static PyObject *device_error;
static skerry_context *idle[IDLE_CONTEXTS];
static int idle_count;
static unsigned long main_thread; // the only one on which Python runs signal handlers

PyObject *raise_status(skerry_status status) {
    if (PyErr_Occurred()) return NULL;
    PyObject *type = device_error;
    if (status == SKERRY_ERROR_ARGUMENT) type = PyExc_ValueError;
    if (status == SKERRY_ERROR_TYPE) type = PyExc_TypeError;
    if (status == SKERRY_ERROR_MEMORY) type = PyExc_MemoryError;
    if (status == SKERRY_ERROR_OVERFLOW) type = PyExc_OverflowError;
    if (status == SKERRY_ERROR_TASK) type = PyExc_RuntimeError;
    if (status == SKERRY_ERROR_FILE) type = PyExc_OSError;
    return PyErr_Format(type, "%s", skerry_error_message());
}

static bool handler_raised(void *unused) {
    if (PyThread_get_thread_ident() != main_thread) return false;
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool raised = PyErr_Occurred() || PyErr_CheckSignals();
    PyGILState_Release(state);
    return raised;
}

void watch_for_signals(skerry_execution *execution) { execution->interrupted = handler_raised; }

static void become_main_thread(void) { main_thread = PyThread_get_thread_ident(); }

static bool find_main_thread(void) {
    PyObject *threading = PyImport_ImportModule("threading");
    PyObject *thread = threading ? PyObject_CallMethod(threading, "main_thread", NULL) : NULL;
    PyObject *ident = thread ? PyObject_GetAttrString(thread, "ident") : NULL;
    if (ident) main_thread = PyLong_AsUnsignedLong(ident);
    Py_XDECREF(threading);
    Py_XDECREF(thread);
    Py_XDECREF(ident);
    pthread_atfork(NULL, NULL, become_main_thread);
    return !PyErr_Occurred();
}

skerry_context *take_context(void) {
    if (idle_count) return idle[--idle_count];
    skerry_context *context;
    const skerry_status status = skerry_context_create(&context);
    if (status) raise_status(status);
    return context;
}

void return_context(skerry_context *context) {
    if (idle_count < IDLE_CONTEXTS)
        idle[idle_count++] = context;
    else
        skerry_context_destroy(context);
}

static PyObject *release_memory(PyObject *module, PyObject *unused) {
    while (idle_count) skerry_context_destroy(idle[--idle_count]);
    return WITHOUT_GIL(skerry_release_memory()) ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef functions[] = {{"release_memory", release_memory, METH_NOARGS,
                                   "release_memory()\n--\n\nGives back the scratch memory that "
                                   "calls have kept, on the host and on GPUs."},
                                  {0}};

bool set_up_library(PyObject *module) {
    device_error = PyErr_NewExceptionWithDoc("skerry.DeviceError",
                                             "A GPU or its driver is missing or has failed.",
                                             PyExc_RuntimeError, NULL);
    return device_error && find_main_thread() &&
           !PyModule_AddObjectRef(module, "DeviceError", device_error) &&
           !PyModule_AddFunctions(module, functions);
}
