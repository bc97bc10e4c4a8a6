// Pixels that have no value: transparent ones, and those that a file marks as no-data.
#pragma once

#include "formats/picture.h"

// These add to the raster's `hidden`, which stays NULL while no pixel is hidden. They come before
// its colours are reduced.
bool find_transparent_pixels(raster *image);
// In one sample or, for -1, in all that are not alpha.
bool find_no_data(raster *image, int sample);

// The rest take a raster of one sample a pixel.

// Whether visible pixels of value 0 are shapes drawn on transparency, rather than a backdrop for
// the other values. `*any` says whether there are such pixels at all.
bool zeros_are_shapes(const raster *image, bool *any);

// A value of the raster's type that no visible pixel has, or 0.
double spare_value(const raster *image);

// Gives hidden pixels that value. If the type cannot hold it, they become NaN.
bool fill_hidden_pixels(raster *image, double value);
