// What both back ends ask about the rim of a hole: the pixels that share a face with it.
#pragma once

#include "label/number.h"
#include "label/stack.h"

// In a mask that has a border, whatever does not reach the border is surrounded by ones.
SK_INLINE bool sk_needs_rims(const sk_stack *stack, const sk_settings *settings) {
    return !settings->one_value || !stack->borders;
}

// Gives the value of a pixel that may lie one step outside the image. False if there is no such
// pixel, or if it is background, which is the foreground of the search for holes.
SK_INLINE bool sk_rim_value(const sk_stack *stack, const sk_settings *settings, int64_t image,
                            sk_coordinate z, sk_coordinate y, sk_coordinate x, uint64_t *bits) {
    bool wrapped = false;
    if (!sk_wrap_into(&z, stack->depth, sk_wraps(stack, SK_Z), &wrapped) ||
        !sk_wrap_into(&y, stack->height, sk_wraps(stack, SK_Y), &wrapped) ||
        !sk_wrap_into(&x, stack->width, sk_wraps(stack, SK_X), &wrapped))
        return false;
    const sk_rule *rule = &settings->rule;
    *bits = sk_load_bits(sk_row_address(&stack->input, image, z, y) +
                             (int64_t)x * stack->input.strides[SK_X],
                         settings->input_size);
    if (rule->infinity && *bits == rule->sign) *bits = 0; // -0.0 is the same value as 0.0
    return !sk_is_foreground(rule, *bits, settings->input_size);
}
