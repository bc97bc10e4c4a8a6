// What arrays without a framework of their own need: GPU memory and fences.
#include "library.h"

static const char FENCE[] = "skerry.fence";

static PyObject *locate(PyObject *module, PyObject *address) {
    skerry_location location;
    const void *pointer = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred()) return NULL;
    const skerry_status status = skerry_locate(pointer, &location);
    return status ? raise_status(status) : PyLong_FromLong(location);
}

// Takes (location, stream, bytes), and gives the address.
static PyObject *create_memory(PyObject *module, PyObject *arguments) {
    int location;
    unsigned long long stream, bytes;
    void *data;
    if (!PyArg_ParseTuple(arguments, "iKK", &location, &stream, &bytes) ||
        !WITH_CONTEXT(skerry_pool_allocate(context, location, (void *)stream, bytes, &data)))
        return NULL;
    return PyLong_FromVoidPtr(data);
}

// Takes (location, address), and frees in the order of the default stream.
static PyObject *destroy_memory(PyObject *module, PyObject *arguments) {
    int location;
    unsigned long long address;
    if (!PyArg_ParseTuple(arguments, "iK", &location, &address) ||
        !WITHOUT_GIL(skerry_pool_free_on(location, NULL, (void *)address)))
        return NULL;
    return Py_NewRef(Py_None);
}

// Takes (location, address, address on the host, bytes).
static PyObject *fetch_memory(PyObject *module, PyObject *arguments) {
    int location;
    unsigned long long from, to, bytes;
    if (!PyArg_ParseTuple(arguments, "iKKK", &location, &from, &to, &bytes) ||
        !WITHOUT_GIL(skerry_memory_copy((void *)to, SKERRY_HOST, (void *)from, location, bytes)))
        return NULL;
    return Py_NewRef(Py_None);
}

static void delete_fence(PyObject *capsule) {
    skerry_fence_destroy(PyCapsule_GetPointer(capsule, FENCE));
}

// Takes (location, stream).
static PyObject *create_fence(PyObject *module, PyObject *arguments) {
    int location;
    unsigned long long stream;
    if (!PyArg_ParseTuple(arguments, "iK", &location, &stream)) return NULL;
    skerry_fence *fence;
    const skerry_status status = skerry_fence_create(location, (void *)stream, &fence);
    if (status) return raise_status(status);
    PyObject *capsule = PyCapsule_New(fence, FENCE, delete_fence);
    if (!capsule) skerry_fence_destroy(fence);
    return capsule;
}

// Takes (fence, stream), or only the fence to make this thread wait.
static PyObject *await_fence(PyObject *module, PyObject *arguments) {
    PyObject *capsule;
    unsigned long long stream = 0;
    if (!PyArg_ParseTuple(arguments, "O|K", &capsule, &stream)) return NULL;
    const skerry_fence *fence = PyCapsule_GetPointer(capsule, FENCE);
    if (!fence) return NULL;
    const bool on_host = PyTuple_Size(arguments) == 1;
    if (!WITHOUT_GIL(on_host ? skerry_fence_wait(fence)
                             : skerry_fence_order(fence, (void *)stream)))
        return NULL;
    return Py_NewRef(Py_None);
}

PyMethodDef interop_functions[] = {
    {"locate", locate, METH_O},
    {"create_memory", create_memory, METH_VARARGS},
    {"destroy_memory", destroy_memory, METH_VARARGS},
    {"fetch_memory", fetch_memory, METH_VARARGS},
    {"create_fence", create_fence, METH_VARARGS},
    {"await_fence", await_fence, METH_VARARGS},
    {0},
};
