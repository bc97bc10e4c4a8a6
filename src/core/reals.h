// The bits of floating-point numbers, for host code and kernels.
#pragma once

#include "core/basics.h"

#include <string.h>

SK_INLINE uint64_t sk_bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SK_INLINE double sk_double_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SK_INLINE uint32_t sk_bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SK_INLINE float sk_float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
