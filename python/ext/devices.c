// The bindings for device reports.
#include "objects.h"

static PyObject *field_value(const skerry_field *field) {
    switch (field->kind) {
    case SKERRY_FIELD_TEXT: return PyUnicode_FromString(field->text);
    case SKERRY_FIELD_FLAG: return PyBool_FromLong(field->number != 0);
    case SKERRY_FIELD_INTEGER: return PyLong_FromDouble(field->number);
    case SKERRY_FIELD_REAL: return PyFloat_FromDouble(field->number);
    case SKERRY_FIELD_UNKNOWN: return Py_NewRef(Py_None);
    case SKERRY_FIELD_LIST: break;
    }
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < field->count; i++)
        append(&list, PyLong_FromLongLong(field->items[i]));
    return list;
}

static PyObject *record_dict(const skerry_record *record) {
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < record->count; i++) {
        PyObject *value = field_value(&record->fields[i]);
        if (!value || PyDict_SetItemString(dict, record->fields[i].key, value)) Py_CLEAR(dict);
        Py_XDECREF(value);
    }
    return dict;
}

static PyObject *record_list(const skerry_record *records, size_t count) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++) append(&list, record_dict(&records[i]));
    return list;
}

// Returns (rows, problems, ok), unless the call's progress callback raised.
static PyObject *take_report(skerry_report *report) {
    PyObject *result = NULL;
    if (!PyErr_Occurred())
        result = Py_BuildValue("NNN", record_list(report->rows, report->row_count),
                               record_list(report->problems, report->problem_count),
                               PyBool_FromLong(!report->failed));
    skerry_report_destroy(report);
    return result;
}

// Stops the work on Ctrl-C, and when the caller's function, which may be None, raises.
static bool pass_on_progress(void *progress, size_t done, size_t total) {
    const PyGILState_STATE state = PyGILState_Ensure();
    if (PyErr_CheckSignals() == 0 && progress != Py_None)
        Py_XDECREF(PyObject_CallFunction(progress, "nn", (Py_ssize_t)done, (Py_ssize_t)total));
    const bool go_on = !PyErr_Occurred();
    PyGILState_Release(state);
    return go_on;
}

static PyObject *devices(PyObject *module, PyObject *unused) {
    skerry_report *report;
    return WITHOUT_GIL(skerry_devices(&report)) ? take_report(report) : NULL;
}

static PyObject *bandwidth(PyObject *module, PyObject *arguments) {
    skerry_report *report;
    skerry_bandwidth_options options = {.progress = pass_on_progress};
    Py_buffer sizes; // of uint64_t
    int sweep;
    if (!PyArg_ParseTuple(arguments, "zzzy*pO:bandwidth", &options.device, &options.routes,
                          &options.memory, &sizes, &sweep, &options.progress_data))
        return NULL;
    options.sizes = sizes.buf;
    options.size_count = sizes.len / sizeof *options.sizes;
    options.sweep = sweep;
    const bool done = WITH_CONTEXT(skerry_bandwidth(context, &options, &report));
    PyBuffer_Release(&sizes);
    return done ? take_report(report) : NULL;
}

static PyObject *check(PyObject *module, PyObject *arguments) {
    skerry_report *report;
    skerry_check_options options = {.progress = pass_on_progress};
    if (!PyArg_ParseTuple(arguments, "zO:check", &options.device, &options.progress_data))
        return NULL;
    return WITH_CONTEXT(skerry_check(context, &options, &report)) ? take_report(report) : NULL;
}

PyMethodDef device_functions[] = {{"devices", devices, METH_NOARGS, NULL},
                                  {"bandwidth", bandwidth, METH_VARARGS, NULL},
                                  {"check", check, METH_VARARGS, NULL},
                                  {0}};
