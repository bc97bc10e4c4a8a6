// Telling photographs and anti-aliased drawings from masks.
#pragma once

#include "formats/picture.h"

// Whether labelling by equal values would mostly find specks of shading or noise. The raster has
// one sample a pixel. Large ones are judged by a sample of their rows.
bool looks_like_photograph(const raster *image);

// Whether it passes through many shades, and has no sharp edge. Labelled layers look the same.
bool looks_like_gradient(const raster *image);
