// What arrays without a framework of their own need: GPU memory, fences, and DLPack's structs.
#include "gil.h"
#include "module.h"

#include <stdlib.h>

// DLPack's DLManagedTensor, as its specification lays it out.
typedef struct dl_tensor {
    char *data;
    int32_t device_type, device_id, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; // strides count elements, and are NULL for C order
    uint64_t byte_offset;
    void *owner;
    void (*deleter)(struct dl_tensor *);
} dl_tensor;

enum { DL_CUDA = 2 };

static const char DL_UNUSED[] = "dltensor", FENCE[] = "skerry.fence";

static PyObject *tuple_of(const int64_t *numbers, int count) {
    if (!numbers && count) Py_RETURN_NONE;
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++)
        PyTuple_SetItem(tuple, i, PyLong_FromLongLong(numbers[i]));
    return tuple;
}

// Gives (address, code, bits, lanes, shape, strides). The capsule stays the memory's owner.
static PyObject *read_dlpack(PyObject *module, PyObject *capsule) {
    const dl_tensor *tensor = PyCapsule_GetPointer(capsule, DL_UNUSED);
    if (!tensor) return NULL;
    return Py_BuildValue(
        "KiiiNN", (unsigned long long)(uintptr_t)tensor->data + tensor->byte_offset, tensor->code,
        tensor->bits, tensor->lanes, tuple_of(tensor->shape, tensor->ndim),
        tuple_of(tensor->strides, tensor->ndim));
}

// A consumer calls this from any thread, and perhaps after Python has ended.
static void delete_tensor(dl_tensor *tensor) {
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF((PyObject *)tensor->owner);
        PyGILState_Release(state);
    }
    free(tensor);
}

// A consumer that takes the tensor renames the capsule.
static void delete_if_unused(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, DL_UNUSED))
        delete_tensor(PyCapsule_GetPointer(capsule, DL_UNUSED));
}

// Takes (owner, address, gpu, code, bits, shape), for an array in C order.
static PyObject *make_dlpack(PyObject *module, PyObject *arguments) {
    PyObject *owner, *shape;
    unsigned long long address;
    int gpu;
    unsigned char code, bits;
    if (!PyArg_ParseTuple(arguments, "OKibbO!", &owner, &address, &gpu, &code, &bits, &PyTuple_Type,
                          &shape))
        return NULL;
    const int32_t ndim = (int32_t)PyTuple_Size(shape);
    dl_tensor *tensor = malloc(sizeof *tensor + 2 * sizeof(int64_t) * ndim);
    if (!tensor) return PyErr_NoMemory();
    int64_t *numbers = (int64_t *)(tensor + 1), stride = 1;
    *tensor = (dl_tensor){
        (char *)address,  DL_CUDA,      gpu, ndim, code, bits, 1, numbers, numbers + ndim, 0,
        Py_NewRef(owner), delete_tensor};
    for (int32_t axis = ndim - 1; axis >= 0; stride *= numbers[axis--]) {
        numbers[axis] = PyLong_AsLongLong(PyTuple_GetItem(shape, axis));
        numbers[ndim + axis] = stride;
    }
    PyObject *capsule =
        PyErr_Occurred() ? NULL : PyCapsule_New(tensor, DL_UNUSED, delete_if_unused);
    if (!capsule) delete_tensor(tensor);
    return capsule;
}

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
    skerry_context *context;
    if (!PyArg_ParseTuple(arguments, "iKK", &location, &stream, &bytes) ||
        !(context = take_context()))
        return NULL;
    void *data;
    skerry_status status;
    WITHOUT_GIL(status, skerry_pool_allocate(context, location, (void *)stream, bytes, &data));
    PyObject *result = status ? raise_status(status) : PyLong_FromVoidPtr(data);
    return_context(context);
    return result;
}

static PyObject *none_or_raise(skerry_status status) {
    return status ? raise_status(status) : Py_NewRef(Py_None);
}

// Takes (location, address).
static PyObject *destroy_memory(PyObject *module, PyObject *arguments) {
    int location;
    unsigned long long address;
    if (!PyArg_ParseTuple(arguments, "iK", &location, &address)) return NULL;
    skerry_status status;
    WITHOUT_GIL(status, skerry_pool_free(location, (void *)address));
    return none_or_raise(status);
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
    skerry_status status;
    WITHOUT_GIL(status,
                on_host ? skerry_fence_wait(fence) : skerry_fence_order(fence, (void *)stream));
    return none_or_raise(status);
}

PyMethodDef interop_functions[] = {
    {"read_dlpack", read_dlpack, METH_O},
    {"make_dlpack", make_dlpack, METH_VARARGS},
    {"locate", locate, METH_O},
    {"create_memory", create_memory, METH_VARARGS},
    {"destroy_memory", destroy_memory, METH_VARARGS},
    {"create_fence", create_fence, METH_VARARGS},
    {"await_fence", await_fence, METH_VARARGS},
    {0},
};
