// Spreads the images of a batch over threads.
#pragma once

#include "label/cpu/image.h"

typedef skerry_status sk_image_work(sk_image_task *task);

// Runs `work` on every image that has pixels. If `divisible`, images too large to share the
// threads evenly get all of them in turn.
skerry_status sk_for_each_image(skerry_context *context, const sk_plan *plan, sk_image_work *work,
                                bool divisible, int64_t *counts, sk_regions *regions);
