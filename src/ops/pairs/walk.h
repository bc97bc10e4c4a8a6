// The order in which pixels are visited.
#pragma once

#include "ops/pairs/pairing.h"

// The same images with their axes exchanged, so that rows run through memory where they can.
sk_image_batch sk_in_memory_order(const sk_image_batch *batch);

sk_walk sk_plan_walk(const sk_pairing *pairing, const sk_image_batch *batch);
