// Interpreting an input file as the command's options ask.
#pragma once

#include "options/settings.h"

// Gives each raster the array that is labelled, or fails with the option that the file needs.
bool interpret_picture(picture *source, const read_options *reading, const settings *asked);

// Adds at most one note, if the components of `image` may not be the ones that the user expects.
void note_surprises(picture *source, const raster *image, const settings *asked, double threshold);

// Otsu's threshold for the pixels first..end-1, as scikit-image chooses it. NaN and infinities are
// left out.
bool otsu_threshold(const raster *image, int64_t first, int64_t end, skerry_scalar *threshold);
