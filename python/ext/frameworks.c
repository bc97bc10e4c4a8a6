// Tells the frameworks' classes and types apart.
#include "frameworks.h"

enum { FRAMEWORKS = 4 };
static const framework *const frameworks[FRAMEWORKS] = {&numpy_framework, &torch_framework,
                                                        &cupy_framework, &device_array_framework};
static PyObject *classes[FRAMEWORKS]; // NULL until the program has imported that module

static bool notice_imports(void) {
    static PyObject *names[FRAMEWORKS];
    bool noticed = false;
    for (int i = 0; i < FRAMEWORKS && !PyErr_Occurred(); i++) {
        if (classes[i]) continue;
        if (!names[i] && !(names[i] = PyUnicode_InternFromString(frameworks[i]->module))) break;
        PyObject *module = PyDict_GetItem(PyImport_GetModuleDict(), names[i]);
        PyObject *found = module ? PyObject_GetAttrString(module, frameworks[i]->class_name) : NULL;
        PyErr_Clear(); // it may still be importing
        if (found && !PyType_Check(found)) Py_CLEAR(found);
        classes[i] = found;
        noticed |= found != NULL;
    }
    return noticed;
}

const framework *framework_of(PyObject *object) {
    for (int i = 0; i < FRAMEWORKS; i++) // the usual case is spared a walk through base classes
        if ((PyObject *)Py_TYPE(object) == classes[i]) return frameworks[i];
    do {
        for (int i = 0; i < FRAMEWORKS; i++)
            if (classes[i] && PyObject_TypeCheck(object, (PyTypeObject *)classes[i]))
                return frameworks[i];
    } while (notice_imports());
    return NULL;
}

static skerry_type find_type(PyObject *dtype) {
    PyObject *name = CALL(GLOBAL("skerry._arrays", "type_name"), dtype);
    skerry_type found = 0;
    for (skerry_type type = SKERRY_BOOL; name && skerry_type_name(type); type++)
        if (!PyUnicode_CompareWithASCIIString(name, skerry_type_name(type))) found = type;
    Py_XDECREF(name);
    return found;
}

static skerry_type look_up_type(PyObject *dtype) {
    PyObject *known = ONCE(PyDict_New());
    if (!known || !dtype) return 0;
    PyObject *number = PyDict_GetItemWithError(known, dtype);
    if (number) return (skerry_type)PyLong_AsLong(number);
    const skerry_type type = find_type(dtype);
    if (type && (number = PyLong_FromLong(type))) PyDict_SetItem(known, dtype, number);
    Py_XDECREF(number);
    return type;
}

// The arrays of a list nearly always have one type.
skerry_type type_of(PyObject *dtype) {
    static PyObject *last;
    static skerry_type last_type;
    if (dtype == last) return last_type;
    const skerry_type type = look_up_type(dtype);
    if (!type) return 0;
    PyObject *before = last;
    last = Py_NewRef(dtype);
    last_type = type;
    Py_XDECREF(before);
    return type;
}

skerry_type type_of_array(PyObject *array) {
    PyObject *dtype = ATTRIBUTE(array, "dtype");
    const skerry_type type = type_of(dtype);
    Py_XDECREF(dtype);
    return type;
}

int64_t *reserve_axes(view *target, int ndim, bool has_strides) {
    int64_t *axes = target->few;
    if (ndim > 3 && !(axes = target->many = PyMem_Calloc(ndim, 2 * sizeof *axes)))
        return (int64_t *)PyErr_NoMemory();
    target->array->ndim = ndim;
    target->array->shape = axes;
    target->array->strides = has_strides ? axes + ndim : NULL;
    return axes;
}

static int64_t integer_at(PyObject *tuple, int index) {
    return take_integer(Py_XNewRef(PyTuple_GetItem(tuple, index)));
}

void take_axes(view *target, PyObject *shape, PyObject *strides, int64_t unit) {
    const int ndim = PyErr_Occurred() ? -1 : (int)PyTuple_Size(shape);
    int64_t *axes = ndim < 0 ? NULL : reserve_axes(target, ndim, strides != Py_None);
    for (int axis = 0; axes && axis < ndim; axis++) {
        axes[axis] = integer_at(shape, axis);
        if (strides != Py_None) axes[ndim + axis] = integer_at(strides, axis) * unit;
    }
    Py_XDECREF(shape);
    Py_XDECREF(strides);
}
