// The bindings for sum and gemv.
#include "schedule.h"

// (arrays, options)
static PyObject *sum(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    scheduled_call c = {0};
    array_list *terms = &c.lists[0];
    double total;
    const bool done =
        begin_schedule(&c, arguments, count, 2, "sum") &&
        read_arrays(terms, arguments[0], is_list_of_arrays(arguments[0], 1), "array", false) &&
        choose_stream(&c) &&
        WITH_CONTEXT(skerry_sum(context, terms->arrays, terms->count, &total, &c.options));
    return finish_schedule(&c, done ? PyFloat_FromDouble(total) : NULL);
}

// A framework allocates in the order of its current stream, which has to be the caller's.
static PyObject *make_product(const array_list *matrices, size_t index, skerry_array *made,
                              const void *stream) {
    const view *matrix = &matrices->views[index];
    *made =
        (skerry_array){NULL, matrix->array->type, matrix->array->ndim > 0, matrix->array->shape};
    PyObject *current = NULL;
    if (stream && matrix->array->location)
        current = enter(CALL(GLOBAL("skerry._streams", "on_stream"), matrix->object, stream));
    PyObject *product = make_array(matrix, made);
    leave(current);
    return product;
}

static bool read_products(scheduled_call *c, PyObject *const *given) {
    array_list *matrices = &c->lists[0], *vectors = &c->lists[1], *results = &c->lists[2];
    const bool is_list = is_list_of_arrays(given[0], 2);
    if (!read_arrays(matrices, given[0], is_list, "matrix", false) ||
        !read_arrays(vectors, given[1], is_list, "vector", false) ||
        !(given[2] == Py_None ? make_arrays(results, matrices, is_list, make_product, c->stream)
                              : read_arrays(results, given[2], is_list, "out", true)))
        return false;
    return (vectors->count == matrices->count && results->count == matrices->count) ||
           PyErr_Format(PyExc_ValueError, "there are %zu matrices, but %zu vectors and %zu results",
                        matrices->count, vectors->count, results->count);
}

// (matrices, vectors, out, options)
static PyObject *gemv(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    scheduled_call c = {0};
    const array_list *lists = c.lists;
    if (!begin_schedule(&c, arguments, count, 4, "gemv") || !read_products(&c, arguments) ||
        !choose_stream(&c) ||
        !WITH_CONTEXT(skerry_gemv(context, lists[0].arrays, lists[1].arrays, lists[2].arrays,
                                  lists[0].count, &c.options)))
        return finish_schedule(&c, NULL);
    return finish_schedule(&c, Py_NewRef(arguments[2] == Py_None ? lists[2].given : arguments[2]));
}

PyMethodDef compute_functions[] = {FAST_FUNCTION(sum), FAST_FUNCTION(gemv), {0}};
