// What differs between NumPy, PyTorch, CuPy and DeviceArray. The build needs none of them, and no
// framework is imported before a program has its arrays.
#pragma once

#include "objects.h"

typedef struct framework framework;

// One of Python's arrays, held for the length of a call.
typedef struct {
    PyObject *object;
    const framework *framework;
    skerry_array *array;
    int64_t few[2 * 3], *many; // its shape and strides
} view;

// On failure these functions leave an exception set, and what they return means nothing.
struct framework {
    const char *module, *class_name;
    // 0 for an array that has to be coerced, if it can be used at all.
    skerry_type (*type_of)(PyObject *array);
    // Fills the view's array, which has its type already. `name` is for messages.
    void (*read)(view *target, const char *name, bool written);
    // Makes an array in C order beside `like`, with the type and shape of `made`, and sets its
    // data.
    PyObject *(*make)(const view *like, skerry_array *made);
    // For arrays on a GPU: the stream that their work goes on.
    void *(*current_stream)(const view *like);
    // Optional: memory beside `like` that is freed in that stream's order, and its owner.
    PyObject *(*allocate)(const view *like, size_t bytes, void **data);
    bool has_rows; // iterating over an array gives views of its rows
};

extern const framework numpy_framework, torch_framework, cupy_framework, device_array_framework;

// NULL for an object of any other class.
const framework *framework_of(PyObject *object);

// Of any framework's `dtype`, or of whatever names one for NumPy. 0 if the library lacks it.
skerry_type type_of(PyObject *dtype);
skerry_type type_of_array(PyObject *array);

// A borrowed reference to NumPy's dtype.
PyObject *numpy_dtype(skerry_type type);

// Gives room for the shape and then the strides, or NULL.
int64_t *reserve_axes(view *target, int ndim, bool has_strides);

// Consumes two tuples. Strides of None mean C order, and `unit` is the bytes in a unit of stride.
void take_axes(view *target, PyObject *shape, PyObject *strides, int64_t unit);
