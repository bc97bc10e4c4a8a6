// Carrying and rounding. All of it is integer arithmetic, so no rounding mode can change it.
#include "sum/exact.h"

#include <math.h>

#define BASE ((int64_t)1 << 32)

// The digits outside first..top are zero.
typedef struct {
    int first, top;
} extent;

static extent extent_of(const sk_exact *sum, extent used) {
    while (used.top > used.first && !sum->words[used.top]) used.top--;
    while (used.first < used.top && !sum->words[used.first]) used.first++;
    return used;
}

static extent carry(sk_exact *sum) {
    extent used = extent_of(sum, (extent){0, SK_DIGITS - 1});
    used.top = SK_MIN(used.top + 1, SK_DIGITS - 1);
    for (int i = used.first; i < used.top; i++) {
        sum->words[i + 1] += sum->words[i] / BASE;
        sum->words[i] %= BASE;
    }
    return extent_of(sum, used);
}

void sk_exact_carry(sk_exact *sum) { carry(sum); }

// Leaves the magnitude in digits of 0 to BASE - 1, and returns whether the sum was negative.
static bool take_magnitude(sk_exact *sum, extent used) {
    const bool negative = sum->words[used.top] < 0; // the top digit outweighs all the others
    bool borrow = false;
    for (int i = used.first; i <= used.top; i++) {
        const int64_t digit = (negative ? -sum->words[i] : sum->words[i]) - borrow;
        borrow = digit < 0;
        sum->words[i] = digit + borrow * BASE;
    }
    return negative;
}

// The 64 bits from `position` up. The digits above the highest bit are zero.
static uint64_t bits_from(const sk_exact *sum, int position) {
    unsigned __int128 bits = 0;
    for (int i = SK_MIN(position / 32 + 2, SK_DIGITS - 1); i >= position / 32; i--)
        bits = bits << 32 | (uint64_t)sum->words[i];
    return (uint64_t)(bits >> position % 32);
}

static bool any_below(const sk_exact *sum, int position) {
    int64_t any = sum->words[position / 32] & (((int64_t)1 << position % 32) - 1);
    for (int i = 0; i < position / 32; i++) any |= sum->words[i];
    return any;
}

double sk_exact_round(sk_exact *sum) {
    const bool plus = sum->words[SK_PLUS_INFINITY], minus = sum->words[SK_MINUS_INFINITY];
    if (sum->words[SK_NOT_A_NUMBER] || (plus && minus)) return NAN;
    if (plus || minus) return plus ? INFINITY : -INFINITY;

    const extent used = carry(sum);
    const bool negative = take_magnitude(sum, used);
    const int top = extent_of(sum, used).top;
    if (!sum->words[top]) return 0;
    const int highest = 32 * top + 63 - __builtin_clzll(sum->words[top]);
    const int lowest = SK_MAX(highest - 52, 0);
    uint64_t mantissa = bits_from(sum, lowest);
    if (lowest && bits_from(sum, lowest - 1) & 1)
        mantissa += mantissa & 1 || any_below(sum, lowest - 1);

    // The hidden bit, and a carry out of the mantissa, each add one to the exponent.
    const uint64_t bits = ((uint64_t)lowest << 52) + mantissa, infinity = (uint64_t)0x7ff << 52;
    return sk_double_of_bits(SK_MIN(bits, infinity) | (uint64_t)negative << 63);
}
