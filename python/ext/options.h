// Python's keyword options as the library's, which knows their names and checks their values.
#pragma once

#include "objects.h"

// Sets one keyword of a dict that belongs to this call, and which `options` may then point into.
// They may point into `*held` too, a list that is made if need be. Raises and returns false on
// failure.
bool set_option(const skerry_operation *operation, skerry_any_options *options, PyObject *keywords,
                PyObject *key, PyObject *value, PyObject **held);
