// The word-sized steps in plain C. An instruction set's header comes first, and replaces the steps
// that it does better.
#pragma once

#include "label/runs.h"

#include <string.h>

// Elements of any alignment.
typedef uint8_t __attribute__((may_alias)) any_uint8;
typedef uint16_t __attribute__((aligned(1), may_alias)) any_uint16;
typedef uint32_t __attribute__((aligned(1), may_alias)) any_uint32;
typedef uint64_t __attribute__((aligned(1), may_alias)) any_uint64;

// Runs STEP(type) with the element type of `size` bytes.
#define WITH_ELEMENT_TYPE(size, STEP)                                                              \
    switch (size) {                                                                                \
    case 1: STEP(any_uint8); break;                                                                \
    case 2: STEP(any_uint16); break;                                                               \
    case 4: STEP(any_uint32); break;                                                               \
    default: STEP(any_uint64);                                                                     \
    }

#ifndef HAS_COMPARISONS
#ifndef HAS_TRUE_BYTES
// One bit for each byte, which is 0 or 255. The multiplication adds 8 bytes up in the top one.
SK_INLINE sk_mask true_bytes(const uint8_t bytes[64]) {
    sk_mask bits = 0;
    for (int i = 0; i < 8; i++)
        bits |= (((const any_uint64 *)bytes)[i] & 0x8040201008040201) * 0x0101010101010101 >>
                56 << 8 * i;
    return bits;
}
#endif

// Compares 64 pairs of elements. The compiler vectorises these loops.
SK_INLINE sk_mask equal_bits(const char *a, const char *b, uint32_t size) {
    uint8_t equal[64];
#define COMPARE_PAIRS(type)                                                                        \
    for (int i = 0; i < 64; i++) equal[i] = -(((const type *)a)[i] == ((const type *)b)[i])
    WITH_ELEMENT_TYPE(size, COMPARE_PAIRS)
    return true_bytes(equal);
}

// Which of 64 keys lie in low..low + span.
SK_INLINE sk_mask in_range_bits(const char *keys, uint64_t low, uint64_t span, uint32_t size) {
    uint8_t inside[64];
#define COMPARE_KEYS(type)                                                                         \
    for (int i = 0; i < 64; i++)                                                                   \
    inside[i] = -((type)(((const type *)keys)[i] - (type)low) <= (type)span)
    WITH_ELEMENT_TYPE(size, COMPARE_KEYS)
    return true_bytes(inside);
}
#endif

// Gives each run that starts in `here` a parent. `stops` has one bit for each such run. Where that
// bit is also in `hooks`, the run touches `there`, and shares the parent of the run that it
// touches; otherwise it is a root. `batch` runs are done at a time, to save mispredicted branches,
// so entries past the last run get junk.
SK_INLINE void hook_runs(sk_id *parent, const sk_word *here, const sk_word *there, sk_mask stops,
                         sk_mask hooks, int batch) {
    sk_id run = here->before + 1;
    do {
        for (int i = 0; i < batch; i++, run++, stops &= stops - 1) {
            const sk_id adopter = parent[sk_run_at(there, stops)];
            parent[run] = hooks & stops & -stops ? adopter : run;
        }
    } while (stops);
}

#ifndef HAS_HOOK_MANY
// The same, for words that are likely to hold many runs.
SK_INLINE void hook_many(sk_id *parent, const sk_word *here, const sk_word *there, sk_mask stops,
                         sk_mask hooks) {
    hook_runs(parent, here, there, stops, hooks, 4);
}
#endif

#ifndef HAS_NUMBER_BLOCK
enum { BLOCK_RUNS = 64 };

// May do the work of number_runs for BLOCK_RUNS runs at once, and says whether it did.
SK_INLINE bool number_block(const sk_id *parent, sk_id first, sk_id run, const sk_id *next) {
    (void)parent, (void)first, (void)run, (void)next;
    return false;
}
#endif

#ifndef HAS_PAINT_WORD
// Writes the `wanted` ones of 64 labels. labels[0] belongs to the run before the first start. If
// `streaming`, all are wanted, `to` is aligned to 64 bytes, and finish_streaming must follow.
SK_INLINE void paint_word(void *to, const sk_id *labels, sk_mask foreground, sk_mask starts,
                          sk_mask wanted, bool streaming) {
    (void)streaming;
    sk_id *pixels = to;
    if (wanted == SK_FULL_MASK && !starts && (!foreground || foreground == SK_FULL_MASK)) {
        const sk_id plain = foreground ? *labels : 0;
        for (int x = 0; x < 64; x++) pixels[x] = plain;
        return;
    }
    for (int x = lowest_bit_index(wanted); x < 64 && wanted >> x & 1; x++) {
        labels += starts >> x & 1;
        pixels[x] = *labels & -(sk_id)(foreground >> x & 1);
    }
}

SK_INLINE void finish_streaming(void) {}
#endif
