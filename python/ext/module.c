// The module skerry._native, which gathers the functions of the other files.
#include "library.h"

extern PyMethodDef run_functions[], block_functions[], compute_functions[], task_functions[],
    device_functions[], interop_functions[], dlpack_functions[], picture_functions[];

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "skerry._native",
                                     .m_size = -1};
    PyMethodDef *const tables[] = {run_functions,    block_functions,   compute_functions,
                                   task_functions,   device_functions,  interop_functions,
                                   dlpack_functions, picture_functions, NULL};
    PyObject *module = PyModule_Create(&definition);
    if (module && (!set_up_library(module) ||
                   PyModule_AddStringConstant(module, "version", skerry_version())))
        Py_CLEAR(module);
    for (int i = 0; module && tables[i]; i++)
        if (PyModule_AddFunctions(module, tables[i])) Py_CLEAR(module);
    return module;
}
