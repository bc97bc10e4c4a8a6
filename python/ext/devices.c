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
    PyObject *rows = PyErr_Occurred() ? NULL : record_list(report->rows, report->row_count);
    PyObject *problems = rows ? record_list(report->problems, report->problem_count) : NULL;
    PyObject *result =
        problems ? PyTuple_Pack(3, rows, problems, report->failed ? Py_False : Py_True) : NULL;
    Py_XDECREF(rows);
    Py_XDECREF(problems);
    skerry_report_destroy(report);
    return result;
}

// A library call that runs without the GIL.
typedef struct {
    PyObject *progress; // a callable, or None
    PyThreadState *thread;
} long_call;

// Stops the work on Ctrl-C, and when the caller's function raises.
static bool pass_on_progress(void *data, size_t done, size_t total) {
    long_call *call = data;
    PyEval_RestoreThread(call->thread);
    if (PyErr_CheckSignals() == 0 && call->progress != Py_None)
        Py_XDECREF(
            PyObject_CallFunction(call->progress, "nn", (Py_ssize_t)done, (Py_ssize_t)total));
    const bool go_on = !PyErr_Occurred();
    call->thread = PyEval_SaveThread();
    return go_on;
}

static PyObject *devices(PyObject *module, PyObject *unused) {
    skerry_report *report;
    return WITHOUT_GIL(skerry_devices(&report)) ? take_report(report) : NULL;
}

// Exactly one of the options is given.
static PyObject *run(long_call *call, const skerry_bandwidth_options *bandwidth_options,
                     const skerry_check_options *check_options) {
    skerry_context *context = take_context();
    if (!context) return NULL;
    skerry_report *report;
    call->thread = PyEval_SaveThread();
    const skerry_status status = check_options
                                     ? skerry_check(context, check_options, &report)
                                     : skerry_bandwidth(context, bandwidth_options, &report);
    PyEval_RestoreThread(call->thread);
    return_context(context);
    return succeeded(status) ? take_report(report) : NULL;
}

static PyObject *bandwidth(PyObject *module, PyObject *arguments) {
    long_call call;
    skerry_bandwidth_options options = {.progress = pass_on_progress, .progress_data = &call};
    Py_buffer sizes; // of uint64_t
    int sweep;
    if (!PyArg_ParseTuple(arguments, "zzzy*pO:bandwidth", &options.device, &options.routes,
                          &options.memory, &sizes, &sweep, &call.progress))
        return NULL;
    options.sizes = sizes.buf;
    options.size_count = sizes.len / sizeof *options.sizes;
    options.sweep = sweep;
    PyObject *result = run(&call, &options, NULL);
    PyBuffer_Release(&sizes);
    return result;
}

static PyObject *check(PyObject *module, PyObject *arguments) {
    long_call call;
    skerry_check_options options = {.progress = pass_on_progress, .progress_data = &call};
    if (!PyArg_ParseTuple(arguments, "zO:check", &options.device, &call.progress)) return NULL;
    return run(&call, NULL, &options);
}

PyMethodDef device_functions[] = {{"devices", devices, METH_NOARGS, NULL},
                                  {"bandwidth", bandwidth, METH_VARARGS, NULL},
                                  {"check", check, METH_VARARGS, NULL},
                                  {0}};
