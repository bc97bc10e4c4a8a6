// Reads NumPy's arrays through the buffer protocol, and CuPy's through their attributes.
#include "floats.h"

#include "ndarray.h"

enum { MOST_GPU_AXES = 4 };

struct float_storage {
    Py_buffer buffer;    // of a host array
    PyObject *gpu_array; // or else this
    int64_t shape[MOST_GPU_AXES], strides[MOST_GPU_AXES];
};

enum { CUPY, DATA, DEVICE_ID, PTR, SHAPE, STRIDES, NAMES };
static PyObject *names[NAMES], *gpu_class, *current_stream;

static bool make_names(void) {
    static const char *const texts[NAMES] = {"cupy", "data",  "device_id",
                                             "ptr",  "shape", "strides"};
    for (int i = 0; i < NAMES; i++)
        if (!(names[i] = PyUnicode_InternFromString(texts[i]))) return false;
    return true;
}

// CuPy is never imported here: a program that has its arrays has done that.
static void notice_cupy(void) {
    PyObject *cupy = PyDict_GetItem(PyImport_GetModuleDict(), names[CUPY]);
    PyObject *cuda = cupy ? PyObject_GetAttrString(cupy, "cuda") : NULL;
    if (cuda && (current_stream = PyObject_GetAttrString(cuda, "get_current_stream")))
        gpu_class = PyObject_GetAttrString(cupy, "ndarray");
    Py_XDECREF(cuda);
    if (cupy) PyErr_Clear();
}

bool find_frameworks(void) {
    if (!import_numpy() || (!names[NAMES - 1] && !make_names())) return false;
    if (!gpu_class) notice_cupy();
    return true;
}

bool is_plain_array(PyObject *object) {
    return is_ndarray(object) || (PyObject *)Py_TYPE(object) == gpu_class;
}

static bool read_type(PyObject *array, skerry_type *type) {
    *type = element_type_of(array);
    return *type == SKERRY_FLOAT32 || *type == SKERRY_FLOAT64;
}

// -1 if it cannot be read.
static int64_t number_at(PyObject *object, int name) {
    PyObject *number = object ? PyObject_GetAttr(object, names[name]) : NULL;
    const int64_t value = number ? PyLong_AsLongLong(number) : -1;
    Py_XDECREF(number);
    return value;
}

// Returns how many there are, or -1.
static int read_numbers(PyObject *array, int name, int64_t numbers[MOST_GPU_AXES]) {
    PyObject *tuple = PyObject_GetAttr(array, names[name]);
    const Py_ssize_t count = tuple ? PyTuple_Size(tuple) : -1;
    for (Py_ssize_t i = 0; i < count && i < MOST_GPU_AXES; i++)
        numbers[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
    Py_XDECREF(tuple);
    return count <= MOST_GPU_AXES && !PyErr_Occurred() ? (int)count : -1;
}

static bool add_gpu_array(float_list *list, PyObject *array, skerry_type type) {
    struct float_storage *storage = &list->storage[list->count];
    PyObject *memory = PyObject_GetAttr(array, names[DATA]);
    const int64_t address = number_at(memory, PTR);
    const int64_t gpu = address > 0 ? number_at(memory, DEVICE_ID) : -1;
    Py_XDECREF(memory);
    const int ndim = gpu < 0 ? -1 : read_numbers(array, SHAPE, storage->shape);
    if (ndim < 0 || read_numbers(array, STRIDES, storage->strides) != ndim) return false;
    storage->gpu_array = Py_NewRef(array);
    list->gpu = SKERRY_CUDA((int)gpu);
    list->arrays[list->count++] =
        (skerry_array){(void *)address, type, ndim, storage->shape, storage->strides, list->gpu};
    return true;
}

static bool add_host_array(float_list *list, PyObject *array, skerry_type type, bool writable) {
    struct float_storage *storage = &list->storage[list->count];
    Py_buffer *buffer = &storage->buffer;
    if (PyObject_GetBuffer(array, buffer, writable ? PyBUF_STRIDED : PyBUF_STRIDED_RO))
        return false;
    storage->gpu_array = NULL;
    list->arrays[list->count++] =
        (skerry_array){buffer->buf, type, buffer->ndim, (const int64_t *)buffer->shape,
                       (const int64_t *)buffer->strides};
    return true;
}

static bool make_room(float_list *list, size_t count) {
    list->arrays = PyMem_Malloc(count * (sizeof *list->arrays + sizeof *list->storage));
    list->storage = list->arrays ? (struct float_storage *)(list->arrays + count) : NULL;
    return list->arrays;
}

bool read_floats(float_list *list, PyObject *given, bool many, bool writable) {
    if (many && !PyList_CheckExact(given)) return false;
    const Py_ssize_t count = many ? PyList_Size(given) : 1;
    bool plain = make_room(list, count);
    for (Py_ssize_t i = 0; plain && i < count; i++) {
        PyObject *array = many ? PyList_GetItem(given, i) : given;
        skerry_type type;
        plain = array && is_plain_array(array) && read_type(array, &type) &&
                (is_ndarray(array) ? add_host_array(list, array, type, writable)
                                   : add_gpu_array(list, array, type));
    }
    return plain;
}

PyObject *make_results(float_list *results, const float_list *matrices) {
    PyObject *made = PyList_New((Py_ssize_t)matrices->count);
    if (made && !make_room(results, matrices->count)) Py_CLEAR(made);
    for (size_t i = 0; made && i < matrices->count; i++) {
        const skerry_array *matrix = &matrices->arrays[i];
        PyObject *array = new_ndarray(PyLong_FromLongLong(*matrix->shape), matrix->type);
        if (!array || PyList_SetItem(made, (Py_ssize_t)i, array) ||
            !add_host_array(results, array, matrix->type, true))
            Py_CLEAR(made);
    }
    return made;
}

void release_floats(float_list *list) {
    for (struct float_storage *held = list->storage; list->count; held++, list->count--) {
        if (held->gpu_array)
            Py_DECREF(held->gpu_array);
        else
            PyBuffer_Release(&held->buffer);
    }
    PyMem_Free(list->arrays);
}

bool find_stream(skerry_location gpu, void **stream) {
    PyObject *current = PyObject_CallFunction(current_stream, "i", gpu - SKERRY_CUDA(0));
    const int64_t handle = number_at(current, PTR);
    Py_XDECREF(current);
    *stream = (void *)handle;
    return handle >= 0;
}
