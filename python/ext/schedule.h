// What sum, gemv and run_tasks share. The last argument of each is its dict of options.
#pragma once

#include "arrays.h"

// It starts zeroed, and goes to finish_schedule whatever happens.
typedef struct {
    skerry_schedule_options options;
    skerry_timeline *timeline;
    PyObject *stream, *spans; // borrowed
    PyObject *trace;          // a path's bytes
    array_list lists[3];
} scheduled_call;

// Reads the options, from the last of `wanted` arguments. These raise and return false on failure.
bool begin_schedule(scheduled_call *c, PyObject *const *arguments, Py_ssize_t count,
                    Py_ssize_t wanted, const char *function);

// Takes the caller's stream, or else the current one of the arrays' frameworks.
bool choose_stream(scheduled_call *c);

// Reports the timeline. It consumes and gives the result, which is NULL after a failure.
PyObject *finish_schedule(scheduled_call *c, PyObject *result);

// Such as "cuda:1".
PyObject *device_name(skerry_location location);
