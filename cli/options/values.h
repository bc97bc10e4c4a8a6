// The kinds of values that the image commands' options take, with the types of their fields.
#pragma once

#include "options/options.h"
#include "options/settings.h"

extern const value_kind threshold_value, background_value, spacing_value;  // all of the settings
extern const value_kind split_value;                                       // skerry_label_options
extern const value_kind number_value;                                      // skerry_scalar
extern const value_kind hole_value;                                        // int64_t
extern const value_kind connectivity_value, axes_value, wrap_value;        // 32 bits
extern const value_kind channel_value;                                     // channel_choice
extern const value_kind format_value;                                      // file_format
extern const value_kind shape_value;                                       // raw_layout
extern const value_kind type_value, label_type_value, distance_type_value; // skerry_type
