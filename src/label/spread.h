// Labelling host arrays through the scheduler, which spreads their images over devices.
#pragma once

#include "label/plan.h"

// A piece has about this many pixels, and a much smaller call runs in one place. Tests lower it.
extern int64_t sk_spread_pixels;

// Whether the checked request is large enough, and may use a GPU.
bool sk_is_worth_spreading(const sk_request *request);

skerry_status sk_spread(skerry_context *context, const sk_request *request, int64_t *counts);
