// sum and gemv for NumPy's own arrays of floats, with no options but `device` and `threads`.
// Describing such arrays in Python would take longer than the work on small ones.
//
// Both functions return None for any other call, which then takes the general way. So they raise
// only what the library reports.
#include "plain.h"

#include "arrays.h"
#include "gil.h"

static PyObject *ndarray, *new_array, *dtypes[2];

static bool import_numpy(void) {
    if (ndarray) return true;
    PyObject *numpy = PyImport_ImportModule("numpy");
    if (numpy && (dtypes[0] = PyObject_CallMethod(numpy, "dtype", "s", "float32")) &&
        (dtypes[1] = PyObject_CallMethod(numpy, "dtype", "s", "float64")) &&
        (new_array = PyObject_GetAttrString(numpy, "empty")))
        ndarray = PyObject_GetAttrString(numpy, "ndarray");
    Py_XDECREF(numpy);
    return ndarray;
}

static bool is_array(PyObject *object) { return (PyObject *)Py_TYPE(object) == ndarray; }

static bool read_options(PyObject *given, skerry_execution *execution) {
    PyObject *name, *value;
    for (Py_ssize_t position = 0; PyDict_Next(given, &position, &name, &value);) {
        if (!PyUnicode_CompareWithASCIIString(name, "threads") && PyLong_CheckExact(value)) {
            const long threads = PyLong_AsLong(value);
            if (threads < 1 || threads > INT32_MAX) return false;
            execution->threads = (int32_t)threads;
        } else if (PyUnicode_CompareWithASCIIString(name, "device") ||
                   !PyArg_Parse(value, "z", &execution->device)) {
            return false;
        }
    }
    return true;
}

static bool make_room(array_list *list, Py_ssize_t count) {
    list->arrays = PyMem_Malloc(count * (sizeof *list->arrays + sizeof *list->storage));
    list->storage = list->arrays ? (struct array_storage *)(list->arrays + count) : NULL;
    return list->arrays;
}

// With a `type` the array's own is not asked for, which is quicker.
static bool add_array(array_list *list, PyObject *array, int flags, skerry_type type) {
    struct array_storage *storage = &list->storage[list->count];
    Py_buffer *buffer = &storage->buffer;
    if (!is_array(array) || PyObject_GetBuffer(array, buffer, PyBUF_STRIDES | flags)) return false;
    storage->numbers = NULL;
    if (!type) {
        static PyObject *name;
        if (!name) name = PyUnicode_InternFromString("dtype");
        PyObject *dtype = name ? PyObject_GetAttr(array, name) : NULL;
        type = dtype == dtypes[0] ? SKERRY_FLOAT32 : dtype == dtypes[1] ? SKERRY_FLOAT64 : 0;
        Py_XDECREF(dtype);
    }
    list->arrays[list->count++] =
        (skerry_array){buffer->buf, type, buffer->ndim, (const int64_t *)buffer->shape,
                       (const int64_t *)buffer->strides};
    return type;
}

// `given` is a list of arrays if `many`, and otherwise one.
static bool read_plain(array_list *list, PyObject *given, bool many, int flags) {
    if (many && !PyList_CheckExact(given)) return false;
    const Py_ssize_t count = many ? PyList_Size(given) : 1;
    bool plain = make_room(list, count);
    for (Py_ssize_t i = 0; plain && i < count; i++) {
        PyObject *array = many ? PyList_GetItem(given, i) : given;
        plain = array && add_array(list, array, flags, 0);
    }
    return plain;
}

static PyObject *decline(void) {
    PyErr_Clear();
    return Py_NewRef(Py_None);
}

// (arrays, options)
PyObject *sum_plain(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    if (!import_numpy()) return NULL;
    skerry_schedule_options options = {0};
    array_list arrays = {0};
    skerry_context *context;
    PyObject *result = NULL;
    if (count != 2 || !read_options(arguments[1], &options.execution) ||
        !read_plain(&arrays, arguments[0], !is_array(arguments[0]), 0)) {
        result = decline();
    } else if ((context = take_context())) {
        skerry_status status;
        double total;
        WITHOUT_GIL(status, skerry_sum(context, arrays.arrays, arrays.count, &total, &options));
        result = status ? raise_status(status) : PyFloat_FromDouble(total);
        return_context(context);
    }
    release_arrays(&arrays);
    return result;
}

// Returns a list of new arrays, or NULL.
static PyObject *make_results(array_list *results, const array_list *matrices) {
    PyObject *made = PyList_New((Py_ssize_t)matrices->count);
    if (made && !make_room(results, (Py_ssize_t)matrices->count)) Py_CLEAR(made);
    for (size_t i = 0; made && i < matrices->count; i++) {
        const skerry_array *matrix = &matrices->arrays[i];
        PyObject *rows = PyLong_FromLongLong(*matrix->shape);
        PyObject *dtype = dtypes[matrix->type == SKERRY_FLOAT64];
        PyObject *array = rows ? PyObject_CallFunctionObjArgs(new_array, rows, dtype, NULL) : NULL;
        Py_XDECREF(rows);
        if (!array || PyList_SetItem(made, (Py_ssize_t)i, array) ||
            !add_array(results, array, 0, matrix->type))
            Py_CLEAR(made);
    }
    return made;
}

// Returns the results as the caller will get them, or NULL to decline.
static PyObject *read_products(array_list lists[3], PyObject *const *given) {
    const bool many = !is_array(given[0]);
    if (!read_plain(&lists[0], given[0], many, 0) || !read_plain(&lists[1], given[1], many, 0) ||
        lists[1].count != lists[0].count)
        return NULL;
    for (size_t i = 0; i < lists[0].count; i++)
        if (lists[0].arrays[i].ndim != 2) return NULL;
    if (given[2] != Py_None)
        return read_plain(&lists[2], given[2], many, PyBUF_WRITABLE) &&
                       lists[2].count == lists[0].count
                   ? Py_NewRef(given[2])
                   : NULL;
    PyObject *made = make_results(&lists[2], &lists[0]);
    if (!made || many) return made;
    PyObject *only = Py_NewRef(PyList_GetItem(made, 0));
    Py_DECREF(made);
    return only;
}

// (matrices, vectors, out, options)
PyObject *gemv_plain(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    if (!import_numpy()) return NULL;
    skerry_schedule_options options = {0};
    array_list lists[3] = {0};
    PyObject *results = count == 4 && read_options(arguments[3], &options.execution)
                            ? read_products(lists, arguments)
                            : NULL;
    skerry_context *context = results ? take_context() : NULL;
    if (context) {
        skerry_status status;
        WITHOUT_GIL(status, skerry_gemv(context, lists[0].arrays, lists[1].arrays, lists[2].arrays,
                                        lists[0].count, &options));
        if (status) raise_status(status);
        return_context(context);
    }
    for (int i = 0; i < 3; i++) release_arrays(&lists[i]);
    if (!results) return decline();
    if (PyErr_Occurred()) Py_CLEAR(results);
    return results;
}
