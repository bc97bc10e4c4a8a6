// Labelling host images in blocks: over several devices, or through a GPU that cannot hold them.
#pragma once

#include "label/plan.h"

// The size of a block while memory allows, and the least worth giving a lane. Tests lower them.
extern struct sk_block_tuning { int64_t most_pixels, least_pixels; } sk_block_tuning;

// The lanes that could take a checked request's blocks: 0 unless it labels host images, and names a
// GPU. It fails if that GPU is missing.
skerry_status sk_count_block_lanes(const sk_request *request, int *lanes);

// Whether whole images would leave some of those lanes idle, and blocks would be quicker.
bool sk_is_worth_dividing(skerry_context *context, const sk_request *request, int lanes);

skerry_status sk_divide(skerry_context *context, const sk_request *request, int lanes,
                        int64_t *counts);
