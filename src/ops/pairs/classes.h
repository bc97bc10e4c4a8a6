// The classes of two images, with what their pixels and objects have in common.
#pragma once

#include "ops/pairs/worker.h"

typedef struct {
    sk_label_type types[SK_SIDES];
    uint32_t connectivity;
    bool instances;
    double least_iou; // that two objects must pass to match
} sk_matching;

typedef struct {
    uint64_t value;
    uint64_t pixels[SK_SIDES], shared_pixels;
    uint64_t objects[SK_SIDES], matches;
    double matched_iou;                     // summed
    int64_t first[SK_X + 1], end[SK_X + 1]; // a box around it
} sk_class;

// Gives sk_classes in the order of their values. They must be released after a failure too.
skerry_status sk_find_classes(sk_worker on, const sk_matching *asked, const sk_image_batch *image,
                              sk_records *classes);
