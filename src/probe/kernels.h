// What the test kernels compute and take. The host works out the same values to compare with.
#pragma once

#include "core/basics.h"

#include <math.h>

#include "device/module.h"

enum { SK_PROBE_THREADS = SK_BLOCK_THREADS(false) };

// Word `index` of a test pattern. No two words of a buffer are equal, so data that lands in the
// wrong place shows, and the bits look random, so nothing on the way can compress them.
SK_INLINE uint64_t sk_pattern_word(uint64_t seed, uint64_t index) {
    const uint64_t word = (index + (seed << 44) + 1) * 0x9e3779b97f4a7c15u;
    return word ^ word >> 29;
}

// A chain of integer, float and double steps. Fused multiply-adds round alike on every processor.
SK_INLINE uint32_t sk_known_answer(uint32_t thread) {
    uint32_t integer = thread;
    float single = 1;
    double twice = 1;
    for (int round = 0; round < 256; round++) {
        integer = integer * 1664525u + 1013904223u;
        single = fmaf(single, 0.75f, (float)(integer >> 12));
        twice = fma(twice, 0.375, (double)(integer >> 2));
        integer ^= (uint32_t)single + (uint32_t)twice;
    }
    return integer;
}

typedef struct {
    uint32_t *answers; // one for each thread
} sk_answer_job;

typedef struct {
    unsigned long long count, first; // wrong words, and the index of the earliest
} sk_wrong_words;

typedef struct {
    uint64_t *words;
    uint64_t count;
    uint64_t invert; // no bits or all, so that two passes try each cell with 0 and with 1
    sk_wrong_words *wrong;
} sk_pattern_job;
