// Counting and finding the bits of a 32-bit word, for code that the CPU and kernels share.
#pragma once

#include "core/basics.h"

// The last two need a bit that is set.
#ifdef __CUDACC__
SK_INLINE int sk_count_bits(uint32_t word) { return __popc(word); }
SK_INLINE int sk_lowest_bit(uint32_t word) { return __ffs(word) - 1; }
SK_INLINE int sk_highest_bit(uint32_t word) { return 31 - __clz(word); }
#else
SK_INLINE int sk_count_bits(uint32_t word) { return __builtin_popcount(word); }
SK_INLINE int sk_lowest_bit(uint32_t word) { return __builtin_ctz(word); }
SK_INLINE int sk_highest_bit(uint32_t word) { return 31 - __builtin_clz(word); }
#endif
