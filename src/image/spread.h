// Running host arrays through the scheduler, which spreads their images over devices.
#pragma once

#include "image/operation.h"
#include "schedule/schedule.h"

// A piece has about this many pixels, and a much smaller call runs in one place. Tests lower it.
extern int64_t sk_spread_pixels;

// Whether the request's arrays are on the host, are large enough, and may use a GPU.
bool sk_is_worth_spreading(const sk_request *request);

// The images are the first operand. `cost` is what the operation gives for them.
sk_piece sk_image_piece(const skerry_operand *operands, size_t count, size_t array, double cost);

skerry_status sk_spread(skerry_context *context, const sk_request *request);
