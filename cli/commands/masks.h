// The foreground of an image, as a mask.
#pragma once

#include "skerry.h"

// Gives `mask` a 0 or 1 for each pixel. `rule` is binary, and comes from `foreground_rule`.
bool make_mask(skerry_context *context, skerry_label_options rule, const skerry_array *input,
               void *mask);
