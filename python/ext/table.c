// Reads what a call measures, and lets the package provide the columns.
#include "table.h"

#include <string.h>

// If it raises, the capacity stays 0 and the exception waits until the library has returned.
static void reserve_columns(skerry_table *table) {
    static _Thread_local skerry_column columns[32];
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *rows = PyObject_CallFunction(table->user, "L", (long long)table->rows);
    table->columns = columns;
    for (Py_ssize_t i = 0; !PyErr_Occurred() && i < PyList_Size(rows); i++) {
        const char *name;
        skerry_column *column = &columns[table->column_count++];
        if (PyArg_ParseTuple(PyList_GetItem(rows, i), "siK", &name, &column->type, &column->data))
            strncpy(column->name, name, sizeof column->name - 1);
    }
    if (!PyErr_Occurred()) table->capacity = table->rows;
    Py_XDECREF(rows);
    PyGILState_Release(state);
}

bool read_measuring(PyObject *description, size_t image_count, skerry_table *table,
                    array_list *intensities, skerry_measure_options *options) {
    PyObject *arrays;
    int moments, unconnected;
    *table = (skerry_table){.reserve = reserve_columns};
    if (!PyArg_ParseTuple(description, "OO(ddd)pp", &table->user, &arrays, &options->spacing[0],
                          &options->spacing[1], &options->spacing[2], &moments, &unconnected) ||
        !read_arrays(intensities, arrays, false, "intensity"))
        return false;
    options->intensities = intensities->arrays;
    options->moments = moments;
    options->unconnected = unconnected;
    return !options->intensities || intensities->count == image_count ||
           PyErr_Format(PyExc_ValueError, "intensity must have one array for each image");
}
