// Numbers as text.
#include "outputs/decimal.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

char *put_unsigned(char *to, uint64_t value) {
    char *end = to + 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10) end++;
    for (char *digit = end; digit > to; value /= 10) *--digit = (char)('0' + value % 10);
    return end;
}

char *put_signed(char *to, int64_t value) {
    if (value < 0) *to++ = '-';
    return put_unsigned(to, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

// Steele and White's method in fixed point: digits follow until the text is nearer to the value
// than half the gap to the next double. `rest` and `margin` count units of 2^-bits.
static char *put_fraction(char *to, uint64_t rest, int bits) {
    const uint64_t one = (uint64_t)1 << bits;
    for (uint64_t margin = 10;; margin *= 10) {
        const int digit = (int)(rest * 10 >> bits);
        rest = rest * 10 & (one - 1);
        const bool down_will_do = rest < margin, up_will_do = one - rest < margin;
        *to++ = (char)('0' + digit + (up_will_do && (!down_will_do || 2 * rest > one)));
        if (down_will_do || up_will_do) return to;
    }
}

char *put_real(char *to, double value) {
    const double size = fabs(value);
    if (!(size < 0x1p53 && (size >= 0x1p-7 || size == 0)))
        return to + snprintf(to, LONGEST_NUMBER, "%.17g", value);
    if (value < 0) *to++ = '-';
    const int64_t whole = (int64_t)size;
    to = put_unsigned(to, whole);
    if ((double)whole == size) return to;
    *to++ = '.';
    const int bits = 53 - ilogb(size); // at most 60, so ten times a fraction fits 64 bits
    return put_fraction(to, (int64_t)((size - (double)whole) * (double)((int64_t)1 << bits)), bits);
}
