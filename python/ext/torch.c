// PyTorch's tensors. Each call to PyTorch costs a good part of a launch, so they are kept few.
#include "frameworks.h"

#define TORCH(path) GLOBAL("torch", path)

// torch.jit.trace and make_fx would record only the allocation of the outputs.
static bool is_tracing(void) {
    if (take_integer(CALL(TORCH("_C._is_tracing")))) return true;
    if (!take_integer(CALL(TORCH("_C._len_torch_dispatch_stack")))) return false;
    PyObject *proxy = TORCH("_C._TorchDispatchModeKey.PROXY");
    return !take_is(CALL(TORCH("_C._get_dispatch_mode"), proxy), Py_None) && !PyErr_Occurred();
}

static bool is_plain(PyObject *tensor, skerry_location location) {
    return take_integer(location ? ATTRIBUTE(tensor, "is_cuda") : ATTRIBUTE(tensor, "is_cpu")) &&
           take_is(ATTRIBUTE(tensor, "layout"), TORCH("strided")) &&
           !take_integer(METHOD(tensor, "is_neg"));
}

static void *address_of(PyObject *owner) { return (void *)take_integer(METHOD(owner, "data_ptr")); }

static void read_tensor(view *target, const char *name, bool written) {
    PyObject *tensor = target->object;
    skerry_array *array = target->array;
    if (is_tracing())
        PyErr_SetString(PyExc_RuntimeError,
                        "a PyTorch trace cannot record Skerry's work: call it outside");
    array->location = SKERRY_CUDA((int)take_integer(METHOD(tensor, "get_device"))); // the host's -1
    if (!is_plain(tensor, array->location) && !PyErr_Occurred())
        PyErr_Format(PyExc_TypeError, "%s must be a plain dense tensor on the CPU or a CUDA device",
                     name);
    array->data = address_of(tensor);
    PyObject *strides = take_integer(METHOD(tensor, "is_contiguous")) ? Py_NewRef(Py_None)
                                                                      : METHOD(tensor, "stride");
    take_axes(target, ATTRIBUTE(tensor, "shape"), strides, (int64_t)skerry_type_size(array->type));
}

// Consumes `argument`.
static PyObject *call_with_keywords(PyObject *function, PyObject *argument, PyObject *keywords) {
    PyObject *arguments = PyErr_Occurred() ? NULL : PyTuple_Pack(1, argument);
    PyObject *result = arguments ? PyObject_Call(function, arguments, keywords) : NULL;
    Py_XDECREF(arguments);
    Py_XDECREF(argument);
    return result;
}

static PyObject *empty_like(PyObject *tensor, skerry_type type) {
    static PyObject *keywords[SKERRY_FLOAT64 + 1];
    if (!keywords[type])
        keywords[type] = Py_BuildValue("{sOsN}", "memory_format", TORCH("contiguous_format"),
                                       "dtype", find_global("torch", skerry_type_name(type)));
    return call_with_keywords(TORCH("empty_like"), Py_NewRef(tensor), keywords[type]);
}

static PyObject *new_empty(PyObject *tensor, const skerry_array *made) {
    static PyObject *keywords[SKERRY_FLOAT64 + 1];
    if (!keywords[made->type])
        keywords[made->type] =
            Py_BuildValue("{sN}", "dtype", find_global("torch", skerry_type_name(made->type)));
    PyObject *method = ATTRIBUTE(tensor, "new_empty");
    PyObject *result =
        call_with_keywords(method, tuple_of(made->shape, made->ndim), keywords[made->type]);
    Py_XDECREF(method);
    return result;
}

// Copying a model is the quickest way to make a scalar. One is kept for each class and place.
static PyObject *new_scalar(const view *like, const skerry_array *made) {
    PyObject *models = ONCE(PyDict_New());
    PyObject *key = Py_BuildValue("Oii", Py_TYPE(like->object), made->location, made->type);
    PyObject *model = models && key ? Py_XNewRef(PyDict_GetItem(models, key)) : NULL;
    if (!model && (model = new_empty(like->object, made))) PyDict_SetItem(models, key, model);
    PyObject *scalar = CALL(TORCH("empty_like"), model);
    Py_XDECREF(key);
    Py_XDECREF(model);
    return scalar;
}

static PyObject *make_tensor(const view *like, skerry_array *made) {
    PyObject *tensor;
    if (made->shape == like->array->shape && made->ndim == like->array->ndim)
        tensor = empty_like(like->object, made->type);
    else
        tensor = made->ndim ? new_empty(like->object, made) : new_scalar(like, made);
    made->data = address_of(tensor);
    return tensor;
}

// What PyTorch's own compiled kernels call. The public form takes longer than a launch.
static void *current_stream(const view *like) {
    const int gpu = like->array->location - SKERRY_CUDA(0);
    return (void *)take_integer(CALL_WITH(TORCH("_C._cuda_getCurrentRawStream"), "i", gpu));
}

static PyObject *allocate_storage(const view *like, size_t bytes, void **data) {
    PyObject *keywords = Py_BuildValue("{sN}", "device", ATTRIBUTE(like->object, "device"));
    PyObject *storage =
        call_with_keywords(TORCH("UntypedStorage"), PyLong_FromSize_t(bytes), keywords);
    Py_XDECREF(keywords);
    *data = address_of(storage);
    return storage;
}

const framework torch_framework = {"torch",     "Tensor",       type_of_array,    read_tensor,
                                   make_tensor, current_stream, allocate_storage, .has_rows = true};
