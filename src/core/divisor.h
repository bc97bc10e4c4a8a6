// Dividing many indices by one number.
#pragma once

#include "core/index.h"

// For numbers below 2^32, dividing is multiplying by (2^32 + magic) / 2^(32 + shift).
typedef struct {
    uint64_t value;
    uint32_t magic, shift;
} sk_divisor;

#ifndef SK_KERNEL_CODE
static inline sk_divisor sk_divisor_of(uint64_t value) {
    sk_divisor divisor = {value};
    if (value < 2 || value > UINT32_MAX) return divisor;
    divisor.shift = 64 - __builtin_clzll(value - 1);
    divisor.magic = (uint32_t)(((((uint64_t)1 << divisor.shift) - value) << 32) / value + 1);
    return divisor;
}
#endif

SK_INLINE sk_id sk_divide(sk_id number, const sk_divisor *divisor) {
    if (sizeof number > sizeof(uint32_t)) return number / divisor->value;
    const uint32_t high = (uint32_t)((uint64_t)number * divisor->magic >> 32);
    return (sk_id)(((uint64_t)high + number) >> divisor->shift);
}
