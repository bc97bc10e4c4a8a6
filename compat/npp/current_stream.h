// Where NPP's functions without _Ctx run.
#pragma once

#include "npp_types.h"

// What nppSetStream has chosen. In a program that has no NPP, it is the default stream of the GPU
// that holds `data`.
NppStatus skerry_npp_current_stream(const void *data, NppStreamContext *where);
