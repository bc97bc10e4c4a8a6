// Reads the keyword options that label, measure and clean share.
#include "options.h"

#include <string.h>

static bool wrong_type(const char *name, const char *wanted, PyObject *value) {
    PyErr_Format(PyExc_TypeError, "%s must be %s, not %R", name, wanted, value);
    return false;
}

bool read_integer(PyObject *value, const char *name, int64_t least, int64_t most, int64_t *result) {
    if (!PyIndex_Check(value)) return wrong_type(name, "an integer", value);
    const Py_ssize_t number = PyNumber_AsSsize_t(value, NULL);
    if (PyErr_Occurred()) return false;
    *result = number < most ? number : most;
    if (number < least)
        PyErr_Format(PyExc_ValueError, "%s must be at least %lld, not %R", name, (long long)least,
                     value);
    return number >= least;
}

static bool read_small(PyObject *value, const char *name, int32_t *result) {
    int64_t number = 0;
    const bool valid = read_integer(value, name, 1, INT32_MAX, &number);
    *result = (int32_t)number;
    return valid;
}

static bool read_flag(PyObject *value, bool *result) {
    const int truth = PyObject_IsTrue(value);
    *result = truth > 0;
    return truth >= 0;
}

// NumPy rounds Python's own floats to an array's type before comparing, and no others.
static bool read_scalar(PyObject *value, const char *name, skerry_scalar *scalar) {
    PyObject *whole = PyFloat_Check(value) ? NULL : PyNumber_Index(value);
    if (whole) {
        int overflow;
        *scalar = (skerry_scalar){SKERRY_SCALAR_INT,
                                  .as_int = PyLong_AsLongLongAndOverflow(whole, &overflow)};
        if (overflow)
            *scalar =
                (skerry_scalar){SKERRY_SCALAR_UINT, .as_uint = PyLong_AsUnsignedLongLong(whole)};
        Py_DECREF(whole);
        if (!PyErr_Occurred()) return true;
    }
    PyErr_Clear();
    *scalar =
        (skerry_scalar){PyFloat_CheckExact(value) ? SKERRY_SCALAR_REAL : SKERRY_SCALAR_FLOAT64,
                        .as_real = PyFloat_AsDouble(value)};
    return !PyErr_Occurred() || wrong_type(name, "a number", value);
}

// The library refuses an axis that an image lacks. Those past any image's all become one such.
static bool read_wrap(PyObject *value, uint32_t *wrap) {
    PyObject *sequence = PySequence_Check(value) ? PySequence_Tuple(value) : PyTuple_Pack(1, value);
    if (!sequence) return false;
    bool valid = true;
    for (Py_ssize_t i = 0; valid && i < PyTuple_Size(sequence); i++) {
        PyObject *item = PyTuple_GetItem(sequence, i);
        int64_t axis = 0;
        valid = PyBool_Check(item) ? wrong_type("wrap", "a tuple of axes", value)
                                   : read_integer(item, "an axis of wrap", -3, 3, &axis);
        if (valid) *wrap |= SKERRY_AXIS((int32_t)axis);
    }
    Py_DECREF(sequence);
    return valid;
}

static bool read_device(PyObject *value, const char **device) {
    if (!PyUnicode_Check(value))
        return wrong_type("device", "a string such as 'cpu' or 'cuda:0'", value);
    *device = PyUnicode_AsUTF8AndSize(value, NULL);
    return *device;
}

static bool read_option(skerry_label_options *options, const char *name, PyObject *value,
                        const char *function) {
    // None means the default, but a misspelt name is still an error.
#define OPTION(text, reading)                                                                      \
    if (!strcmp(name, text)) return value == Py_None || (reading)
    bool binary;
    OPTION("binary", read_flag(value, &binary) &&
                         (options->mode = binary ? SKERRY_MODE_BINARY : SKERRY_MODE_BY_VALUE));
    OPTION("connectivity", read_small(value, name, &options->connectivity));
    OPTION("threshold", read_scalar(value, name, &options->threshold));
    OPTION("background", PyUnicode_Check(value) && !PyUnicode_CompareWithASCIIString(value, "none")
                             ? (options->no_background = true)
                             : read_scalar(value, name, &options->background));
    OPTION("invert", read_flag(value, &options->invert));
    OPTION("ndim", read_small(value, name, &options->ndim));
    OPTION("wrap", read_wrap(value, &options->wrap));
    OPTION("min_size", read_integer(value, name, 0, INT64_MAX, &options->min_size));
    OPTION("largest", read_integer(value, name, 1, INT64_MAX, &options->largest));
    OPTION("device", read_device(value, &options->execution.device));
    OPTION("threads", read_small(value, name, &options->execution.threads));
    PyErr_Format(PyExc_TypeError, "%s() got an unexpected keyword argument '%s'", function, name);
    return false;
}

bool read_options(skerry_label_options *options, PyObject *keywords, const char *function) {
    PyObject *key, *value;
    watch_for_signals(&options->execution);
    for (Py_ssize_t position = 0; PyDict_Next(keywords, &position, &key, &value);) {
        const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
        if (!name || !read_option(options, name, value, function)) return false;
    }
    return true;
}
