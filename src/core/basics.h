// Small integer helpers that host code and kernels share.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Always inlined, so that constant arguments specialise the body, and likewise for short loops.
#ifdef __CUDACC__
#define SK_INLINE static __device__ __forceinline__
#define SK_UNROLLED _Pragma("unroll")
#else
#define SK_UNROLLED _Pragma("GCC unroll 27")
#define SK_INLINE static inline __attribute__((always_inline))
#endif

// These evaluate their arguments twice.
#define SK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SK_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SK_CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define SK_ROUND_UP(a, b) (SK_CEIL_DIV(a, b) * (b))

#define SK_COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

// Binary search: sets `index` to the last of 0..count-1 for which `condition`, an expression of
// `index`, holds. It must hold for 0 and, once false, stay false.
#define SK_LAST_WHERE(index, count, condition)                                                     \
    do {                                                                                           \
        size_t holds = 0;                                                                          \
        for (size_t fails = (count); fails - holds > 1;) {                                         \
            (index) = (holds + fails) / 2;                                                         \
            if (condition)                                                                         \
                holds = (index);                                                                   \
            else                                                                                   \
                fails = (index);                                                                   \
        }                                                                                          \
        (index) = holds;                                                                           \
    } while (0)
