// Putting elements that are stored in Fortran order into C order.
#pragma once

#include "formats/reading.h"

// Works in memory or, for a raster that was left in its file, into a temporary file.
bool reorder_from_fortran(file_reading *in, raster *target);
