// The package's DeviceArray. Its results and scratch memory come from the library's pool.
#include "frameworks.h"

static void read_attributes(view *target, const char *name, bool written) {
    PyObject *array = target->object;
    target->array->data = (void *)take_integer(ATTRIBUTE(array, "_address"));
    target->array->location = (skerry_location)take_integer(ATTRIBUTE(array, "_location"));
    take_axes(target, ATTRIBUTE(array, "shape"), ATTRIBUTE(array, "_strides"), 1);
}

static PyObject *new_array(const view *like, skerry_array *made) {
    PyObject *array =
        CALL_WITH(GLOBAL("skerry._device_array", "allocate"), "NsO",
                  tuple_of(made->shape, made->ndim), skerry_type_name(made->type), like->object);
    made->data = (void *)take_integer(ATTRIBUTE(array, "_address"));
    return array;
}

static void *current_stream(const view *like) {
    PyObject *work = ATTRIBUTE(like->object, "_work");
    void *stream = (void *)take_integer(ATTRIBUTE(work, "stream"));
    Py_XDECREF(work);
    return stream;
}

const framework device_array_framework = {"skerry._device_array", "DeviceArray", type_of_array,
                                          read_attributes,        new_array,     current_stream};
