// The one reader of Python's arrays, and the one maker of results. Failures raise.
#pragma once

#include "frameworks.h"

// It starts zeroed, and goes to release_arrays whatever happens.
typedef struct {
    skerry_array *arrays; // NULL until there is room
    view *views;          // empty for arrays that were made here
    size_t count;
    PyObject *given; // the array, or a list of them, that a caller would get back
} array_list;

// Whether a list's item is one of Python's own numbers, or a row of them.
bool is_plain_data(PyObject *item);

// As opposed to nested lists, which are one array. Items of fewer axes than `least_axes` are rows.
bool is_list_of_arrays(PyObject *given, int least_axes);

// Reads one array, or any iterable of them. What no framework owns is coerced by the package.
bool read_arrays(array_list *list, PyObject *given, bool is_list, const char *name, bool written);

// The steps of read_arrays, for a list whose arrays differ in their use.
bool reserve_arrays(array_list *list, size_t count);
bool read_array(view *target, PyObject *object, const char *name, bool written);

void release_arrays(array_list *list);

// The array that decides the kind and place of a call's results. It is NumPy's if there is none.
const view *first_view(const array_list *list);

// Makes an array of the kind of `like`, and beside it. `made` has the type and the shape, and
// receives the rest.
PyObject *make_array(const view *like, skerry_array *made);

// Fills `list` with what `make` gives for each array of `like`.
typedef PyObject *result_maker(const array_list *like, size_t index, skerry_array *made,
                               const void *data);
bool make_arrays(array_list *list, const array_list *like, bool is_list, result_maker *make,
                 const void *data);
