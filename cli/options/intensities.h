// The options that name intensity images.
#pragma once

#include "options/settings.h"

extern const option_row intensity_options[];

// Exits if neither a table nor a filter would read them.
void check_intensities_are_used(const settings *asked);

// Their names with commas between them, or NULL if there is no more than one, without a name.
const char *channel_names(const settings *asked);
