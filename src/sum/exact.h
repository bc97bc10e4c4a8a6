// A fixed-point number wide enough for any sum of doubles. Adding to it is integer arithmetic, so
// the order of the terms cannot matter.
#pragma once

#include "core/reals.h"

// Digit n counts units of 2^(32 n - 1074). Doubles reach bit 2098, and 2^56 of them bit 2154. The
// words after the digits are not zero once such a value has been met.
enum {
    SK_DIGITS = 68,
    SK_PLUS_INFINITY = SK_DIGITS,
    SK_MINUS_INFINITY,
    SK_NOT_A_NUMBER,
    SK_EXACT_WORDS
};

// Digits are signed and have room to spare, so carries can wait for 2^31 additions.
typedef struct {
    int64_t words[SK_EXACT_WORDS];
} sk_exact;

// What a double adds to three words in a row.
typedef struct {
    uint32_t word, digits[3];
    bool negative;
} sk_term;

SK_INLINE sk_term sk_term_of(double value) {
    const uint64_t bits = sk_bits_of_double(value), hidden = (uint64_t)1 << 52;
    const uint32_t exponent = bits >> 52 & 0x7ff;
    const uint64_t fraction = bits & (hidden - 1),
                   mantissa = exponent ? fraction | hidden : fraction;
    const uint32_t position = exponent ? exponent - 1 : 0, shift = position % 32;
    const uint64_t upper = mantissa >> (32 - shift);
    const bool negative = bits >> 63;
    const sk_term finite = {
        position / 32,
        {(uint32_t)(mantissa << shift), (uint32_t)upper, (uint32_t)(upper >> 32)},
        negative};
    const sk_term special = {
        SK_PLUS_INFINITY, {!fraction && !negative, !fraction && negative, fraction != 0}, false};
    return exponent == 0x7ff ? special : finite;
}

SK_INLINE void sk_exact_add(sk_exact *sum, double value) {
    const sk_term term = sk_term_of(value);
    const int64_t sign = term.negative ? -1 : 1;
    for (int i = 0; i < 3; i++) sum->words[term.word + i] += sign * term.digits[i];
}

#ifndef SK_KERNEL_CODE
// Brings every digit within 32 bits and a sign, which leaves digits of zero as they are.
void sk_exact_carry(sk_exact *sum);

// The nearest double, or the even one of two. It uses `sum` up.
double sk_exact_round(sk_exact *sum);
#endif
