// The module skerry._native: its set-up, its exceptions and its contexts.
#include "module.h"

enum { IDLE_CONTEXTS = 64 };

static PyObject *device_error;
static skerry_context *idle[IDLE_CONTEXTS];
static int idle_count;

PyObject *raise_status(skerry_status status) {
    PyObject *type = device_error;
    if (status == SKERRY_ERROR_ARGUMENT) type = PyExc_ValueError;
    if (status == SKERRY_ERROR_TYPE) type = PyExc_TypeError;
    if (status == SKERRY_ERROR_MEMORY) type = PyExc_MemoryError;
    if (status == SKERRY_ERROR_OVERFLOW) type = PyExc_OverflowError;
    if (status == SKERRY_ERROR_TASK) type = PyExc_RuntimeError;
    if (status == SKERRY_ERROR_FILE) type = PyExc_OSError;
    return PyErr_Format(type, "%s", skerry_error_message());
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

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "skerry._native",
                                     .m_size = -1};
    device_error = PyErr_NewExceptionWithDoc("skerry.DeviceError",
                                             "A GPU or its driver is missing or has failed.",
                                             PyExc_RuntimeError, NULL);
    PyObject *module = device_error ? PyModule_Create(&definition) : NULL;
    if (module && (PyModule_AddObjectRef(module, "DeviceError", device_error) ||
                   PyModule_AddStringConstant(module, "version", skerry_version()) ||
                   PyModule_AddFunctions(module, label_functions) ||
                   PyModule_AddFunctions(module, block_functions) ||
                   PyModule_AddFunctions(module, compute_functions) ||
                   PyModule_AddFunctions(module, interop_functions) ||
                   PyModule_AddFunctions(module, device_functions)))
        Py_CLEAR(module);
    return module;
}
