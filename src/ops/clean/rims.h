// What both back ends ask about the rim of a hole: the pixels that share a face with it.
#pragma once

#include "image/batch.h"
#include "image/element.h"
#include "runs/labelling.h"

// In a mask that has a border, whatever does not reach the border is surrounded by ones.
SK_INLINE bool sk_needs_rims(const sk_image_batch *batch, bool is_mask) {
    return !is_mask || !batch->borders;
}

// Gives the value of a pixel that may lie one step outside the image. False if there is no such
// pixel, or if it is background, which is the foreground of the search for holes.
SK_INLINE bool sk_rim_value(const sk_image_batch *batch, const sk_labelling *labelling,
                            int64_t image, sk_coordinate z, sk_coordinate y, sk_coordinate x,
                            uint64_t *bits) {
    bool wrapped = false;
    if (!sk_wrap_into(&z, batch->depth, sk_wraps(batch, SK_Z), &wrapped) ||
        !sk_wrap_into(&y, batch->height, sk_wraps(batch, SK_Y), &wrapped) ||
        !sk_wrap_into(&x, batch->width, sk_wraps(batch, SK_X), &wrapped))
        return false;
    const sk_rule *rule = &labelling->rule;
    *bits = sk_load_bits(sk_row_address(&batch->input, image, z, y) +
                             (int64_t)x * batch->input.strides[SK_X],
                         labelling->input_size);
    if (rule->infinity && *bits == rule->sign) *bits = 0; // -0.0 is the same value as 0.0
    return !sk_is_foreground(rule, *bits, labelling->input_size);
}
