// From the numbers that a file stores to the values that they stand for.
#pragma once

#include "formats/reading.h"

// A slope and an offset. Those that change nothing, or cannot be meant, give no scale.
value_scale linear_scale(double slope, double offset);

// Gives a raster of one sample a pixel its true values, as float64.
bool apply_scale(raster *image, const read_options *options);

// The same for a mask, whose whole numbers may have been stored with a slope that misses them a
// little. If `narrow`, whole numbers get an integer type.
bool apply_scale_to_mask(raster *image, const read_options *options, bool narrow);
