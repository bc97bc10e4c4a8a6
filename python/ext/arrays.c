// Turns descriptions of arrays into the library's views.
#include "arrays.h"

#include "cupy.h"

bool reserve_arrays(array_list *list, size_t count) {
    list->arrays = PyMem_Calloc(count, sizeof *list->arrays + sizeof *list->storage);
    if (!list->arrays) return PyErr_NoMemory();
    list->storage = (struct array_storage *)(list->arrays + count);
    list->count = count;
    return true;
}

bool view_buffer(array_list *list, size_t index, PyObject *object, skerry_type type, int flags) {
    _Static_assert(sizeof(Py_ssize_t) == sizeof(int64_t), "shapes are used without a copy");
    Py_buffer *buffer = &list->storage[index].buffer;
    if (PyObject_GetBuffer(object, buffer, PyBUF_STRIDES | flags)) return false;
    list->arrays[index] =
        (skerry_array){buffer->buf, type, buffer->ndim, (const int64_t *)buffer->shape,
                       (const int64_t *)buffer->strides};
    return true;
}

// -1 with an exception if there is no such integer.
static long long integer_at(PyObject *tuple, Py_ssize_t index) {
    PyObject *item = PyTuple_GetItem(tuple, index);
    return item ? PyLong_AsLongLong(item) : -1;
}

static bool read_buffer(array_list *list, size_t index, PyObject *description, bool writable,
                        const char *name) {
    const skerry_type type = (skerry_type)integer_at(description, 1);
    if (!view_buffer(list, index, PyTuple_GetItem(description, 0), type, 0)) return false;
    if (writable && list->storage[index].buffer.readonly)
        return PyErr_Format(PyExc_ValueError, "%s is read-only", name);
    return true;
}

bool read_axes(array_list *list, size_t index, PyObject *shape, PyObject *strides, int64_t unit) {
    struct array_storage *storage = &list->storage[index];
    const Py_ssize_t ndim = PyTuple_Size(shape);
    if (ndim < 0) return false;
    const size_t bytes = 2 * ndim * sizeof(int64_t);
    int64_t *numbers =
        bytes <= sizeof storage->few ? storage->few : (storage->many = PyMem_Malloc(bytes));
    if (!numbers) return PyErr_NoMemory();
    for (Py_ssize_t axis = 0; axis < ndim; axis++) {
        numbers[axis] = integer_at(shape, axis);
        if (strides != Py_None) numbers[ndim + axis] = integer_at(strides, axis) * unit;
    }
    skerry_array *array = &list->arrays[index];
    array->ndim = (int32_t)ndim;
    array->shape = numbers;
    array->strides = strides == Py_None ? NULL : numbers + ndim;
    return !PyErr_Occurred();
}

// By hand, because PyArg_ParseTuple would take longer than all the rest.
static bool read_raw(array_list *list, size_t index, PyObject *description) {
    enum { ADDRESS, TYPE, SHAPE, STRIDES, UNIT, LOCATION };
    const skerry_location location = (skerry_location)integer_at(description, LOCATION);
    if (PyErr_Occurred()) return false;
    list->arrays[index] =
        (skerry_array){PyLong_AsVoidPtr(PyTuple_GetItem(description, ADDRESS)),
                       (skerry_type)integer_at(description, TYPE), .location = location};
    return read_axes(list, index, PyTuple_GetItem(description, SHAPE),
                     PyTuple_GetItem(description, STRIDES), integer_at(description, UNIT));
}

static bool read_array(array_list *list, size_t index, PyObject *description, bool writable,
                       const char *name) {
    if (!PyTuple_Check(description))
        return notice_cupy() && view_cupy_array(list, index, description);
    return PyTuple_Size(description) == 2 ? read_buffer(list, index, description, writable, name)
                                          : read_raw(list, index, description);
}

bool read_arrays(array_list *list, PyObject *descriptions, bool writable, const char *name) {
    if (descriptions == Py_None) return true;
    const Py_ssize_t count = PyList_Size(descriptions);
    if (count < 0 || !reserve_arrays(list, count)) return false;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!read_array(list, i, PyList_GetItem(descriptions, i), writable, name)) return false;
    return true;
}

void release_arrays(array_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        PyBuffer_Release(&list->storage[i].buffer);
        Py_XDECREF(list->storage[i].held);
        PyMem_Free(list->storage[i].many);
    }
    PyMem_Free(list->arrays);
}
