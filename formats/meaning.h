// How the samples of a file become the array that is labelled or measured. Nothing behind this
// header needs the library of any file format.
#pragma once

#include "formats/reading.h"

typedef enum {
    BACKGROUND_DEFAULT,
    BACKGROUND_VALUE,
    BACKGROUND_COLOUR,
    BACKGROUND_NONE,
} background_kind;

// What the user has said about the foreground.
typedef struct {
    bool thresholded, inverted;
    skerry_mode mode;
    background_kind background;
    double background_value;
    uint8_t background_colour[3];
} mask_options;

// Gives each raster one true value a pixel and its number of image axes, or fails with the option
// that the file needs. Hidden pixels become background. A raster whose `has_background` is set must
// be labelled with that background, in place of the user's.
bool interpret_mask(picture *source, const read_options *reading, const mask_options *asked);

// Gives each raster one true value a pixel. Colours become their luminance, and no-data NaN.
bool interpret_intensities(picture *source, const read_options *reading);
