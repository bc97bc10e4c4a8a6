// The surfaces of a class in two images: its pixels with a face that is not shared within it.
#pragma once

#include "ops/pairs/pairing.h"

enum { SK_MARK_MARGIN = 64 }; // bytes that may be read on either side of the marks

typedef struct {
    sk_image_batch box;              // of both images, around all of the class's pixels
    sk_label_type members[SK_SIDES]; // their foreground is the class
    uint8_t *marks[SK_SIDES];        // result: a 0 or 1 for each pixel of the box, in C order
} sk_surfaces;
