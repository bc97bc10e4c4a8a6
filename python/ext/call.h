// A call to an operation on images, as the package states it:
//
//     (operation's name, dict of options, type of the main output or None, *operands)
//
// The operands are in the order of the operation's roles, and None where they are left out. An
// output that the operation needs is then made, and so is one that is given as Ellipsis.
#pragma once

#include "arrays.h"

enum { FIRST_OPERAND = 3 };

// It starts zeroed, and goes to release_call whatever happens.
typedef struct {
    skerry_call call;
    skerry_any_options options;
    PyObject *held;                       // NULL, or what the options point into
    PyObject *given[SKERRY_MAX_OPERANDS]; // borrowed
    array_list operands[SKERRY_MAX_OPERANDS];
} python_call;

// Raises and returns NULL if there is none of that name.
const skerry_operation *find_operation(PyObject *name);

// Reads all but the outputs, and follows the current stream of the image's framework. These raise
// and return false on failure.
bool read_call(python_call *call, PyObject *const *arguments, Py_ssize_t count);

// Reads or makes the outputs. The description is needed only for those to be made.
bool provide_outputs(python_call *call, const skerry_description *description);

void release_call(python_call *call);
