// CuPy's arrays, through their attributes.
#include "frameworks.h"

#define CUPY(path) GLOBAL("cupy", path)

static int current_gpu(void) { return (int)take_integer(CALL(CUPY("cuda.runtime.getDevice"))); }

// Consumes a stream or a pointer to memory.
static void *take_handle(PyObject *owner) {
    void *handle = (void *)take_integer(ATTRIBUTE(owner, "ptr"));
    Py_XDECREF(owner);
    return handle;
}

static void read_attributes(view *target, const char *name, bool written) {
    PyObject *memory = ATTRIBUTE(target->object, "data");
    const int gpu = (int)take_integer(ATTRIBUTE(memory, "device_id"));
    // An empty array has no memory, and so may name no device.
    target->array->location = SKERRY_CUDA(gpu < 0 ? current_gpu() : gpu);
    target->array->data = take_handle(memory);
    take_axes(target, ATTRIBUTE(target->object, "shape"), ATTRIBUTE(target->object, "strides"), 1);
}

// CuPy allocates on the current GPU. Gives what `leave` takes.
static PyObject *enter_gpu(const view *like) {
    if (SKERRY_CUDA(current_gpu()) == like->array->location) return NULL;
    return enter(ATTRIBUTE(like->object, "device"));
}

static PyObject *new_array(const view *like, skerry_array *made) {
    PyObject *shape = tuple_of(made->shape, made->ndim), *dtype = numpy_dtype(made->type);
    PyObject *gpu = enter_gpu(like);
    PyObject *array = CALL(CUPY("ndarray"), shape, dtype);
    leave(gpu);
    Py_XDECREF(shape);
    made->data = take_handle(ATTRIBUTE(array, "data"));
    return array;
}

static void *current_stream(const view *like) {
    const int gpu = like->array->location - SKERRY_CUDA(0);
    return take_handle(CALL_WITH(CUPY("cuda.get_current_stream"), "i", gpu));
}

static PyObject *allocate_memory(const view *like, size_t bytes, void **data) {
    PyObject *gpu = enter_gpu(like);
    PyObject *memory = CALL_WITH(CUPY("cuda.alloc"), "n", (Py_ssize_t)bytes);
    leave(gpu);
    *data = take_handle(Py_XNewRef(memory));
    return memory;
}

const framework cupy_framework = {"cupy",    "ndarray",      type_of_array,   read_attributes,
                                  new_array, current_stream, allocate_memory, .has_rows = true};
