// Makes the levels of a ragged result.
#include "ragged.h"

static PyObject *make_level(const python_ragged *result, int level, void **data) {
    const skerry_nesting *nesting = result->nesting;
    const int64_t shape[] = {result->ragged.lengths[level], level ? 1 : nesting->width};
    skerry_array made = {NULL, level ? SKERRY_INT64 : nesting->type, shape[1] > 1 ? 2 : 1, shape};
    PyObject *array =
        nesting->on_host
            ? PyBytes_FromStringAndSize(NULL, shape[0] * shape[1] * skerry_type_size(made.type))
            : make_array(result->like, &made);
    *data = array && nesting->on_host ? PyBytes_AsString(array) : made.data;
    return array;
}

// If it raises, a capacity stays 0 and the exception waits until the library has returned.
static void reserve_levels(skerry_ragged *wanted) {
    python_ragged *result = wanted->user;
    const char *const *names = result->nesting->names;
    const PyGILState_STATE state = PyGILState_Ensure();
    result->levels = PyDict_New();
    for (int level = 0; level < SKERRY_MAX_LEVELS && names[level] && !PyErr_Occurred(); level++) {
        PyObject *array = make_level(result, level, &wanted->levels[level]);
        if (array && !PyDict_SetItemString(result->levels, names[level], array))
            wanted->capacities[level] = wanted->lengths[level];
        Py_XDECREF(array);
    }
    PyGILState_Release(state);
}

void prepare_ragged(python_ragged *result, const skerry_nesting *nesting, const view *like) {
    *result = (python_ragged){{.reserve = reserve_levels, .user = result}, nesting, like};
}
