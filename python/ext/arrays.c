// Turns Python's arrays into the library's views, and makes more like them.
#include "arrays.h"

bool is_plain_data(PyObject *item) {
    return PyLong_CheckExact(item) || PyFloat_CheckExact(item) || PyBool_Check(item) ||
           PyList_CheckExact(item);
}

bool is_list_of_arrays(PyObject *given, int least_axes) {
    if (!PyList_Check(given) && !PyTuple_Check(given)) return false;
    if (!PySequence_Size(given)) return true;
    PyObject *first = PySequence_GetItem(given, 0);
    if (!first || is_plain_data(first)) {
        Py_XDECREF(first);
        return false;
    }
    PyObject *shape = ATTRIBUTE(first, "shape");
    const Py_ssize_t axes = shape ? PyObject_Size(shape) : 0;
    PyErr_Clear();
    const bool is_list =
        axes > 0 ? axes >= least_axes
                 : take_is(CALL(GLOBAL("skerry._arrays", "is_whole_array"), first), Py_True);
    Py_XDECREF(first);
    Py_XDECREF(shape);
    return is_list;
}

bool reserve_arrays(array_list *list, size_t count) {
    list->arrays = PyMem_Calloc(count, sizeof *list->arrays + sizeof *list->views);
    if (!list->arrays) return PyErr_NoMemory();
    list->views = (view *)(list->arrays + count);
    list->count = count;
    for (size_t i = 0; i < count; i++) list->views[i].array = &list->arrays[i];
    return true;
}

// Finds the object's framework and type. False if it lacks either.
static bool recognise(view *target) {
    target->framework = framework_of(target->object);
    target->array->type = target->framework ? target->framework->type_of(target->object) : 0;
    return target->array->type;
}

static bool coerce(view *target, const char *name, bool written) {
    PyObject *given = target->object;
    target->object = CALL_WITH(GLOBAL("skerry._arrays", "coerce"), "Osi", given, name, written);
    Py_DECREF(given);
    if (!target->object) return false;
    if (recognise(target)) return true;
    PyObject *dtype = ATTRIBUTE(target->object, "dtype");
    if (dtype) PyErr_Format(PyExc_TypeError, "%s has the unsupported type %S", name, dtype);
    Py_XDECREF(dtype);
    return false;
}

bool read_array(view *target, PyObject *object, const char *name, bool written) {
    target->object = Py_NewRef(object);
    if (!recognise(target) && !coerce(target, name, written)) return false;
    target->framework->read(target, name, written);
    return !PyErr_Occurred();
}

bool read_arrays(array_list *list, PyObject *given, bool is_list, const char *name, bool written) {
    if (PyErr_Occurred()) return false;
    list->given = is_list ? PySequence_List(given) : Py_NewRef(given);
    if (!list->given || !reserve_arrays(list, is_list ? PyList_Size(list->given) : 1)) return false;
    for (size_t i = 0; i < list->count; i++) {
        PyObject *object = is_list ? PyList_GetItem(list->given, (Py_ssize_t)i) : given;
        if (!read_array(&list->views[i], object, name, written)) return false;
    }
    return true;
}

void release_arrays(array_list *list) {
    for (view *each = list->views; each && each < list->views + list->count; each++) {
        if (each->many) PyMem_Free(each->many);
        Py_XDECREF(each->object);
    }
    if (list->arrays) PyMem_Free(list->arrays);
    Py_XDECREF(list->given);
}

const view *first_view(const array_list *list) {
    static skerry_array on_host;
    static const view none = {.framework = &numpy_framework, .array = &on_host};
    return list->count ? list->views : &none;
}

PyObject *make_array(const view *like, skerry_array *made) {
    made->location = like->array->location;
    return PyErr_Occurred() ? NULL : unless_raised(like->framework->make(like, made));
}

bool make_arrays(array_list *list, const array_list *like, bool is_list, result_maker *make,
                 const void *data) {
    if (!reserve_arrays(list, like->count)) return false;
    list->given = is_list ? PyList_New((Py_ssize_t)like->count) : make(like, 0, list->arrays, data);
    for (size_t i = 0; is_list && list->given && i < like->count; i++) {
        PyObject *array = make(like, i, &list->arrays[i], data);
        if (!array || PyList_SetItem(list->given, (Py_ssize_t)i, array)) return false;
    }
    return list->given;
}
