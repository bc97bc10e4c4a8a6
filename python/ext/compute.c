// The bindings for sum, gemv and run_tasks. The last argument of each is
//
//     (device, threads, stream, spans, trace)
//
// `spans` is None, or a list that receives a tuple for each span. `trace` is None or a path's
// bytes.
#include "arrays.h"
#include "gil.h"
#include "plain.h"
#include "tuples.h"

typedef struct {
    skerry_schedule_options options;
    skerry_timeline *timeline;
    skerry_context *context;
    PyObject *spans;
    const char *trace;
    array_list lists[3];
} call;

static bool begin(call *c, PyObject *settings) {
    skerry_execution *execution = &c->options.execution;
    unsigned long long stream;
    PyObject *trace;
    if (!PyArg_ParseTuple(settings, "ziKOO", &execution->device, &execution->threads, &stream,
                          &c->spans, &trace) ||
        (trace != Py_None && !PyArg_Parse(trace, "y", &c->trace)))
        return false;
    execution->stream = (void *)stream;
    watch_for_signals(execution);
    if (c->spans != Py_None || c->trace) c->options.timeline = &c->timeline;
    return (c->context = take_context());
}

static void list_spans(const call *c) {
    for (size_t i = 0; i < c->timeline->count && !PyErr_Occurred(); i++) {
        const skerry_span *span = &c->timeline->spans[i];
        PyObject *row =
            Py_BuildValue("nsiiKdd", (Py_ssize_t)span->task, span->name, span->location, span->lane,
                          (unsigned long long)span->bytes, span->begin, span->end);
        if (row) PyList_Append(c->spans, row);
        Py_XDECREF(row);
    }
}

// Returns whether all went well. An exception that is already set wins over the status.
static bool finish(call *c, skerry_status status) {
    if (c->timeline && c->trace) status = skerry_timeline_write(c->timeline, c->trace);
    if (status && !PyErr_Occurred()) raise_status(status);
    if (c->timeline && c->spans != Py_None) list_spans(c);
    skerry_timeline_destroy(c->timeline);
    if (c->context) return_context(c->context);
    for (int i = 0; i < 3; i++) release_arrays(&c->lists[i]);
    return !PyErr_Occurred();
}

// (arrays, settings)
static PyObject *sum(PyObject *module, PyObject *arguments) {
    call c = {0};
    PyObject *arrays, *settings;
    skerry_status status = SKERRY_OK;
    double total = 0;
    if (PyArg_ParseTuple(arguments, "OO", &arrays, &settings) && begin(&c, settings) &&
        read_arrays(c.lists, arrays, false, "array")) {
        WITHOUT_GIL(status,
                    skerry_sum(c.context, c.lists->arrays, c.lists->count, &total, &c.options));
    }
    return finish(&c, status) ? PyFloat_FromDouble(total) : NULL;
}

// (matrices, vectors, results, settings)
static PyObject *gemv(PyObject *module, PyObject *arguments) {
    call c = {0};
    array_list *matrices = &c.lists[0], *vectors = &c.lists[1], *results = &c.lists[2];
    PyObject *given[3], *settings;
    skerry_status status = SKERRY_OK;
    const bool ready =
        PyArg_ParseTuple(arguments, "OOOO", &given[0], &given[1], &given[2], &settings) &&
        begin(&c, settings) && read_arrays(matrices, given[0], false, "matrix") &&
        read_arrays(vectors, given[1], false, "vector") &&
        read_arrays(results, given[2], true, "out");
    if (ready && (vectors->count != matrices->count || results->count != matrices->count)) {
        PyErr_Format(PyExc_ValueError, "there are %zu matrices, but %zu vectors and %zu results",
                     matrices->count, vectors->count, results->count);
    } else if (ready) {
        WITHOUT_GIL(status, skerry_gemv(c.context, matrices->arrays, vectors->arrays,
                                        results->arrays, matrices->count, &c.options));
    }
    return finish(&c, status) ? Py_NewRef(Py_None) : NULL;
}

typedef struct {
    PyObject *dispatch;
    Py_ssize_t index;
    const skerry_task *task;
} task_link;

// None if the task works on the caller's own host arrays. Otherwise a list with the (address,
// shape, strides) of each.
static PyObject *describe_operands(const skerry_task *task, const skerry_task_call *given) {
    bool copied = given->location != SKERRY_HOST;
    for (size_t i = 0; i < task->operand_count; i++)
        copied |= task->operands[i].array.location != SKERRY_HOST;
    if (!copied) return Py_NewRef(Py_None);
    PyObject *views = PyList_New((Py_ssize_t)task->operand_count);
    for (size_t i = 0; views && i < task->operand_count; i++) {
        const skerry_array *array = &given->arrays[i];
        PyObject *view = Py_BuildValue("NNN", PyLong_FromVoidPtr(array->data),
                                       tuple_of(array->shape, array->ndim),
                                       tuple_of(array->strides, array->ndim));
        if (!view || PyList_SetItem(views, (Py_ssize_t)i, view)) Py_CLEAR(views);
    }
    return views;
}

// Calls dispatch(index, location, stream, operands), which keeps a task's exception for the
// caller's thread and returns whether there was one.
static int call_task(const skerry_task_call *given) {
    const task_link *link = given->user;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *views = describe_operands(link->task, given);
    PyObject *failed =
        views ? PyObject_CallFunction(link->dispatch, "niNN", link->index, given->location,
                                      PyLong_FromVoidPtr(given->stream), views)
              : NULL;
    const int result = failed != Py_False;
    Py_XDECREF(failed);
    PyErr_Clear();
    PyGILState_Release(state);
    return result;
}

// Each row is (name, has a device function, reads, writes, updates, host seconds, device seconds).
// The counts say how many arrays of each of the three lists are the task's.
static bool read_tasks(const call *c, PyObject *rows, PyObject *dispatch, skerry_task *tasks,
                       task_link *links, skerry_operand *operands) {
    size_t used[3] = {0};
    for (Py_ssize_t i = 0; i < PyList_Size(rows); i++) {
        skerry_task *task = &tasks[i];
        Py_ssize_t counts[3];
        int on_device;
        if (!PyArg_ParseTuple(PyList_GetItem(rows, i), "zpnnndd", &task->name, &on_device,
                              &counts[0], &counts[1], &counts[2], &task->host_seconds,
                              &task->device_seconds))
            return false;
        task->operands = operands;
        for (int list = 0; list < 3; list++)
            for (Py_ssize_t k = 0; k < counts[list] && used[list] < c->lists[list].count; k++)
                *operands++ =
                    (skerry_operand){c->lists[list].arrays[used[list]++], SKERRY_READ + list};
        task->operand_count = operands - task->operands;
        links[i] = (task_link){dispatch, i, task};
        task->host = call_task;
        task->device = on_device ? call_task : NULL;
        task->user = &links[i];
    }
    return true;
}

// (rows, dispatch, reads, writes, updates, settings)
static PyObject *run_tasks(PyObject *module, PyObject *arguments) {
    call c = {0};
    PyObject *rows = NULL, *dispatch, *given[3], *settings;
    bool ready = PyArg_ParseTuple(arguments, "O!OOOOO", &PyList_Type, &rows, &dispatch, &given[0],
                                  &given[1], &given[2], &settings) &&
                 begin(&c, settings);
    size_t operand_count = 0;
    for (int i = 0; ready && i < 3; operand_count += c.lists[i++].count)
        ready = read_arrays(&c.lists[i], given[i], i > 0, "an array that a task writes");
    const size_t count = ready ? PyList_Size(rows) : 0;
    skerry_task *tasks = PyMem_Calloc(count, sizeof *tasks);
    task_link *links = PyMem_Calloc(count, sizeof *links);
    skerry_operand *operands = PyMem_Calloc(operand_count, sizeof *operands);
    skerry_status status = SKERRY_OK;
    if (!tasks || !links || !operands) {
        PyErr_NoMemory();
    } else if (ready && read_tasks(&c, rows, dispatch, tasks, links, operands)) {
        WITHOUT_GIL(status, skerry_run_tasks(c.context, tasks, count, &c.options));
    }
    PyMem_Free(tasks);
    PyMem_Free(links);
    PyMem_Free(operands);
    return finish(&c, status) ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef compute_functions[] = {
    {"sum", sum, METH_VARARGS, NULL},
    {"gemv", gemv, METH_VARARGS, NULL},
    {"sum_plain", (PyCFunction)(void (*)(void))sum_plain, METH_FASTCALL, NULL},
    {"gemv_plain", (PyCFunction)(void (*)(void))gemv_plain, METH_FASTCALL, NULL},
    {"run_tasks", run_tasks, METH_VARARGS, NULL},
    {0}};
