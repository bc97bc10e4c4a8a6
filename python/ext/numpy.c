// NumPy's arrays, through the little of its binary interface that they need. The buffer protocol
// and numpy.empty would take a tenth of a small call.
#include "frameworks.h"

// The start of PyArrayObject, and some of its flags, as NumPy 1 and 2 have them.
typedef struct {
    PyObject head;
    void *data;
    int ndim;
    int64_t *shape, *strides;
    PyObject *base, *dtype;
    int flags;
} ndarray;

enum { C_CONTIGUOUS = 0x1, WRITEABLE = 0x400 };
_Static_assert(sizeof(Py_ssize_t) == sizeof(int64_t), "NumPy's lengths are the library's");

// Places in NumPy's table of functions.
enum { ABI_VERSION = 0, ARRAY_CLASS = 2, NEW_FROM_DESCR = 94 };
enum { NEWEST_MAJOR_ABI = 2 };
typedef PyObject *new_function(PyObject *class, PyObject *dtype, int ndim, const int64_t *shape,
                               const int64_t *strides, void *data, int flags, PyObject *like);

static void **table;
static PyObject *dtypes[SKERRY_FLOAT64 + 1];

static bool load_table(void) {
    PyObject *capsule = GLOBAL("skerry._arrays", "NUMPY_TABLE");
    void **found = capsule ? PyCapsule_GetPointer(capsule, NULL) : NULL;
    if (found && ((unsigned (*)(void))found[ABI_VERSION])() >> 24 > NEWEST_MAJOR_ABI)
        return PyErr_Format(PyExc_ImportError, "this NumPy needs a newer Skerry");
    return (table = found);
}

PyObject *numpy_dtype(skerry_type type) {
    if (!dtypes[type])
        dtypes[type] = CALL_WITH(GLOBAL("numpy", "dtype"), "s", skerry_type_name(type));
    return dtypes[type];
}

// A subclass may mean more than its elements say, as a masked array does, so it has no type.
static skerry_type type_of_ndarray(PyObject *object) {
    if ((!table && !load_table()) || Py_TYPE(object) != table[ARRAY_CLASS]) return 0;
    PyObject *dtype = ((const ndarray *)object)->dtype;
    for (skerry_type type = SKERRY_FLOAT64; type; type--)
        if (dtypes[type] == dtype) return type;
    const skerry_type type = type_of(dtype);
    return type && numpy_dtype(type) ? type : 0;
}

// The axes are copied, since another thread may reshape the array in place.
static void read_ndarray(view *target, const char *name, bool written) {
    const ndarray *source = (const ndarray *)target->object;
    int64_t *axes = reserve_axes(target, source->ndim, !(source->flags & C_CONTIGUOUS));
    for (int axis = 0; axes && axis < source->ndim; axis++) {
        axes[axis] = source->shape[axis];
        axes[source->ndim + axis] = source->strides[axis];
    }
    target->array->data = source->data;
    if (written && !(source->flags & WRITEABLE))
        PyErr_Format(PyExc_ValueError, "%s is read-only", name);
}

static PyObject *make_ndarray(const view *like, skerry_array *made) {
    if ((!table && !load_table()) || !numpy_dtype(made->type)) return NULL;
    PyObject *array =
        ((new_function *)table[NEW_FROM_DESCR])(table[ARRAY_CLASS], Py_NewRef(dtypes[made->type]),
                                                made->ndim, made->shape, NULL, NULL, 0, NULL);
    if (array) made->data = ((ndarray *)array)->data;
    return array;
}

const framework numpy_framework = {"numpy",      "ndarray",    type_of_ndarray,
                                   read_ndarray, make_ndarray, .has_rows = true};
