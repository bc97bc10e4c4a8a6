// Vectors of signed integers, for files that are compiled for each instruction set. The build sets
// SK_VECTOR_BYTES, and the bits of a lane in SK_LANE_BITS: 16, 32 or 64.
#pragma once

#include "core/index.h"

#include <string.h>
#ifdef SK_USE_AVX2
#include <immintrin.h>
#endif

#if SK_LANE_BITS == 16
typedef int16_t lane;
typedef uint16_t unsigned_lane;
#elif SK_LANE_BITS == 32
typedef int32_t lane;
typedef uint32_t unsigned_lane;
#else
typedef int64_t lane;
typedef uint64_t unsigned_lane;
#endif

enum { LANES = SK_VECTOR_BYTES / sizeof(lane) };

// A vector of any type with as many lanes.
#define LANES_OF(type) type __attribute__((vector_size(LANES * sizeof(type))))
typedef LANES_OF(lane) lanes;

SK_INLINE lanes all_of(lane value) { return (lanes){0} + value; }

SK_INLINE lanes load(const void *from) {
    lanes loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

SK_INLINE void store(void *to, lanes values) { memcpy(to, &values, sizeof values); }

SK_INLINE lanes lane_numbers(void) {
    lanes numbers = {0};
    for (int i = 0; i < LANES; i++) numbers[i] = (lane)i;
    return numbers;
}

// A condition has all bits of a lane set, or none.
SK_INLINE lanes where(lanes condition, lanes then, lanes otherwise) {
#ifdef SK_USE_AVX2
    return (lanes)_mm256_blendv_epi8((__m256i)otherwise, (__m256i)then, (__m256i)condition);
#else
    return otherwise ^ (condition & (then ^ otherwise));
#endif
}

#if defined(SK_USE_AVX2) && SK_LANE_BITS == 16
SK_INLINE lanes least(lanes a, lanes b) { return (lanes)_mm256_min_epi16((__m256i)a, (__m256i)b); }
SK_INLINE lanes most(lanes a, lanes b) { return (lanes)_mm256_max_epi16((__m256i)a, (__m256i)b); }
#elif defined(SK_USE_AVX2) && SK_LANE_BITS == 32
SK_INLINE lanes least(lanes a, lanes b) { return (lanes)_mm256_min_epi32((__m256i)a, (__m256i)b); }
SK_INLINE lanes most(lanes a, lanes b) { return (lanes)_mm256_max_epi32((__m256i)a, (__m256i)b); }
#else
SK_INLINE lanes least(lanes a, lanes b) { return where(a < b, a, b); }
SK_INLINE lanes most(lanes a, lanes b) { return where(a < b, b, a); }
#endif

SK_INLINE bool any_of(lanes values) {
#ifdef SK_USE_AVX2
    return !_mm256_testz_si256((__m256i)values, (__m256i)values);
#else
    uint64_t halves[2];
    memcpy(halves, &values, sizeof halves);
    return halves[0] | halves[1];
#endif
}

// From a condition to a bit for each lane, and back.
SK_INLINE uint32_t bits_of(lanes condition) {
#if defined(SK_USE_AVX2) && SK_LANE_BITS == 64
    return _mm256_movemask_pd((__m256d)condition);
#elif defined(SK_USE_AVX2) && SK_LANE_BITS == 32
    return _mm256_movemask_ps((__m256)condition);
#else
    uint32_t bits = 0;
    for (int i = 0; i < LANES; i++) bits |= (uint32_t)(condition[i] & 1) << i;
    return bits;
#endif
}

// A bit for each of 32 bytes.
SK_INLINE uint32_t nonzero_bytes(const void *bytes) {
#ifdef SK_USE_AVX2
    return ~_mm256_movemask_epi8(_mm256_cmpeq_epi8((__m256i)load(bytes), _mm256_setzero_si256()));
#else
    uint32_t bits = 0;
    for (int i = 0; i < 32; i++) bits |= (uint32_t)(((const uint8_t *)bytes)[i] != 0) << i;
    return bits;
#endif
}

SK_INLINE lanes condition_of(uint32_t bits) {
    lanes own = {0};
    for (int i = 0; i < LANES; i++) own[i] = (lane)(1u << i);
    return (all_of((lane)bits) & own) == own;
}

SK_INLINE lane least_lane(lanes values) {
    lane each[LANES], found = values[0];
    store(each, values);
#pragma GCC unroll 1 // so that it is vectorised as a loop
    for (int i = 0; i < LANES; i++) found = SK_MIN(found, each[i]);
    return found;
}
