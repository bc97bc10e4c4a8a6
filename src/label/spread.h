// Labelling host arrays through the scheduler, which spreads their images over devices.
#pragma once

#include "label/plan.h"
#include "schedule/schedule.h"

// A piece has about this many pixels, and a much smaller call runs in one place. Tests lower it.
extern int64_t sk_spread_pixels;

// Whether the checked request is large enough, and may use a GPU.
bool sk_is_worth_spreading(const sk_request *request);

// The images are the first operand. `effort` is what sk_host_effort gives for them.
sk_piece sk_labelling_piece(const skerry_operand *operands, size_t count, size_t array,
                            double effort);

skerry_status sk_spread(skerry_context *context, const sk_request *request, int64_t *counts);
