// Giving a cleaned image back what its input meant.
#pragma once

#include "formats/picture.h"

// The memory that restoring the colours of `input` may take.
double restoring_bytes(const raster *input);

// `output` has the values of the interpreted `input`, or is a mask of it. It gets the input's
// no-data pixels back and, if `in_colour`, its colours. It takes over the input's palette.
bool restore_meaning(raster *output, raster *input, bool in_colour);
