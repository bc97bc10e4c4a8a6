// Bringing two files of one subject onto the same grid.
#pragma once

#include "formats/reading.h"

// Flips and permutes the axes of `other`, which has one sample a pixel, until its pixels lie on
// those of `grid`. Any other difference in shape or geometry is a failure, whose cause follows the
// other file's name. Pixel sizes alone are compared only if `check_spacing`.
bool align_picture(picture *other, const picture *grid, const read_options *options,
                   bool check_spacing);
