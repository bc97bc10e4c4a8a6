// The bindings for devices.
#include "module.h"

PyMethodDef device_functions[] = {{0}};
