// The options that name intensity images.
#pragma once

#include "options/settings.h"

extern const option_row intensity_options[];

// Their names with commas between them, or NULL if there is no more than one, without a name.
const char *channel_names(const settings *asked);
