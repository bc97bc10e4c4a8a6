// Reading and making the capsules of DLPack.
#include "objects.h"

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

static const char DL_UNUSED[] = "dltensor";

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

PyMethodDef dlpack_functions[] = {
    {"read_dlpack", read_dlpack, METH_O}, {"make_dlpack", make_dlpack, METH_VARARGS}, {0}};
