// Ragged results, as dicts of levels that are made once the library knows their lengths.
#pragma once

#include "arrays.h"

typedef struct {
    skerry_ragged ragged;
    const skerry_nesting *nesting;
    const view *like;
    PyObject *levels; // the dict, once the library has asked for room
} python_ragged;

// The levels are arrays of the kind of `like`, or bytes if they are always on the host.
void prepare_ragged(python_ragged *result, const skerry_nesting *nesting, const view *like);
