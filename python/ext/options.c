// Sorts the values of keyword options into flags, numbers, texts and lists.
#include "options.h"

#include <string.h>

static bool is_flag(PyObject *value) {
    return PyBool_Check(value) || (PyObject *)Py_TYPE(value) == GLOBAL("numpy", "bool_");
}

// The next two return false, with no exception, for a value that is no such number.
static bool read_integer(PyObject *value, skerry_scalar *scalar) {
    PyObject *whole = PyIndex_Check(value) ? PyNumber_Index(value) : NULL;
    int overflow = 0;
    if (whole)
        *scalar = (skerry_scalar){SKERRY_SCALAR_INT,
                                  .as_int = PyLong_AsLongLongAndOverflow(whole, &overflow)};
    if (overflow)
        *scalar = (skerry_scalar){SKERRY_SCALAR_UINT, .as_uint = PyLong_AsUnsignedLongLong(whole)};
    const bool valid = whole && !PyErr_Occurred();
    Py_XDECREF(whole);
    if (!valid) PyErr_Clear();
    return valid;
}

// NumPy rounds Python's own floats to an array's type before comparing, and no others.
static bool read_real(PyObject *value, skerry_scalar *scalar) {
    *scalar =
        (skerry_scalar){PyFloat_CheckExact(value) ? SKERRY_SCALAR_REAL : SKERRY_SCALAR_FLOAT64,
                        .as_real = PyFloat_AsDouble(value)};
    const bool valid = !PyErr_Occurred();
    PyErr_Clear();
    return valid;
}

// Takes a new reference, or NULL after an error, and gives it back as a borrowed one.
static PyObject *hold(PyObject **held, PyObject *object) {
    const bool is_held =
        object && (*held || (*held = PyList_New(0))) && !PyList_Append(*held, object);
    Py_XDECREF(object);
    return is_held ? object : NULL;
}

static void *hold_zeros(PyObject **held, size_t count, size_t size) {
    PyObject *room =
        hold(held, PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)((count + 1) * size)));
    return room ? memset(PyByteArray_AsString(room), 0, count * size) : NULL;
}

static bool read_bound(PyObject *value, skerry_scalar *bound) {
    if (is_flag(value))
        *bound = (skerry_scalar){SKERRY_SCALAR_INT, .as_int = PyObject_IsTrue(value)};
    return value == Py_None || bound->kind || read_integer(value, bound) || read_real(value, bound);
}

// An array with no axes claims a length, and then has none.
static bool has_length(PyObject *value) {
    if (PyFloat_Check(value)) return false;
    const bool has = PyObject_Size(value) >= 0;
    PyErr_Clear();
    return has;
}

// A value, or a pair of bounds, of which either may be None.
static bool read_range(PyObject *range, PyObject **held, skerry_condition *condition) {
    if (range == Py_None) return false;
    if (!has_length(range))
        return read_bound(range, &condition->least) && read_bound(range, &condition->most);
    PyObject *pair = hold(held, PySequence_Tuple(range));
    return pair && PyTuple_Size(pair) == 2 &&
           read_bound(PyTuple_GetItem(pair, 0), &condition->least) &&
           read_bound(PyTuple_GetItem(pair, 1), &condition->most);
}

static void read_conditions(PyObject *dict, const char *name, PyObject **held,
                            skerry_setting *setting) {
    PyObject *items = hold(held, PyDict_Items(dict));
    const size_t count = items ? PyList_Size(items) : 0;
    skerry_condition *conditions = items ? hold_zeros(held, count, sizeof *conditions) : NULL;
    *setting =
        (skerry_setting){SKERRY_SETTING_CONDITIONS, .count = count, .conditions = conditions};
    for (size_t i = 0; i < count && !PyErr_Occurred(); i++) {
        PyObject *range;
        if (PyArg_ParseTuple(PyList_GetItem(items, (Py_ssize_t)i),
                             "sO;a column's name must be a string", &conditions[i].column,
                             &range) &&
            !read_range(range, held, &conditions[i]) && !PyErr_Occurred())
            PyErr_Format(PyExc_TypeError,
                         "%s for %s must be a number or a pair (least, most), not %R", name,
                         conditions[i].column, range);
    }
}

// Flags are refused, since wrap=(True, False) would pass for two axes.
static void read_list(PyObject *value, const char *name, PyObject **held, skerry_setting *setting) {
    PyObject *tuple = PySequence_Tuple(value);
    if (!tuple) return;
    const size_t count = PyTuple_Size(tuple);
    skerry_scalar *items = hold_zeros(held, count, sizeof *items);
    *setting = (skerry_setting){SKERRY_SETTING_LIST, .items = items, .count = count};
    for (size_t i = 0; items && i < count && !PyErr_Occurred(); i++) {
        PyObject *item = PyTuple_GetItem(tuple, (Py_ssize_t)i);
        if (is_flag(item) || !(read_integer(item, &items[i]) || read_real(item, &items[i])))
            PyErr_Format(PyExc_TypeError, "%s must hold numbers, not %R", name, item);
    }
    Py_DECREF(tuple);
    // An array of one real number, such as a learned threshold, stands for that number.
    if (items && count == 1 && items->kind == SKERRY_SCALAR_FLOAT64 && PyNumber_Check(value)) {
        setting->kind = SKERRY_SETTING_NUMBER;
        setting->number = *items;
    }
}

// False for a value that can only be text.
static bool read_setting(PyObject *value, const char *name, PyObject **held,
                         skerry_setting *setting) {
    if (value == Py_None) {
        setting->kind = SKERRY_SETTING_NONE;
    } else if (is_flag(value)) {
        setting->kind = SKERRY_SETTING_FLAG;
        setting->number = (skerry_scalar){SKERRY_SCALAR_INT, .as_int = PyObject_IsTrue(value)};
    } else if (PyUnicode_Check(value)) {
        return false;
    } else if (read_integer(value, &setting->number)) {
        setting->kind = SKERRY_SETTING_NUMBER;
    } else if (PyDict_Check(value)) {
        read_conditions(value, name, held, setting);
    } else if (has_length(value)) {
        read_list(value, name, held, setting);
    } else {
        setting->kind = SKERRY_SETTING_NUMBER;
        return read_real(value, &setting->number);
    }
    return true;
}

// Any object has a text, and that of a torch.device is a device's name. The dict keeps it alive.
static const char *read_text(PyObject *keywords, PyObject *key, PyObject *value) {
    PyObject *text = PyObject_Str(value);
    const bool is_kept = text && (text == value || !PyDict_SetItem(keywords, key, text));
    const char *letters = is_kept ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    Py_XDECREF(text);
    return letters;
}

bool set_option(const skerry_operation *operation, skerry_any_options *options, PyObject *keywords,
                PyObject *key, PyObject *value, PyObject **held) {
    const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
    skerry_setting setting = {0};
    if (name && !read_setting(value, name, held, &setting))
        setting = (skerry_setting){SKERRY_SETTING_TEXT, .text = read_text(keywords, key, value)};
    return !PyErr_Occurred() && succeeded(skerry_set_option(operation, options, name, &setting));
}
