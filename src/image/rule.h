// Which elements are foreground, in a form that is the same for every element type.
//
// Each element has an unsigned key of its own width. Equal values have equal keys, and every
// background (one value, or all values up to a threshold) is one range of keys.
#pragma once

#include "core/basics.h"

typedef struct {
    uint64_t low, span; // the range of keys low..low + span, which may wrap around
    uint64_t sign;      // the type's sign bit, or 0
    uint64_t infinity;  // the bits of +inf; 0 for integers
    bool inside;        // whether the foreground is inside the range, rather than outside
    bool takes_nan;     // whether NaN is foreground, which only the search for holes wants
    bool is_bool;       // every byte but 0 is the same value
} sk_rule;

// Bools become 0 or 1.
SK_INLINE uint64_t sk_canonical(const sk_rule *rule, uint64_t bits) {
    return rule->is_bool ? bits != 0 : bits;
}

// An integer is its own key. A float's key rises with its value, and is the same for 0.0 and -0.0.
// The arguments are unsigned integers of the element's width.
#define SK_FLOAT_KEY(bits, sign) ((bits) & (sign) ? 0 - (bits) : (bits) | (sign))

SK_INLINE uint64_t sk_all_bits(uint32_t size) { return ~(uint64_t)0 >> (64 - 8 * size) % 64; }

SK_INLINE uint64_t sk_key(const sk_rule *rule, uint64_t bits, uint32_t size) {
    return rule->infinity ? SK_FLOAT_KEY(bits, rule->sign) & sk_all_bits(size) : bits;
}

SK_INLINE bool sk_is_nan(const sk_rule *rule, uint64_t bits) {
    return rule->infinity && (bits & ~rule->sign) > rule->infinity;
}

SK_INLINE bool sk_is_foreground(const sk_rule *rule, uint64_t bits, uint32_t size) {
    if (sk_is_nan(rule, bits)) return rule->takes_nan;
    const uint64_t offset = (sk_key(rule, bits, size) - rule->low) & sk_all_bits(size);
    return (offset <= rule->span) == rule->inside;
}
