// Using Python's objects from C. Each step takes the NULL of a failed one, and does nothing once an
// exception is set, so that a chain of steps needs only one check, at its end.
#pragma once

#include "library.h"

// A borrowed reference to what `expression` gives the first time that it succeeds.
#define ONCE(expression)                                                                           \
    ({                                                                                             \
        static PyObject *kept;                                                                     \
        kept || PyErr_Occurred() ? kept : (kept = (expression));                                   \
    })

// Such as GLOBAL("cupy", "cuda.alloc"). The module is imported if need be.
#define GLOBAL(module, path) ONCE(find_global(module, path))
PyObject *find_global(const char *module, const char *path);

// These give new references.
#define ATTRIBUTE(object, name) get_attribute(object, ONCE(PyUnicode_InternFromString(name)))
#define METHOD(object, name) call_method(object, ONCE(PyUnicode_InternFromString(name)))
#define CALL(...) (PyErr_Occurred() ? NULL : PyObject_CallFunctionObjArgs(__VA_ARGS__, NULL))
#define CALL_WITH(...) (PyErr_Occurred() ? NULL : PyObject_CallFunction(__VA_ARGS__))
static inline PyObject *get_attribute(PyObject *object, PyObject *name) {
    return PyErr_Occurred() ? NULL : PyObject_GetAttr(object, name);
}
PyObject *call_method(PyObject *object, PyObject *name);

// None if an array with axes has no such numbers.
PyObject *tuple_of(const int64_t *numbers, int count);

// Adds `item`, a new reference or NULL, to `*list`. On failure it releases the list.
void append(PyObject **list, PyObject *item);

// These consume their argument. A failure gives 0, or false.
static inline int64_t take_integer(PyObject *number) {
    if (!number) return 0;
    const int64_t value = PyLong_AsLongLong(number);
    Py_DECREF(number);
    return value == -1 && PyErr_Occurred() ? 0 : value;
}
bool take_is(PyObject *object, PyObject *expected);

// The two ends of a `with` statement. `enter` consumes the manager, and gives what `leave` takes,
// or NULL. `leave` also works while an exception is set.
PyObject *enter(PyObject *manager);
void leave(PyObject *manager);

// A row for a table of functions.
#define FAST_FUNCTION(name)                                                                        \
    { #name, (PyCFunction)(void (*)(void))(name), METH_FASTCALL }

// Gives `result`, unless an exception is set.
PyObject *unless_raised(PyObject *result);
