// The bindings for label.
#include "module.h"

PyMethodDef label_functions[] = {{0}};
