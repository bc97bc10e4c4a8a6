// Reads the arguments of any operation on images, by the roles that the library gives them.
#include "call.h"

#include "options.h"

#include <string.h>

const skerry_operation *find_operation(PyObject *name) {
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    const skerry_operation *operation;
    for (size_t i = 0; text && (operation = skerry_operation_at(i)); i++)
        if (!strcmp(operation->name, text)) return operation;
    PyErr_Format(PyExc_ValueError, "there is no operation %R", name);
    return NULL;
}

static bool read_options(python_call *call, PyObject *keywords) {
    PyObject *key, *value;
    call->call.options = &call->options;
    watch_for_signals(&call->options.execution);
    for (Py_ssize_t position = 0; PyDict_Next(keywords, &position, &key, &value);)
        if (!set_option(call->call.operation, &call->options, keywords, key, value, &call->held))
            return false;
    return true;
}

static bool read_output_type(python_call *call, PyObject *dtype) {
    if (dtype == Py_None || (call->call.output_type = type_of(dtype))) return true;
    if (!PyErr_Occurred()) PyErr_Format(PyExc_TypeError, "dtype is the unsupported type %S", dtype);
    return false;
}

static bool read_operand(python_call *call, int index) {
    const skerry_role *role = &call->call.operation->roles[index];
    array_list *list = &call->operands[index];
    if (!read_arrays(list, call->given[index], call->call.is_list, role->name, role->written))
        return false;
    call->call.operands[index] = list->arrays;
    return list->count == call->operands[0].count ||
           PyErr_Format(PyExc_ValueError, "%s must have one array for each image", role->name);
}

bool read_call(python_call *call, PyObject *const *arguments, Py_ssize_t count) {
    if (count <= FIRST_OPERAND || !PyDict_Check(arguments[1]))
        return PyErr_Format(PyExc_TypeError, "a call needs a name, options, a type and an image");
    const skerry_operation *operation = call->call.operation = find_operation(arguments[0]);
    if (!operation || !read_options(call, arguments[1]) || !read_output_type(call, arguments[2]))
        return false;
    call->call.is_list = is_list_of_arrays(arguments[FIRST_OPERAND], 1);
    for (int i = 0; i < SKERRY_MAX_OPERANDS; i++) {
        const skerry_role *role = &operation->roles[i];
        if (!role->name) continue;
        call->given[i] = FIRST_OPERAND + i < count ? arguments[FIRST_OPERAND + i] : Py_None;
        if (call->given[i] == Py_None && role->optional) call->given[i] = NULL;
        if (call->given[i] && !role->written && !read_operand(call, i)) return false;
    }
    call->call.count = call->operands[0].count;
    const view *image = first_view(&call->operands[0]);
    if (image->array->location)
        call->options.execution.stream = image->framework->current_stream(image);
    return !PyErr_Occurred();
}

typedef struct {
    const skerry_description *call;
    const array_list *list; // which keeps any shape that is not the image's
    int operand;
    bool per_axis;
} output_kind;

// All results are of the first image's kind, whose stream they are written on.
static PyObject *make_output(const array_list *images, size_t index, skerry_array *made,
                             const void *data) {
    const output_kind *kind = data;
    const view *image = &images->views[index];
    *made = (skerry_array){NULL, kind->call->types[kind->operand], image->array->ndim,
                           image->array->shape};
    if (kind->per_axis) {
        int64_t *shape = kind->list->views[index].many =
            PyMem_Calloc(made->ndim + 1, sizeof *shape);
        if (!shape) return PyErr_NoMemory();
        *shape = kind->call->image_axes ? kind->call->image_axes : made->ndim;
        memcpy(shape + 1, made->shape, made->ndim++ * sizeof *shape);
        made->shape = shape;
    }
    return make_array(image->framework == images->views->framework ? image : images->views, made);
}

bool provide_outputs(python_call *call, const skerry_description *description) {
    for (int i = 0; i < SKERRY_MAX_OPERANDS; i++) {
        const skerry_role *role = &call->call.operation->roles[i];
        if (!call->given[i] || !role->written) continue;
        if (call->given[i] != Py_None && call->given[i] != Py_Ellipsis) {
            if (!read_operand(call, i)) return false;
        } else if (!make_arrays(
                       &call->operands[i], &call->operands[0], call->call.is_list, make_output,
                       &(output_kind){description, &call->operands[i], i, role->per_axis})) {
            return false;
        }
        call->call.operands[i] = call->operands[i].arrays;
    }
    return true;
}

void release_call(python_call *call) {
    Py_XDECREF(call->held);
    for (int i = 0; i < SKERRY_MAX_OPERANDS; i++)
        if (call->given[i]) release_arrays(&call->operands[i]);
}
