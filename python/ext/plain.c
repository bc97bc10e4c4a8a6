// sum and gemv for NumPy's and CuPy's own arrays, with no options but `device` and `threads`.
// Describing such arrays in Python would take longer than the work on small ones.
//
// Both functions return None for any other call, which then takes the general way. So they raise
// only what the library reports.
#include "plain.h"

#include "floats.h"
#include "gil.h"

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

static bool follow_stream(const float_list *lists, int count, skerry_execution *execution) {
    for (int i = 0; i < count; i++)
        if (lists[i].gpu) return find_stream(lists[i].gpu, &execution->stream);
    return true;
}

static PyObject *decline(void) {
    PyErr_Clear();
    return Py_NewRef(Py_None);
}

// (arrays, options)
PyObject *sum_plain(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    if (!find_frameworks()) return NULL;
    skerry_schedule_options options = {0};
    float_list arrays = {0};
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
    release_floats(&arrays);
    return result;
}

// Returns the results as the caller will get them, or NULL to decline.
static PyObject *read_products(float_list lists[3], PyObject *const *given) {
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
    PyObject *made = lists[0].gpu ? NULL : make_results(&lists[2], &lists[0]);
    if (!made || many) return made;
    PyObject *only = Py_NewRef(PyList_GetItem(made, 0));
    Py_DECREF(made);
    return only;
}

// (matrices, vectors, out, options)
PyObject *gemv_plain(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    if (!find_frameworks()) return NULL;
    skerry_schedule_options options = {0};
    float_list lists[3] = {0};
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
    for (int i = 0; i < 3; i++) release_floats(&lists[i]);
    if (!results) return decline();
    if (PyErr_Occurred()) Py_CLEAR(results);
    return results;
}
