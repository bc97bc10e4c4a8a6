// The options that choose components: by size, by any column, and by class.
#pragma once

#include "options/settings.h"

extern const option_row filter_options[];

// Whether a condition of --keep depends on that.
bool keeps_by_intensity(const settings *asked);
bool keeps_by_spacing(const settings *asked);

// Whether --columns or --keep names a column that has this in its name.
bool uses_column(const settings *asked, const char *word);

// Gives --min-size in pixels, for pixels of that spacing. `unit` is the file's, or NULL.
bool find_min_size(const settings *asked, int axes, const double *spacing, const char *unit,
                   int64_t *pixels);
