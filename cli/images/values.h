// Reading the values of options. Each of these gives false for text that is not what it reads.
#pragma once

#include "images/settings.h"

bool parse_scalar(const char *text, skerry_scalar *scalar);
bool parse_count(const char *text, int64_t least, int64_t most, int64_t *count); // Takes 1e9 too.
bool parse_small_count(const char *text, int least, int most, int32_t *count);
bool parse_channel(const char *text, channel_choice *choice);
bool parse_colour(const char *text, colour_choice *colour); // A name, #rrggbb or r,g,b.
bool parse_format(const char *text, file_format *format);
bool parse_connectivity(const char *text, int32_t *connectivity);
bool parse_label_type(const char *text, skerry_type *type);
bool parse_spacing(const char *text, settings *asked);
bool parse_wrap(const char *text, uint32_t *wrap);
