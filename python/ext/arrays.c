// Turns descriptions of arrays into the library's views.
#include "arrays.h"

static bool read_buffer(skerry_array *array, struct array_storage *storage, PyObject *description,
                        bool writable, const char *name) {
    _Static_assert(sizeof(Py_ssize_t) == sizeof(int64_t), "shapes are used without a copy");
    Py_buffer *buffer = &storage->buffer;
    if (PyObject_GetBuffer(PyTuple_GetItem(description, 0), buffer, PyBUF_STRIDES)) return false;
    if (writable && buffer->readonly) {
        PyErr_Format(PyExc_ValueError, "%s is read-only", name);
        return false;
    }
    *array = (skerry_array){
        buffer->buf, (skerry_type)PyLong_AsLong(PyTuple_GetItem(description, 1)), buffer->ndim,
        (const int64_t *)buffer->shape, (const int64_t *)buffer->strides};
    return true;
}

static bool read_raw(skerry_array *array, struct array_storage *storage, PyObject *description) {
    unsigned long long address;
    int type, unit, location;
    PyObject *shape, *strides;
    if (!PyArg_ParseTuple(description, "KiO!Oii", &address, &type, &PyTuple_Type, &shape, &strides,
                          &unit, &location))
        return false;
    const Py_ssize_t ndim = PyTuple_Size(shape);
    int64_t *numbers = storage->numbers = PyMem_Malloc(2 * ndim * sizeof *numbers);
    if (!numbers) return PyErr_NoMemory();
    for (Py_ssize_t axis = 0; axis < ndim; axis++) {
        numbers[axis] = PyLong_AsLongLong(PyTuple_GetItem(shape, axis));
        if (strides != Py_None)
            numbers[ndim + axis] = PyLong_AsLongLong(PyTuple_GetItem(strides, axis)) * unit;
    }
    *array = (skerry_array){(void *)address,
                            (skerry_type)type,
                            (int32_t)ndim,
                            numbers,
                            strides == Py_None ? NULL : numbers + ndim,
                            location};
    return !PyErr_Occurred();
}

bool read_arrays(array_list *list, PyObject *descriptions, bool writable, const char *name) {
    if (descriptions == Py_None) return true;
    const Py_ssize_t count = PyList_Size(descriptions);
    if (count < 0) return false;
    list->arrays = PyMem_Calloc(count, sizeof *list->arrays + sizeof *list->storage);
    if (!list->arrays) return PyErr_NoMemory();
    list->storage = (struct array_storage *)(list->arrays + count);
    list->count = count;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *description = PyList_GetItem(descriptions, i);
        if (PyTuple_Size(description) == 2
                ? !read_buffer(&list->arrays[i], &list->storage[i], description, writable, name)
                : !read_raw(&list->arrays[i], &list->storage[i], description))
            return false;
    }
    return true;
}

void release_arrays(array_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        PyBuffer_Release(&list->storage[i].buffer);
        PyMem_Free(list->storage[i].numbers);
    }
    PyMem_Free(list->arrays);
}
