// From a file's samples to one number a pixel.
#pragma once

#include "formats/reading.h"

typedef enum {
    USE_CLASSES,     // each colour gets a number; an image that is all grey, its levels
    USE_COLOURS,     // the same, but RGB stays RGB
    USE_BRIGHTNESS,  // for a threshold
    USE_INTENSITIES, // for measuring
} colour_use;

// Leaves one sample a pixel: the chosen channel, or what suits the use.
bool reduce_colours(picture *source, raster *image, const read_options *options, colour_use use);

// The value that a colour has in a raster after that, which kept `channel` of its colours.
bool value_of_colour(const raster *image, channel_choice channel, const uint8_t rgb[3],
                     double *value);

// ITU-R BT.601, rounded as Pillow does.
static inline uint64_t luminance(uint64_t red, uint64_t green, uint64_t blue) {
    return (19595 * red + 38470 * green + 7471 * blue + 0x8000) >> 16;
}

// Channel 0, 1 or 2 of a value of MODEL_PACKED_RGB that takes `size` bytes.
static inline uint64_t packed_channel(uint64_t value, size_t size, int channel) {
    const size_t bits = 2 * size;
    return value >> bits * (2 - channel) & (((uint64_t)1 << bits) - 1);
}

// Replaces each value, of 8 or 16 bits, by its entry in the table.
bool look_up(raster *image, const uint16_t *table, skerry_type type);
