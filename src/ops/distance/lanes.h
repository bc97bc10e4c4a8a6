// Vectors of costs, a column in each lane. An instruction set replaces what it does better.
#pragma once

#include "ops/distance/field.h"

#include <string.h>
#if defined(SK_USE_AVX2) || defined(SK_USE_AVX512)
#include <immintrin.h>
#endif

enum { LANES = SK_VECTOR_BYTES / sizeof(sk_cost) };

typedef sk_cost costs __attribute__((vector_size(SK_VECTOR_BYTES)));
typedef int32_t ints __attribute__((vector_size(LANES * sizeof(int32_t))));
typedef float floats __attribute__((vector_size(LANES * sizeof(float))));

#if defined(SK_USE_AVX512) && defined(SK_WIDE_IDS)
#define NATIVE(name, ...) _mm512_##name##_epi64(__VA_ARGS__)
#define LESS(a, b) _mm512_cmplt_epi64_mask((__m512i)(a), (__m512i)(b))
#elif defined(SK_USE_AVX512)
#define NATIVE(name, ...) _mm512_##name##_epi32(__VA_ARGS__)
#define LESS(a, b) _mm512_cmplt_epi32_mask((__m512i)(a), (__m512i)(b))
#endif

SK_INLINE costs all_of(sk_cost value) { return (costs){0} + value; }

SK_INLINE costs load(const sk_cost *from) {
    costs loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

SK_INLINE void store(sk_cost *to, costs values) { memcpy(to, &values, sizeof values); }

SK_INLINE ints lane_numbers(void) {
    ints numbers = {0};
    for (int i = 0; i < LANES; i++) numbers[i] = i;
    return numbers;
}

// a < b ? then : otherwise
SK_INLINE costs if_less(costs a, costs b, costs then, costs otherwise) {
#ifdef SK_USE_AVX512
    return (costs)NATIVE(mask_blend, LESS(a, b), (__m512i)otherwise, (__m512i)then);
#elif defined(SK_USE_AVX2)
    return (costs)_mm256_blendv_epi8((__m256i)otherwise, (__m256i)then, (__m256i)(a < b));
#else
    return otherwise ^ ((a < b) & (then ^ otherwise));
#endif
}

SK_INLINE costs least(costs a, costs b) {
#ifdef SK_USE_AVX512
    return (costs)NATIVE(min, (__m512i)a, (__m512i)b);
#elif defined(SK_USE_AVX2) && !defined(SK_WIDE_IDS)
    return (costs)_mm256_min_epi32((__m256i)a, (__m256i)b);
#else
    return if_less(a, b, a, b);
#endif
}

// A bit for each lane in which a < b.
SK_INLINE uint32_t lanes_less(costs a, costs b) {
#ifdef SK_USE_AVX512
    return LESS(a, b);
#elif defined(SK_USE_AVX2) && defined(SK_WIDE_IDS)
    return _mm256_movemask_pd((__m256d)(a < b));
#elif defined(SK_USE_AVX2)
    return _mm256_movemask_ps((__m256)(a < b));
#else
    uint32_t bits = 0;
    for (int i = 0; i < LANES; i++) bits |= (uint32_t)(a[i] < b[i]) << i;
    return bits;
#endif
}

SK_INLINE sk_cost least_lane(costs values) {
#ifdef SK_USE_AVX512
    return NATIVE(reduce_min, (__m512i)values);
#else
    sk_cost lanes[LANES], found = values[0];
    store(lanes, values);
#pragma GCC unroll 1 // so that it is vectorised as a loop
    for (int i = 0; i < LANES; i++) found = SK_MIN(found, lanes[i]);
    return found;
#endif
}

// Of lanes below 2^24, which are exact as floats. It is negative for 0.
SK_INLINE ints highest_bits(ints masks) {
    return ((ints) __builtin_convertvector(masks, floats) >> 23) - 127;
}
