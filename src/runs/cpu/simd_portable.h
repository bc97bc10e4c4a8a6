// The word-sized steps in plain C. An instruction set's header comes first, and replaces the steps
// that it does better.
#pragma once

#include "runs/cpu/simd.h"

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

// Which of 64 elements have keys in low..low + span.
SK_INLINE sk_mask in_range_bits(const char *elements, uint64_t low, uint64_t span, bool floats,
                                uint32_t size) {
    uint8_t inside[64];
#define COMPARE_KEYS(type)                                                                         \
    for (int i = 0; i < 64; i++) {                                                                 \
        const type bits = ((const type *)elements)[i], sign = (type)1 << (8 * sizeof(type) - 1);   \
        const type key = floats ? SK_FLOAT_KEY(bits, sign) : bits;                                 \
        inside[i] = -((type)(key - (type)low) <= (type)span);                                      \
    }
    WITH_ELEMENT_TYPE(size, COMPARE_KEYS)
    return true_bytes(inside);
}
#endif

#ifndef HAS_SHIFT_LANES
// Each lane of `low` moves down by 0 to 63 bits, and the same lane of `high` moves in above it.
SK_INLINE lanes shift_lanes(lanes low, lanes high, int64_t bits) {
    return low >> bits | high << 1 << (63 - bits);
}
#endif

#ifndef HAS_LANE_MASKS
// One bit for each lane.
SK_INLINE sk_mask nonzero_lanes(lanes words) {
    return (sk_mask)(words[0] != 0) | (sk_mask)(words[1] != 0) << 1;
}

// Clears the lanes whose bits are not set in `kept`.
SK_INLINE lanes keep_lanes(lanes words, sk_mask kept) {
    return words & (lanes){0 - (kept & 1), 0 - (kept >> 1 & 1)};
}
#endif

#ifndef HAS_LIST_PIXELS
// Lists the pixels of word `index` of a chunk, and returns how many there are. Several are done at
// a time, to save mispredicted branches, so entries past the last get junk.
SK_INLINE uint32_t list_pixels(uint16_t *list, sk_mask pixels, uint64_t index) {
    const uint32_t count = count_bits(pixels);
    do {
        for (int i = 0; i < 4; i++, pixels &= pixels - 1)
            *list++ = (uint16_t)(index * SK_WORD_PIXELS + lowest_bit_index(pixels | SK_LAST_PIXEL));
    } while (pixels);
    return count;
}
#endif

// Gives each run of a word a parent: that of the run above to which it is hooked, or else itself.
// Several runs are done at a time, so entries past the last run get junk.
SK_INLINE void hook_runs(sk_id *parent, const hook_word *word) {
    sk_id run = word->first_run;
    sk_mask stops = word->stops;
    do {
        for (int i = 0; i < 4; i++, run++, stops &= stops - 1) {
            const sk_mask through = sk_through_lowest(stops);
            const sk_id adopter =
                parent[word->before_above +
                       count_bits(word->starts_above & through & ~(word->early & stops))];
            const sk_id hooked = 0 - (sk_id)((word->hooks & stops & through) != 0);
            parent[run] = run ^ ((run ^ adopter) & hooked); // as a condition it becomes a branch
        }
    } while (stops);
}

#ifndef HAS_HOOK_MANY
// The same, for words in which no run is above another.
SK_INLINE void hook_many(sk_id *parent, const hook_word *word) {
    enum { BATCH = 8 };
    if (word->hooks != word->stops || word->hooks != word->starts_above || word->early) {
        hook_runs(parent, word);
        return;
    }
    // Upright stripes: the runs are hooked to those above, one for one.
    for (uint32_t i = 0; i < count_bits(word->hooks); i += BATCH)
        memmove(parent + word->first_run + i, parent + word->before_above + 1 + i,
                BATCH * sizeof *parent);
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
SK_INLINE void paint_pixels(sk_id *pixels, const sk_id *labels, sk_mask foreground, sk_mask starts,
                            uint32_t first, uint32_t count) {
    for (uint32_t x = first; x < first + count; x++) {
        labels += starts >> x & 1;
        pixels[x] = *labels & -(sk_id)(foreground >> x & 1);
    }
}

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
    if (wanted != SK_FULL_MASK) {
        paint_pixels(pixels, labels, foreground, starts, lowest_bit_index(wanted),
                     count_bits(wanted));
        return;
    }
    for (int x = 0; x < 64; x += 8, foreground >>= 8, starts >>= 8) {
        if ((uint8_t)starts) {
            paint_pixels(pixels + x, labels, foreground, starts, 0, 8);
            labels += count_bits((uint8_t)starts);
            continue;
        }
        typedef sk_id group __attribute__((vector_size(4 * sizeof(sk_id)), aligned(sizeof(sk_id))));
        const group low = {1, 2, 4, 8}, high = low << 4;
        *(group *)(pixels + x) = (group)((low & (sk_id)foreground) == low) & *labels;
        *(group *)(pixels + x + 4) = (group)((high & (sk_id)foreground) == high) & *labels;
    }
}

SK_INLINE void finish_streaming(void) {}
#endif
