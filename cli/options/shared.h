// The options that the image commands share.
#pragma once

#include "options/values.h"

// The `field` of an option's row.
#define SETTING(member) offsetof(settings, member)
enum { ALL_SETTINGS = 0 };

extern const option_row output_options[], hole_options[], spacing_options[], foreground_options[],
    connectivity_options[], reading_options[], running_options[];

#define KINDS_OF_INPUT                                                                             \
    "An input is a folder, or a PNG, TIFF, JPEG, PNM, NIfTI, NPY or headerless file."

// Exits on wrong usage.
settings parse_settings(const struct image_operation *operation, int argc, char **argv);

// Exits if -o is missing.
void require_output(const settings *asked);
