// Reaches NumPy through its Python names and the buffer protocol, so that the build needs none.
#include "ndarray.h"

static PyObject *ndarray, *empty, *dtype_name, *shape_name;
static PyObject *dtypes[SKERRY_FLOAT64 + 1]; // NULL for those that NumPy lacks

bool import_numpy(void) {
    if (ndarray) return true;
    PyObject *numpy = PyImport_ImportModule("numpy");
    bool found = numpy && (dtype_name = PyUnicode_InternFromString("dtype")) &&
                 (shape_name = PyUnicode_InternFromString("shape")) &&
                 (empty = PyObject_GetAttrString(numpy, "empty"));
    for (skerry_type type = SKERRY_BOOL; found && type <= SKERRY_FLOAT64; type++)
        if (type != SKERRY_BFLOAT16)
            found =
                (dtypes[type] = PyObject_CallMethod(numpy, "dtype", "s", skerry_type_name(type)));
    if (found) ndarray = PyObject_GetAttrString(numpy, "ndarray");
    Py_XDECREF(numpy);
    return ndarray;
}

bool is_ndarray(PyObject *object) { return (PyObject *)Py_TYPE(object) == ndarray; }

skerry_type element_type_of(PyObject *array) {
    PyObject *dtype = PyObject_GetAttr(array, dtype_name);
    if (!dtype) return 0;
    skerry_type type = SKERRY_BOOL;
    while (type <= SKERRY_FLOAT64 && dtypes[type] != dtype) type++;
    // An equal type may be another object, as after unpickling.
    for (skerry_type other = SKERRY_BOOL; type > SKERRY_FLOAT64 && other <= SKERRY_FLOAT64; other++)
        if (dtypes[other] && PyObject_RichCompareBool(dtype, dtypes[other], Py_EQ) > 0)
            type = other;
    Py_DECREF(dtype);
    return type <= SKERRY_FLOAT64 ? type : 0;
}

static bool read_all(array_list *list, PyObject *given, bool writable) {
    const bool many = PyList_CheckExact(given);
    const Py_ssize_t count = many ? PyList_Size(given) : 1;
    if (!count || !is_ndarray(many ? PyList_GetItem(given, 0) : given) ||
        !reserve_arrays(list, count))
        return false;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *array = many ? PyList_GetItem(given, i) : given;
        const skerry_type type = array && is_ndarray(array) ? element_type_of(array) : 0;
        if (!type || !view_buffer(list, i, array, type, writable ? PyBUF_WRITABLE : 0))
            return false;
    }
    return true;
}

bool read_ndarrays(array_list *list, PyObject *given, bool writable) {
    if (import_numpy() && read_all(list, given, writable)) return true;
    PyErr_Clear();
    return false;
}

PyObject *new_ndarray(PyObject *shape, skerry_type type) {
    PyObject *array = shape ? PyObject_CallFunctionObjArgs(empty, shape, dtypes[type], NULL) : NULL;
    Py_XDECREF(shape);
    return array;
}

static PyObject *make(array_list *list, size_t index, PyObject *shape, skerry_type type) {
    PyObject *array = new_ndarray(shape, type);
    if (array && !view_buffer(list, index, array, type, 0)) Py_CLEAR(array);
    return array;
}

static PyObject *shape_of(const array_list *list, size_t index) {
    return PyObject_GetAttr(list->storage[index].buffer.obj, shape_name);
}

PyObject *make_vector(array_list *list, size_t length, skerry_type type) {
    return reserve_arrays(list, 1) ? make(list, 0, PyLong_FromSize_t(length), type) : NULL;
}

PyObject *make_like(array_list *list, const array_list *like, skerry_type type, bool as_list) {
    if (!reserve_arrays(list, like->count)) return NULL;
    if (!as_list) return make(list, 0, shape_of(like, 0), type);
    PyObject *made = PyList_New((Py_ssize_t)like->count);
    for (size_t i = 0; made && i < like->count; i++) {
        PyObject *array = make(list, i, shape_of(like, i), type);
        if (!array || PyList_SetItem(made, (Py_ssize_t)i, array)) Py_CLEAR(made);
    }
    return made;
}
