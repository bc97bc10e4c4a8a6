// From a file's samples to one number a pixel, and back for cleaned images.
#pragma once

#include "formats/formats.h"

// Gives `*hidden` one flag a pixel if any pixel is fully transparent, and otherwise NULL.
bool find_transparent_pixels(const raster *image, uint8_t **hidden);

// Leaves one sample a pixel: the chosen channel, or grey where the pixels that are not `hidden` are
// grey. Other colours become their luminance if `as_brightness`, and otherwise a number each.
bool reduce_colours(raster *image, const read_options *options, const uint8_t *hidden,
                    bool as_brightness);

// Turns packed colours back into RGB, and a palette's grey levels back into its indices.
bool restore_colours(raster *image);
