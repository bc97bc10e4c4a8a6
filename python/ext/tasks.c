// The binding for run_tasks.
#include "schedule.h"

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
    PyObject *layouts = PyList_New(0);
    for (size_t i = 0; layouts && i < task->operand_count; i++) {
        const skerry_array *array = &given->arrays[i];
        append(&layouts, Py_BuildValue("NNN", PyLong_FromVoidPtr(array->data),
                                       tuple_of(array->shape, array->ndim),
                                       tuple_of(array->strides, array->ndim)));
    }
    return layouts;
}

// Calls dispatch(index, device, stream, layouts), which keeps a task's exception for the caller's
// thread and returns whether there was one.
static int call_task(const skerry_task_call *given) {
    const task_link *link = given->user;
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool done =
        take_is(CALL_WITH(link->dispatch, "nNNN", link->index, device_name(given->location),
                          PyLong_FromVoidPtr(given->stream), describe_operands(link->task, given)),
                Py_False);
    PyErr_Clear();
    PyGILState_Release(state);
    return !done;
}

typedef struct {
    PyObject *objects; // the arrays of all tasks
    array_list *list;
    skerry_operand *operands;
    size_t used;
} task_arrays;

// Each array gives way in `objects` to what it was coerced into, which is what its task gets.
static bool read_operands(task_arrays *all, Py_ssize_t count, skerry_access access) {
    static const char *const names[] = {
        [SKERRY_READ] = "reads", [SKERRY_WRITE] = "writes", [SKERRY_READ_WRITE] = "updates"};
    for (; count > 0 && all->used < all->list->count; count--, all->used++) {
        view *target = &all->list->views[all->used];
        PyObject *object = PyList_GetItem(all->objects, (Py_ssize_t)all->used);
        if (!object || !read_array(target, object, names[access], access != SKERRY_READ) ||
            PyList_SetItem(all->objects, (Py_ssize_t)all->used, Py_NewRef(target->object)))
            return false;
        all->operands[all->used] = (skerry_operand){*target->array, access};
    }
    return true;
}

// A row is (name, has a device function, reads, writes, updates, host seconds, device seconds),
// where the three counts say how many of the next arrays are the task's.
static bool read_task(skerry_task *task, PyObject *row, task_arrays *all) {
    Py_ssize_t reads, writes, updates;
    int on_device;
    task->operands = all->operands + all->used;
    if (!row ||
        !PyArg_ParseTuple(row, "zpnnndd", &task->name, &on_device, &reads, &writes, &updates,
                          &task->host_seconds, &task->device_seconds) ||
        !read_operands(all, reads, SKERRY_READ) || !read_operands(all, writes, SKERRY_WRITE) ||
        !read_operands(all, updates, SKERRY_READ_WRITE))
        return false;
    task->operand_count = all->operands + all->used - task->operands;
    task->host = call_task;
    task->device = on_device ? call_task : NULL;
    return true;
}

// (list of rows, list of arrays, dispatch, options)
static PyObject *run_tasks(PyObject *module, PyObject *const *arguments, Py_ssize_t given) {
    scheduled_call c = {0};
    if (!begin_schedule(&c, arguments, given, 4, "run_tasks")) return finish_schedule(&c, NULL);
    const Py_ssize_t count = PyList_Size(arguments[0]), array_count = PyList_Size(arguments[1]);
    skerry_task *tasks = PyMem_Calloc(count, sizeof *tasks);
    task_link *links = PyMem_Calloc(count, sizeof *links);
    task_arrays all = {arguments[1], c.lists, PyMem_Calloc(array_count, sizeof *all.operands)};
    bool valid = tasks && links && all.operands && reserve_arrays(c.lists, array_count);
    if (!valid) PyErr_NoMemory();
    for (Py_ssize_t i = 0; valid && i < count; i++) {
        links[i] = (task_link){arguments[2], i, &tasks[i]};
        tasks[i].user = &links[i];
        valid = read_task(&tasks[i], PyList_GetItem(arguments[0], i), &all);
    }
    valid = valid && choose_stream(&c) &&
            WITH_CONTEXT(skerry_run_tasks(context, tasks, count, &c.options));
    PyMem_Free(tasks);
    PyMem_Free(links);
    PyMem_Free(all.operands);
    return finish_schedule(&c, valid ? Py_NewRef(Py_None) : NULL);
}

PyMethodDef task_functions[] = {FAST_FUNCTION(run_tasks), {0}};
