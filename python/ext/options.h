// Python's keyword options as the library's.
#pragma once

#include "module.h"

// Reads a dict of labelling options into zeroed `options`. Raises and returns false on failure.
// `device` stays valid while the dict does.
bool read_options(skerry_label_options *options, PyObject *keywords, const char *function);

// Reads an integer of at least `least`, and at most `most`; larger ones are taken as `most`.
bool read_integer(PyObject *value, const char *name, int64_t least, int64_t most, int64_t *result);
