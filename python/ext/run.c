// The one binding for every operation on images.
#include "call.h"
#include "ragged.h"
#include "table.h"

typedef struct {
    python_call call;
    skerry_description description;
    python_table table;
    python_ragged ragged;
    PyObject *counts, *workspace;
    int64_t only_count;
} job;

static bool describe(job *j, const view *image) {
    skerry_call *call = &j->call.call;
    if (call->operation->nesting) {
        prepare_ragged(&j->ragged, call->operation->nesting, image);
        call->ragged = &j->ragged.ragged;
    }
    if (!call->operation->has_table) return succeeded(skerry_describe(call, &j->description));
    if (!describe_table(&j->table, call, image, &j->description)) return false;
    call->table = &j->table.table;
    return true;
}

// Counts go with the main output. That of one image on the host is an int.
static bool provide_counts(job *j, const view *image) {
    skerry_call *call = &j->call.call;
    if (!call->operation->has_counts || !call->operands[1]) return true;
    skerry_array counts = {&j->only_count, SKERRY_INT64, j->description.batch_axes,
                           image->array->shape};
    if (call->is_list) {
        counts.ndim = 1;
        counts.shape = &j->description.images;
    }
    if ((counts.ndim || image->array->location) && !(j->counts = make_array(image, &counts)))
        return false;
    call->counts = counts.data;
    return true;
}

// Where the framework has no allocator, scratch memory comes from the library.
static bool provide_workspace(job *j, const view *image) {
    skerry_execution *execution = &j->call.options.execution;
    execution->workspace_size = j->description.workspace_size;
    if (!execution->workspace_size || !image->framework->allocate) return true;
    j->workspace =
        image->framework->allocate(image, execution->workspace_size, &execution->workspace);
    return !PyErr_Occurred();
}

static PyObject *gather_results(job *j) {
    const skerry_call *call = &j->call.call;
    PyObject *parts[SKERRY_MAX_OPERANDS + 2];
    int count = 0;
    for (int i = 0; i < SKERRY_MAX_OPERANDS; i++)
        if (call->operands[i] && call->operation->roles[i].written)
            parts[count++] = j->call.operands[i].given;
    if (call->counts == &j->only_count && !(j->counts = PyLong_FromLongLong(j->only_count)))
        return NULL;
    if (j->counts) parts[count++] = j->counts;
    if (j->table.columns) parts[count++] = j->table.columns;
    if (j->ragged.levels) parts[count++] = j->ragged.levels;
    PyObject *results = PyTuple_New(count);
    for (int i = 0; results && i < count; i++) PyTuple_SetItem(results, i, Py_NewRef(parts[i]));
    return results;
}

// Takes what call.h describes. Gives a tuple of the outputs, any counts, and any table or ragged
// result.
static PyObject *run_directly(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    job j = {0};
    PyObject *results = NULL;
    if (read_call(&j.call, arguments, count)) {
        const view *image = first_view(&j.call.operands[0]);
        if (describe(&j, image) && provide_outputs(&j.call, &j.description) &&
            provide_counts(&j, image) && provide_workspace(&j, image) &&
            WITH_CONTEXT(skerry_run(context, &j.call.call)))
            results = gather_results(&j);
    }
    Py_XDECREF(j.workspace);
    Py_XDECREF(j.counts);
    Py_XDECREF(j.ragged.levels);
    release_table(&j.table);
    release_call(&j.call);
    return results;
}

// Whether the array's own framework orders the work, and keeps the results' memory.
static bool is_self_sufficient(PyObject *array) {
    const framework *owner = framework_of(array);
    return owner && owner != &device_array_framework;
}

static bool needs_adapting(PyObject *image) {
    if (!PyList_CheckExact(image)) return !is_self_sufficient(image);
    if (PyList_Size(image) && is_plain_data(PyList_GetItem(image, 0))) return false;
    for (Py_ssize_t i = 0; i < PyList_Size(image); i++)
        if (!is_self_sufficient(PyList_GetItem(image, i))) return true;
    return false;
}

// Takes a stream or None, and then the same. The package's `adapt` surrounds run_directly with
// whatever a stream, or an image of another kind, needs.
static PyObject *run(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    if (count > 1 + FIRST_OPERAND && arguments[0] == Py_None &&
        !needs_adapting(arguments[1 + FIRST_OPERAND]))
        return run_directly(module, arguments + 1, count - 1);
    PyObject *adapt = GLOBAL("skerry._adapt", "adapt"), *tuple = adapt ? PyTuple_New(count) : NULL;
    for (int i = 0; tuple && i < count; i++) PyTuple_SetItem(tuple, i, Py_NewRef(arguments[i]));
    PyObject *results = tuple ? PyObject_CallObject(adapt, tuple) : NULL;
    Py_XDECREF(tuple);
    return results;
}

// (operation's name) gives a list with the (name, whether it is written) of each operand.
static PyObject *roles(PyObject *module, PyObject *name) {
    const skerry_operation *operation = find_operation(name);
    PyObject *list = operation ? PyList_New(0) : NULL;
    for (int i = 0; list && i < SKERRY_MAX_OPERANDS; i++)
        append(&list, Py_BuildValue("zi", operation->roles[i].name, operation->roles[i].written));
    return list;
}

static PyObject *is_list(PyObject *module, PyObject *given) {
    return unless_raised(PyBool_FromLong(is_list_of_arrays(given, 1)));
}

// (object) gives the name of its framework's module, or None.
static PyObject *framework_name(PyObject *module, PyObject *object) {
    const framework *owner = framework_of(object);
    return Py_BuildValue("z", owner ? owner->module : NULL);
}

PyMethodDef run_functions[] = {FAST_FUNCTION(run),
                               FAST_FUNCTION(run_directly),
                               {"roles", roles, METH_O},
                               {"is_list", is_list, METH_O},
                               {"framework_name", framework_name, METH_O},
                               {0}};
