// What the word-sized steps of every instruction set share.
#pragma once

#include "runs/cpu/image.h"

#ifndef VECTOR_BYTES
#define VECTOR_BYTES 16
#endif

// As many consecutive words as fit in a vector register.
typedef sk_mask lanes __attribute__((vector_size(VECTOR_BYTES), aligned(8)));
enum { LANES = VECTOR_BYTES / sizeof(sk_mask) };

// x86 gathers take signed indices. With their top bit flipped, run numbers count from here.
#define SIGNED_BASE(parent) ((const int *)((uintptr_t)(parent) + ((uintptr_t)sizeof(sk_id) << 31)))

// The runs that start in one word, and those of the row above.
typedef struct {
    sk_id first_run;
    sk_id before_above; // the last run that starts before the pixels above
    sk_mask starts_above;
    sk_mask stops; // one bit for each run
    sk_mask hooks; // the stops at which a run touches the latest run above
    sk_mask early; // the hooks that are to the run before that instead; never the first pixel
} hook_word;

// Byte i is bit i: a multiplication copies the bits to 8 bytes, and each then keeps its own.
SK_INLINE uint64_t bytes_of(uint8_t bits) {
    const uint64_t each = 0x0101010101010101;
    return ((bits * each & 0x8040201008040201) + 0x7f * each) >> 7 & each;
}

// Loops over the indices of the bits that are set in `busy`.
#define FOR_EACH_BUSY(i, busy)                                                                     \
    for (sk_mask rest = (busy), (i); rest && ((i) = lowest_bit_index(rest), true); rest &= rest - 1)
