// Looks CuPy's class up once, and then its arrays' attributes by interned names.
#include "cupy.h"

#include "ndarray.h"

enum { CUPY, DATA, DEVICE_ID, PTR, SHAPE, STRIDES, NAMES };
static PyObject *names[NAMES], *array_class, *current_stream;

bool notice_cupy(void) {
    static const char *const texts[NAMES] = {"cupy", "data",  "device_id",
                                             "ptr",  "shape", "strides"};
    if (array_class) return true;
    if (!import_numpy()) return false;
    for (int i = 0; i < NAMES; i++)
        if (!names[i] && !(names[i] = PyUnicode_InternFromString(texts[i]))) return false;
    PyObject *cupy = PyDict_GetItem(PyImport_GetModuleDict(), names[CUPY]);
    PyObject *cuda = cupy ? PyObject_GetAttrString(cupy, "cuda") : NULL;
    if (cuda && (current_stream = PyObject_GetAttrString(cuda, "get_current_stream")))
        array_class = PyObject_GetAttrString(cupy, "ndarray");
    Py_XDECREF(cuda);
    if (cupy) PyErr_Clear(); // it may still be importing
    return true;
}

bool is_cupy_array(PyObject *object) { return (PyObject *)Py_TYPE(object) == array_class; }

// -1 if it cannot be read.
static int64_t number_at(PyObject *object, int name) {
    PyObject *number = object ? PyObject_GetAttr(object, names[name]) : NULL;
    const int64_t value = number ? PyLong_AsLongLong(number) : -1;
    Py_XDECREF(number);
    return value;
}

bool view_cupy_array(array_list *list, size_t index, PyObject *array) {
    const skerry_type type = element_type_of(array);
    PyObject *memory = type ? PyObject_GetAttr(array, names[DATA]) : NULL;
    const int64_t address = number_at(memory, PTR);
    const int64_t gpu = address > 0 ? number_at(memory, DEVICE_ID) : -1;
    PyObject *shape = gpu < 0 ? NULL : PyObject_GetAttr(array, names[SHAPE]);
    PyObject *strides = shape ? PyObject_GetAttr(array, names[STRIDES]) : NULL;
    list->arrays[index] = (skerry_array){(void *)address, type, .location = SKERRY_CUDA((int)gpu)};
    list->storage[index].held = Py_NewRef(array);
    const bool done = strides && read_axes(list, index, shape, strides, 1);
    Py_XDECREF(memory);
    Py_XDECREF(shape);
    Py_XDECREF(strides);
    if (!done && !PyErr_Occurred()) PyErr_SetString(PyExc_TypeError, "not a plain CuPy array");
    return done;
}

bool find_stream(skerry_location gpu, void **stream) {
    PyObject *current = PyObject_CallFunction(current_stream, "i", gpu - SKERRY_CUDA(0));
    const int64_t handle = number_at(current, PTR);
    Py_XDECREF(current);
    *stream = (void *)handle;
    return handle >= 0;
}
