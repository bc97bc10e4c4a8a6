// How a file becomes the array that is labelled.
#pragma once

#include "images/settings.h"

// Gives each raster one number a pixel and its number of image axes, or fails with the option that
// the file needs.
bool interpret_picture(picture *source, const settings *asked);

// Gives each raster one number a pixel: colours become their luminance.
bool interpret_intensities(picture *intensities, const read_options *options);

// Adds at most one note, if the components of `image` may not be the ones that the user expects.
void note_surprises(picture *source, const raster *image, const settings *asked, double threshold);

// Otsu's threshold for the pixels first..end-1, as scikit-image chooses it. NaN and infinities are
// left out.
bool otsu_threshold(const raster *image, int64_t first, int64_t end, skerry_scalar *threshold);
