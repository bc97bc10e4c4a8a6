// The options, stream and timeline of a scheduled call.
#include "schedule.h"

#include "options.h"

static bool is_named(PyObject *key, const char *name) {
    return !PyUnicode_CompareWithASCIIString(key, name);
}

// Every operation's options start with an execution, so any one of them can read it.
static bool read_execution(scheduled_call *c, PyObject *keywords, PyObject *key, PyObject *value) {
    skerry_any_options options;
    options.execution = c->options.execution;
    PyObject *held = NULL;
    const bool is_set = set_option(skerry_operation_at(0), &options, keywords, key, value, &held);
    Py_XDECREF(held);
    if (!is_set) return false;
    c->options.execution = options.execution;
    return true;
}

static bool read_option(scheduled_call *c, PyObject *keywords, PyObject *key, PyObject *value,
                        const char *function) {
    if (is_named(key, "device") || is_named(key, "threads"))
        return read_execution(c, keywords, key, value);
    if (value == Py_None) value = NULL;
    if (is_named(key, "trace")) return !value || PyUnicode_FSConverter(value, &c->trace);
    if (is_named(key, "stream")) {
        c->stream = value;
        return true;
    }
    if (!is_named(key, "timeline"))
        return PyErr_Format(PyExc_TypeError, "%s() got an unexpected keyword argument %R", function,
                            key);
    c->spans = value;
    return !value || PyList_Check(value) ||
           PyErr_Format(PyExc_TypeError, "timeline must be a list, which receives the spans");
}

bool begin_schedule(scheduled_call *c, PyObject *const *arguments, Py_ssize_t count,
                    Py_ssize_t wanted, const char *function) {
    if (count != wanted || !PyDict_Check(arguments[count - 1]))
        return PyErr_Format(PyExc_TypeError, "%s takes %zd arguments", function, wanted);
    PyObject *keywords = arguments[count - 1], *key, *value;
    for (Py_ssize_t position = 0; PyDict_Next(keywords, &position, &key, &value);)
        if (!read_option(c, keywords, key, value, function)) return false;
    watch_for_signals(&c->options.execution);
    if (c->spans || c->trace) c->options.timeline = &c->timeline;
    return true;
}

bool choose_stream(scheduled_call *c) {
    const framework *asked = NULL;
    void **chosen = &c->options.execution.stream;
    for (const array_list *list = c->lists; list < c->lists + 3; list++) {
        for (size_t i = 0; i < list->count; i++) {
            const view *each = &list->views[i];
            if (!each->array->location || !each->framework || each->framework == asked) continue;
            void *stream = c->stream ? (void *)take_integer(CALL(
                                           GLOBAL("skerry._streams", "stream_handle"), c->stream))
                                     : each->framework->current_stream(each);
            if (PyErr_Occurred()) return false;
            if (asked && stream != *chosen)
                return PyErr_Format(
                    PyExc_ValueError,
                    "the arrays' frameworks have different current streams: pass stream");
            asked = each->framework;
            *chosen = stream;
        }
    }
    return asked || !c->stream ||
           PyErr_Format(PyExc_ValueError,
                        "stream is for arrays on a GPU, and these are on the host");
}

PyObject *device_name(skerry_location location) {
    return location ? PyUnicode_FromFormat("cuda:%d", location - SKERRY_CUDA(0))
                    : PyUnicode_FromString("cpu");
}

static void report_timeline(const scheduled_call *c) {
    if (c->trace) succeeded(skerry_timeline_write(c->timeline, PyBytes_AsString(c->trace)));
    for (size_t i = 0; c->spans && i < c->timeline->count && !PyErr_Occurred(); i++) {
        const skerry_span *span = &c->timeline->spans[i];
        PyObject *row =
            CALL_WITH(GLOBAL("skerry._schedule", "Span"), "nsNiKdd", (Py_ssize_t)span->task,
                      span->name, device_name(span->location), span->lane,
                      (unsigned long long)span->bytes, span->begin, span->end);
        if (row) PyList_Append(c->spans, row);
        Py_XDECREF(row);
    }
}

PyObject *finish_schedule(scheduled_call *c, PyObject *result) {
    if (c->timeline) {
        report_timeline(c);
        skerry_timeline_destroy(c->timeline);
    }
    Py_XDECREF(c->trace);
    for (int i = 0; i < 3; i++) release_arrays(&c->lists[i]);
    return unless_raised(result);
}
