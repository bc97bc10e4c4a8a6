// sum and gemv for NumPy's and CuPy's own arrays, with no options but `device` and `threads`.
// Describing such arrays in Python would take longer than the work on small ones.
//
// Both functions return None for any other call, which then takes the general way. So they raise
// only what the library reports.
#include "plain.h"

#include "cupy.h"
#include "gil.h"
#include "ndarray.h"

static bool is_plain_array(PyObject *object) { return is_ndarray(object) || is_cupy_array(object); }

// `given` is a list of arrays if `many`, and otherwise one.
static bool read_floats(array_list *list, PyObject *given, bool many, bool writable) {
    if (many && !PyList_CheckExact(given)) return false;
    if (!reserve_arrays(list, many ? PyList_Size(given) : 1)) return false;
    for (size_t i = 0; i < list->count; i++) {
        PyObject *array = many ? PyList_GetItem(given, (Py_ssize_t)i) : given;
        if (!array || !is_plain_array(array)) return false;
        const bool viewed = is_ndarray(array) ? view_buffer(list, i, array, element_type_of(array),
                                                            writable ? PyBUF_WRITABLE : 0)
                                              : view_cupy_array(list, i, array);
        const skerry_type type = list->arrays[i].type;
        if (!viewed || (type != SKERRY_FLOAT32 && type != SKERRY_FLOAT64)) return false;
    }
    return true;
}

// Returns a list with a new NumPy vector for the rows of each matrix, and reads those. Or NULL.
static PyObject *make_results(array_list *results, const array_list *matrices) {
    PyObject *made = PyList_New((Py_ssize_t)matrices->count);
    if (made && !reserve_arrays(results, matrices->count)) Py_CLEAR(made);
    for (size_t i = 0; made && i < matrices->count; i++) {
        const skerry_array *matrix = &matrices->arrays[i];
        PyObject *array = new_ndarray(PyLong_FromLongLong(*matrix->shape), matrix->type);
        if (!array || PyList_SetItem(made, (Py_ssize_t)i, array) ||
            !view_buffer(results, i, array, matrix->type, 0))
            Py_CLEAR(made);
    }
    return made;
}

// That of any array that is on one, or SKERRY_HOST.
static skerry_location gpu_of(const array_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (list->arrays[i].location) return list->arrays[i].location;
    return SKERRY_HOST;
}

static bool read_options(PyObject *given, skerry_execution *execution) {
    PyObject *name, *value;
    watch_for_signals(execution);
    for (Py_ssize_t position = 0; PyDict_Next(given, &position, &name, &value);) {
        const bool is_threads = !PyUnicode_CompareWithASCIIString(name, "threads");
        if (is_threads && value == Py_None) continue;
        if (is_threads && PyLong_CheckExact(value)) {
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

static bool follow_stream(const array_list *lists, int count, skerry_execution *execution) {
    for (int i = 0; i < count; i++)
        if (gpu_of(&lists[i])) return find_stream(gpu_of(&lists[i]), &execution->stream);
    return true;
}

static PyObject *decline(void) {
    PyErr_Clear();
    return Py_NewRef(Py_None);
}

// (arrays, options)
PyObject *sum_plain(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    if (!notice_cupy()) return NULL;
    skerry_schedule_options options = {0};
    array_list arrays = {0};
    skerry_context *context;
    PyObject *result = NULL;
    if (count != 2 || !read_options(arguments[1], &options.execution) ||
        !read_floats(&arrays, arguments[0], !is_plain_array(arguments[0]), false) ||
        !follow_stream(&arrays, 1, &options.execution)) {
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

// Returns the results as the caller will get them, or NULL to decline.
static PyObject *read_products(array_list lists[3], PyObject *const *given) {
    const bool many = !is_plain_array(given[0]);
    if (!read_floats(&lists[0], given[0], many, false) ||
        !read_floats(&lists[1], given[1], many, false) || lists[1].count != lists[0].count)
        return NULL;
    for (size_t i = 0; i < lists[0].count; i++)
        if (lists[0].arrays[i].ndim != 2) return NULL;
    if (given[2] != Py_None)
        return read_floats(&lists[2], given[2], many, true) && lists[2].count == lists[0].count
                   ? Py_NewRef(given[2])
                   : NULL;
    PyObject *made = gpu_of(&lists[0]) ? NULL : make_results(&lists[2], &lists[0]);
    if (!made || many) return made;
    PyObject *only = Py_NewRef(PyList_GetItem(made, 0));
    Py_DECREF(made);
    return only;
}

// (matrices, vectors, out, options)
PyObject *gemv_plain(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    if (!notice_cupy()) return NULL;
    skerry_schedule_options options = {0};
    array_list lists[3] = {0};
    PyObject *results = count == 4 && read_options(arguments[3], &options.execution)
                            ? read_products(lists, arguments)
                            : NULL;
    if (results && !follow_stream(lists, 3, &options.execution)) Py_CLEAR(results);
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
