// Elements as numbers: loading their bits, ordering them and turning them into doubles.
#pragma once

#include "image/rule.h"

#include <math.h>

// Calls `function(..., size)` with the size of an element as a constant.
#define SK_WITH_CONSTANT_SIZE(size, function, ...)                                                 \
    ((size) == 1   ? function(__VA_ARGS__, 1)                                                      \
     : (size) == 2 ? function(__VA_ARGS__, 2)                                                      \
     : (size) == 4 ? function(__VA_ARGS__, 4)                                                      \
                   : function(__VA_ARGS__, 8))

// These work at any alignment. Byte order is little-endian, as on every supported platform.
SK_INLINE uint64_t sk_load_bits(const char *element, uint32_t size) {
    uint64_t bits = 0;
#ifdef SK_KERNEL_CODE
    if (size == 1) return *(const uint8_t *)element;
    if ((uintptr_t)element & (size - 1)) {
        NO_UNROLL
        for (uint32_t i = 0; i < size; i++) bits |= (uint64_t)(uint8_t)element[i] << 8 * i;
        return bits;
    }
#define SK_LOAD_AS(type) (bits = *(const type *)element)
#else
#define SK_LOAD_AS(type) __builtin_memcpy(&bits, element, sizeof(type))
#endif
    switch (size) {
    case 1: SK_LOAD_AS(uint8_t); break;
    case 2: SK_LOAD_AS(uint16_t); break;
    case 4: SK_LOAD_AS(uint32_t); break;
    default: SK_LOAD_AS(uint64_t);
    }
    return bits;
}

SK_INLINE void sk_store_bits(char *element, uint32_t size, uint64_t bits) {
#ifdef SK_KERNEL_CODE
    if ((uintptr_t)element & (size - 1)) {
        NO_UNROLL
        for (uint32_t i = 0; i < size; i++) element[i] = (char)(bits >> 8 * i);
        return;
    }
#define SK_STORE_AS(type) (*(type *)element = (type)bits)
#else
#define SK_STORE_AS(type) __builtin_memcpy(element, &bits, sizeof(type))
#endif
    switch (size) {
    case 1: SK_STORE_AS(uint8_t); break;
    case 2: SK_STORE_AS(uint16_t); break;
    case 4: SK_STORE_AS(uint32_t); break;
    default: SK_STORE_AS(uint64_t);
    }
}

// An element's place in the order of its type's values, as an unsigned integer.
SK_INLINE uint64_t sk_order(const sk_rule *type, uint64_t bits, uint32_t size) {
    return type->infinity ? sk_key(type, bits, size) : bits ^ type->sign;
}

// The inverse of sk_order.
SK_INLINE uint64_t sk_bits_at(const sk_rule *type, uint64_t order, uint32_t size) {
    return type->infinity && order < type->sign ? (0 - order) & sk_all_bits(size)
                                                : order ^ type->sign;
}

SK_INLINE double sk_to_double(const sk_rule *type, uint64_t bits, uint32_t size) {
    const bool negative = bits & type->sign;
    if (!type->infinity) return negative ? -(double)((0 - bits) & sk_all_bits(size)) : (double)bits;
    union {
        uint64_t bits;
        double real;
    } wide = {bits};
    if (size == 8) return wide.real;
    // A 16-bit float becomes a float32 by a shift, if it has the same exponent field: bfloat16.
    // Otherwise it is a float16, whose exponent bias is 112 lower.
    const bool half = type->infinity == 0x7c00;
    const uint32_t magnitude = (uint32_t)(bits & ~type->sign);
    union {
        uint32_t bits;
        float real;
    } single = {magnitude << (size == 4 ? 0 : half ? 13 : 16)};
    if (half && magnitude >= type->infinity) single.bits |= 0x7f800000;
    const double real = half ? single.real * 0x1p112 : single.real;
    return negative ? -real : real;
}
