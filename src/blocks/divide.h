// Labelling host images in blocks: over several devices, or through a GPU that cannot hold them.
#pragma once

#include "image/operation.h"

// The size of a block while memory allows, and the least worth giving a lane. Tests lower them.
extern struct sk_block_tuning { int64_t most_pixels, least_pixels; } sk_block_tuning;

// As sk_place_request, for a request whose parameters are an sk_components. Host images go in
// blocks if whole ones would leave some of the named devices idle, or do not fit.
skerry_status sk_place_or_divide(skerry_context *context, const sk_request *request);
