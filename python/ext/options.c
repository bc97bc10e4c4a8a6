// Sorts the values of keyword options into flags, numbers, texts and lists.
#include "options.h"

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

// Flags are refused, since wrap=(True, False) would pass for two axes.
static void read_list(PyObject *value, const char *name, skerry_setting *setting) {
    PyObject *tuple = PySequence_Tuple(value);
    if (!tuple) return;
    const size_t count = PyTuple_Size(tuple);
    skerry_scalar *items = PyMem_Calloc(count, sizeof *items);
    *setting = (skerry_setting){SKERRY_SETTING_LIST, .items = items, .count = count};
    if (!items) PyErr_NoMemory();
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

// An array with no axes claims a length, and then has none.
static bool has_length(PyObject *value) {
    if (PyFloat_Check(value)) return false;
    const bool has = PyObject_Size(value) >= 0;
    PyErr_Clear();
    return has;
}

// False for a value that can only be text.
static bool read_setting(PyObject *value, const char *name, skerry_setting *setting) {
    if (value == Py_None) {
        setting->kind = SKERRY_SETTING_NONE;
    } else if (is_flag(value)) {
        setting->kind = SKERRY_SETTING_FLAG;
        setting->number = (skerry_scalar){SKERRY_SCALAR_INT, .as_int = PyObject_IsTrue(value)};
    } else if (PyUnicode_Check(value)) {
        return false;
    } else if (read_integer(value, &setting->number)) {
        setting->kind = SKERRY_SETTING_NUMBER;
    } else if (has_length(value)) {
        read_list(value, name, setting);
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
                PyObject *key, PyObject *value) {
    const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
    skerry_setting setting = {0};
    if (name && !read_setting(value, name, &setting))
        setting = (skerry_setting){SKERRY_SETTING_TEXT, .text = read_text(keywords, key, value)};
    const bool done =
        !PyErr_Occurred() && succeeded(skerry_set_option(operation, options, name, &setting));
    if (setting.items) PyMem_Free((void *)setting.items);
    return done;
}
