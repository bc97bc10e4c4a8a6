// Carrying and rounding. All of it is integer arithmetic, so no rounding mode can change it.
#include "sum/exact.h"

#include <math.h>

#define BASE ((int64_t)1 << 32)

void sk_exact_carry(sk_exact *sum) {
    for (int i = 0; i + 1 < SK_DIGITS; i++) {
        sum->words[i + 1] += sum->words[i] / BASE;
        sum->words[i] %= BASE;
    }
}

// Leaves the magnitude in digits of 0 to BASE - 1, and returns whether the sum was negative.
static bool take_magnitude(sk_exact *sum) {
    sk_exact_carry(sum);
    int top = SK_DIGITS - 1;
    while (top && !sum->words[top]) top--;
    const bool negative = sum->words[top] < 0; // the top digit outweighs all the others
    bool borrow = false;
    for (int i = 0; i <= top; i++) {
        const int64_t digit = (negative ? -sum->words[i] : sum->words[i]) - borrow;
        borrow = digit < 0;
        sum->words[i] = digit + borrow * BASE;
    }
    return negative;
}

static bool bit_at(const sk_exact *sum, int position) {
    return sum->words[position / 32] >> position % 32 & 1;
}

static bool any_below(const sk_exact *sum, int position) {
    int64_t any = sum->words[position / 32] & (((int64_t)1 << position % 32) - 1);
    for (int i = 0; i < position / 32; i++) any |= sum->words[i];
    return any;
}

double sk_exact_round(sk_exact sum) {
    const bool plus = sum.words[SK_PLUS_INFINITY], minus = sum.words[SK_MINUS_INFINITY];
    if (sum.words[SK_NOT_A_NUMBER] || (plus && minus)) return NAN;
    if (plus || minus) return plus ? INFINITY : -INFINITY;

    const bool negative = take_magnitude(&sum);
    int top = SK_DIGITS - 1;
    while (top && !sum.words[top]) top--;
    const int highest = 32 * top + 63 - __builtin_clzll(sum.words[top] | 1);
    const int lowest = SK_MAX(highest - 52, 0);
    uint64_t mantissa = 0;
    for (int position = highest; position >= lowest; position--)
        mantissa = mantissa << 1 | bit_at(&sum, position);
    if (lowest && bit_at(&sum, lowest - 1)) mantissa += mantissa & 1 || any_below(&sum, lowest - 1);

    // The hidden bit, and a carry out of the mantissa, each add one to the exponent.
    const uint64_t bits = ((uint64_t)lowest << 52) + mantissa, infinity = (uint64_t)0x7ff << 52;
    return sk_double_of_bits(SK_MIN(bits, infinity) | (uint64_t)negative << 63);
}
