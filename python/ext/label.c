// The bindings for label, measure, clean and compress. Each takes
//
//     (images, outputs, counts, options, gpu, extra)
//
// The first three are lists for read_arrays. With `counts` None, the one image's count is returned.
// `gpu` is None, or (stream, allocate, like), where allocate(like, bytes) returns (owner, address).
// Without that function, scratch memory comes from the library.
#include "arrays.h"
#include "gil.h"
#include "options.h"

#include <string.h>

typedef struct {
    array_list images, outputs, counts, intensities;
    skerry_label_options options;
    PyObject *allocate, *like, *extra, *workspace;
    skerry_context *context;
    int64_t only_count, *count_data;
} call;

static bool begin(call *c, PyObject *const *arguments, Py_ssize_t count, const char *function) {
    if (count != 6) return PyErr_Format(PyExc_TypeError, "%s takes 6 arguments", function);
    if (!read_arrays(&c->images, arguments[0], false, "image") ||
        !read_arrays(&c->outputs, arguments[1], true, "out") ||
        !read_arrays(&c->counts, arguments[2], true, "counts") ||
        !read_options(&c->options, arguments[3], c->images.count ? c->images.arrays->ndim : 3,
                      function))
        return false;
    if (c->outputs.arrays && c->outputs.count != c->images.count)
        return PyErr_Format(PyExc_ValueError, "out must have one array for each image");
    c->count_data = c->counts.count ? c->counts.arrays->data : &c->only_count;
    c->extra = arguments[5];
    if (arguments[4] != Py_None) {
        c->options.execution.stream = PyLong_AsVoidPtr(PyTuple_GetItem(arguments[4], 0));
        c->allocate = PyTuple_GetItem(arguments[4], 1);
        if (c->allocate == Py_None) c->allocate = NULL;
        c->like = PyTuple_GetItem(arguments[4], 2);
    }
    return !PyErr_Occurred() && (c->context = take_context());
}

// Takes the workspace from the framework's allocator, given the outcome of asking for its size.
static bool provide_workspace(call *c, skerry_execution *execution, skerry_status sizing) {
    if (sizing) return raise_status(sizing);
    c->workspace =
        PyObject_CallFunction(c->allocate, "On", c->like, (Py_ssize_t)execution->workspace_size);
    if (c->workspace) execution->workspace = PyLong_AsVoidPtr(PyTuple_GetItem(c->workspace, 1));
    return !PyErr_Occurred();
}

#define HAS_WORKSPACE(c, execution, size_function, options)                                        \
    (!(c)->allocate || provide_workspace(c, execution,                                             \
                                         size_function((c)->images.arrays, (c)->images.count,      \
                                                       options, &(execution)->workspace_size)))

// An exception that is already set wins over the status.
static PyObject *finish(call *c, skerry_status status) {
    if (status && !PyErr_Occurred()) raise_status(status);
    if (c->context) return_context(c->context);
    Py_XDECREF(c->workspace);
    release_arrays(&c->images);
    release_arrays(&c->outputs);
    release_arrays(&c->counts);
    release_arrays(&c->intensities);
    return PyErr_Occurred() ? NULL : PyLong_FromLongLong(c->only_count);
}

static PyObject *label(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    call c = {0};
    skerry_status status = SKERRY_OK;
    if (begin(&c, arguments, count, "label") &&
        HAS_WORKSPACE(&c, &c.options.execution, skerry_label_workspace_size, &c.options))
        WITHOUT_GIL(status, skerry_label(c.context, c.images.arrays, c.outputs.arrays,
                                         c.images.count, c.count_data, &c.options));
    return finish(&c, status);
}

// `extra` is the largest hole to fill.
static PyObject *clean(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    call c = {0};
    skerry_status status = SKERRY_OK;
    if (!begin(&c, arguments, count, "clean")) return finish(&c, status);
    skerry_clean_options options = {c.options};
    if (read_integer(c.extra, "fill_holes", 0, INT64_MAX, &options.fill_holes) &&
        HAS_WORKSPACE(&c, &options.label.execution, skerry_clean_workspace_size, &options))
        WITHOUT_GIL(status, skerry_clean(c.context, c.images.arrays, c.outputs.arrays,
                                         c.images.count, &options));
    return finish(&c, status);
}

static PyObject *compress(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    call c = {0};
    skerry_status status = SKERRY_OK;
    if (!begin(&c, arguments, count, "compress")) return finish(&c, status);
    skerry_compress_options options = {c.options.execution, c.options.ndim};
    if (HAS_WORKSPACE(&c, &options.execution, skerry_compress_workspace_size, &options))
        WITHOUT_GIL(status, skerry_compress(c.context, c.images.arrays, c.outputs.arrays,
                                            c.images.count, c.count_data, &options));
    return finish(&c, status);
}

// Calls reserve(rows), which returns the address of each column, or 0, in the order of the struct.
// If it raises, the capacity stays 0 and the exception waits for finish.
static void reserve_columns(skerry_table *table) {
    void *columns[(offsetof(skerry_table, reserved) - offsetof(skerry_table, image)) /
                  sizeof(void *)] = {0};
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *addresses = PyObject_CallFunction(table->user, "L", (long long)table->rows);
    for (size_t i = 0; !PyErr_Occurred() && i < sizeof columns / sizeof *columns; i++) {
        PyObject *address = PyList_GetItem(addresses, (Py_ssize_t)i);
        if (address) columns[i] = PyLong_AsVoidPtr(address);
    }
    if (!PyErr_Occurred()) table->capacity = table->rows;
    memcpy((char *)table + offsetof(skerry_table, image), columns, sizeof columns);
    Py_XDECREF(addresses);
    PyGILState_Release(state);
}

// `extra` is (reserve, intensities, three spacings, moments, unconnected).
static PyObject *measure(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    call c = {0};
    skerry_status status = SKERRY_OK;
    if (!begin(&c, arguments, count, "measure")) return finish(&c, status);
    skerry_measure_options options = {c.options};
    skerry_table table = {.reserve = reserve_columns};
    PyObject *intensities;
    int moments, unconnected;
    if (!PyArg_ParseTuple(c.extra, "OO(ddd)pp", &table.user, &intensities, &options.spacing[0],
                          &options.spacing[1], &options.spacing[2], &moments, &unconnected) ||
        !read_arrays(&c.intensities, intensities, false, "intensity"))
        return finish(&c, status);
    options.intensities = c.intensities.arrays;
    options.moments = moments;
    options.unconnected = unconnected;
    if (options.intensities && c.intensities.count != c.images.count)
        PyErr_Format(PyExc_ValueError, "intensity must have one array for each image");
    else if (HAS_WORKSPACE(&c, &options.label.execution, skerry_label_workspace_size,
                           &options.label))
        WITHOUT_GIL(status,
                    skerry_measure(c.context, c.images.arrays, c.outputs.arrays, c.images.count,
                                   c.outputs.arrays ? c.count_data : NULL, &table, &options));
    return finish(&c, status);
}

#define FUNCTION(name)                                                                             \
    { #name, (PyCFunction)(void (*)(void))(name), METH_FASTCALL, NULL }
PyMethodDef label_functions[] = {
    FUNCTION(label), FUNCTION(measure), FUNCTION(clean), FUNCTION(compress), {0}};
