// Steps on Python's objects that pass a failure along.
#include "objects.h"

PyObject *find_global(const char *module, const char *path) {
    PyObject *operators = PyImport_ImportModule("operator");
    PyObject *finder = operators ? PyObject_CallMethod(operators, "attrgetter", "s", path) : NULL;
    PyObject *found = CALL_WITH(finder, "(N)", PyImport_ImportModule(module));
    Py_XDECREF(operators);
    Py_XDECREF(finder);
    return found;
}

PyObject *call_method(PyObject *object, PyObject *name) {
    return PyErr_Occurred() ? NULL : PyObject_CallMethodObjArgs(object, name, NULL);
}

PyObject *tuple_of(const int64_t *numbers, int count) {
    if (!numbers && count) return Py_NewRef(Py_None);
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        if (!number || PyTuple_SetItem(tuple, i, number)) Py_CLEAR(tuple);
    }
    return tuple;
}

void append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item)) Py_CLEAR(*list);
    Py_XDECREF(item);
}

bool take_is(PyObject *object, PyObject *expected) {
    const bool same = object && object == expected;
    Py_XDECREF(object);
    return same;
}

PyObject *enter(PyObject *manager) {
    Py_XDECREF(METHOD(manager, "__enter__"));
    return unless_raised(manager);
}

void leave(PyObject *manager) {
    if (!manager) return;
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    Py_XDECREF(PyObject_CallMethod(manager, "__exit__", "OOO", Py_None, Py_None, Py_None));
    Py_DECREF(manager);
    if (type) PyErr_Restore(type, value, traceback);
}

PyObject *unless_raised(PyObject *result) {
    if (PyErr_Occurred()) Py_CLEAR(result);
    return result;
}
