// The bindings for label, measure, clean and compress. Each takes
//
//     (images, outputs, counts, options, gpu, extra)
//
// The first three are lists for read_arrays. With `counts` None, the one image's count is returned.
// `gpu` is None, or (stream, allocate, like), where allocate(like, bytes) returns (owner, address).
// Without that function, scratch memory comes from the library.
#include "gil.h"
#include "ndarray.h"
#include "options.h"
#include "table.h"

#include <string.h>

typedef struct {
    array_list images, outputs, counts, intensities;
    skerry_label_options options;
    PyObject *allocate, *like, *extra, *workspace;
    skerry_context *context;
    int64_t only_count, *count_data;
    bool lacks_room;
} call;

static size_t count_elements(const skerry_array *array, int axes) {
    size_t count = 1;
    for (int axis = 0; axis < axes; axis++) count *= array->shape[axis];
    return count;
}

// NULL unless there is room for one count for each image.
static int64_t *find_room_for_counts(call *c) {
    size_t images = 0;
    for (const skerry_array *array = c->images.arrays; array < c->images.arrays + c->images.count;
         array++)
        images += count_elements(array, c->options.ndim ? array->ndim - c->options.ndim : 0);
    const skerry_array *counts = c->counts.arrays;
    if (!c->counts.count) return images == 1 ? &c->only_count : NULL;
    return counts->type == SKERRY_INT64 && count_elements(counts, counts->ndim) == images
               ? counts->data
               : NULL;
}

static bool begin(call *c, PyObject *const *arguments, Py_ssize_t count, const char *function) {
    if (count != 6) return PyErr_Format(PyExc_TypeError, "%s takes 6 arguments", function);
    if (!read_arrays(&c->images, arguments[0], false, "image") ||
        !read_arrays(&c->outputs, arguments[1], true, "out") ||
        !read_arrays(&c->counts, arguments[2], true, "counts") ||
        !read_options(&c->options, arguments[3], function))
        return false;
    if (c->outputs.arrays && c->outputs.count != c->images.count)
        return PyErr_Format(PyExc_ValueError, "out must have one array for each image");
    c->count_data = find_room_for_counts(c);
    c->lacks_room = !c->count_data && c->outputs.arrays && strcmp(function, "clean") != 0;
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
    PyObject *size = PyLong_FromSize_t(execution->workspace_size);
    if (size) c->workspace = PyObject_CallFunctionObjArgs(c->allocate, c->like, size, NULL);
    Py_XDECREF(size);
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
    if (c->lacks_room && !PyErr_Occurred())
        PyErr_SetString(PyExc_ValueError, "ndim changed during the call");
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

// Reads what label_ndarrays takes. Returns false with no exception if it is anything else.
static bool read_ndarray_call(call *c, PyObject *images, PyObject *out, PyObject *options) {
    if (!read_ndarrays(&c->images, images, false) || !c->images.arrays->ndim) return false;
    if (out != Py_None && (Py_TYPE(out) != Py_TYPE(images) || PyList_CheckExact(out) ||
                           !read_ndarrays(&c->outputs, out, true)))
        return false;
    return read_options(&c->options, options, "label") && !c->options.ndim;
}

// The quick way for NumPy's own arrays, one image each. It takes (images, out, options), and gives
// (labels, count or counts), or None for a call that has to go the general way.
static PyObject *label_ndarrays(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    if (count != 3) return PyErr_Format(PyExc_TypeError, "label_ndarrays takes 3 arguments");
    call c = {0};
    skerry_status status = SKERRY_OK;
    const bool as_list = PyList_CheckExact(arguments[0]);
    PyObject *labels = NULL, *counts = NULL;
    if (read_ndarray_call(&c, arguments[0], arguments[1], arguments[2]))
        labels = c.outputs.count ? Py_NewRef(arguments[1])
                                 : make_like(&c.outputs, &c.images, SKERRY_INT32, as_list);
    if (labels && as_list) counts = make_vector(&c.counts, c.images.count, SKERRY_INT64);
    if (labels && (counts || !as_list) && (c.context = take_context()))
        WITHOUT_GIL(status,
                    skerry_label(c.context, c.images.arrays, c.outputs.arrays, c.images.count,
                                 counts ? c.counts.arrays->data : &c.only_count, &c.options));
    PyObject *only_count = finish(&c, status), *result = NULL;
    if (only_count)
        result =
            labels ? PyTuple_Pack(2, labels, counts ? counts : only_count) : Py_NewRef(Py_None);
    Py_XDECREF(labels);
    Py_XDECREF(counts);
    Py_XDECREF(only_count);
    return result;
}

// The address of a host array's first element.
static PyObject *address_of(PyObject *module, PyObject *array) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(array, &buffer, PyBUF_STRIDES)) return NULL;
    PyObject *address = PyLong_FromVoidPtr(buffer.buf);
    PyBuffer_Release(&buffer);
    return address;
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

// `extra` is for read_measuring.
static PyObject *measure(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    call c = {0};
    skerry_status status = SKERRY_OK;
    if (!begin(&c, arguments, count, "measure")) return finish(&c, status);
    skerry_measure_options options = {c.options};
    skerry_table table;
    if (read_measuring(c.extra, c.images.count, &table, &c.intensities, &options) &&
        HAS_WORKSPACE(&c, &options.label.execution, skerry_label_workspace_size, &options.label))
        WITHOUT_GIL(status,
                    skerry_measure(c.context, c.images.arrays, c.outputs.arrays, c.images.count,
                                   c.outputs.arrays ? c.count_data : NULL, &table, &options));
    return finish(&c, status);
}

#define FUNCTION(name)                                                                             \
    { #name, (PyCFunction)(void (*)(void))(name), METH_FASTCALL, NULL }
PyMethodDef label_functions[] = {FUNCTION(label),
                                 FUNCTION(label_ndarrays),
                                 FUNCTION(measure),
                                 FUNCTION(clean),
                                 FUNCTION(compress),
                                 {"address_of", address_of, METH_O, NULL},
                                 {0}};
