// Runs as bit masks, and the forest that joins them: within tiles and strips, and across planes,
// periodic borders and the seams between blocks alike.
//
// Runs are numbered in C order, and a tree's root is its earliest run. Counting the roots therefore
// numbers the components in the order of their first pixels.
#pragma once

#include "core/index.h"

// One bit for each of a word's pixels, with the leftmost in bit 0.
#ifdef SK_KERNEL_CODE
typedef uint32_t sk_mask;
#else
typedef uint64_t sk_mask;
SK_INLINE uint32_t count_bits(sk_mask mask) { return __builtin_popcountll(mask); }
SK_INLINE uint32_t lowest_bit_index(sk_mask mask) { return __builtin_ctzll(mask); }
SK_INLINE void race_point(void) {}
#endif

enum { SK_WORD_PIXELS = 8 * sizeof(sk_mask) };
#define SK_FULL_MASK (~(sk_mask)0)
#define SK_LAST_PIXEL ((sk_mask)1 << (SK_WORD_PIXELS - 1))

SK_INLINE sk_mask sk_first_pixels(int64_t count) {
    return count >= SK_WORD_PIXELS ? SK_FULL_MASK : count > 0 ? ((sk_mask)1 << count) - 1 : 0;
}

SK_INLINE sk_mask sk_through_lowest(sk_mask mask) { return mask ^ (mask - 1); }

// The bits of each pixel's left neighbour, given the word to the left.
SK_INLINE sk_mask sk_west_of(sk_mask word, sk_mask previous) {
    return word << 1 | previous >> (SK_WORD_PIXELS - 1);
}

// For each bit of `from`, the first bit of `stops` at or after it. There must be one before the
// next bit of `from`. The addition's carry runs through the pixels that are not stops.
SK_INLINE sk_mask sk_next_stop(sk_mask from, sk_mask stops) { return (~stops + from) & stops; }

// An entry for each run, which holds its parent. A root is its own parent.
typedef struct {
    sk_id *entries;
    uint32_t segment_shift; // if not 0, the entries are interleaved
} sk_forest;

// On a GPU, numbers are spaced for the worst case, and most segments of 1 << segment_shift numbers
// use only their first few. So 32 segments take turns, 8 entries at a time, and what is in use
// fills whole cache lines.
enum { SK_INTERLEAVED_SEGMENTS = 32 };

SK_INLINE sk_id *sk_entry(sk_forest forest, sk_id run) {
    const uint32_t shift = forest.segment_shift, low = (uint32_t)run;
    if (!shift) return forest.entries + run;
    const uint32_t eighths = (1u << shift) - 8, segments = (SK_INTERLEAVED_SEGMENTS - 1) << shift;
    const uint32_t moved =
        (low & eighths) * SK_INTERLEAVED_SEGMENTS | (low & segments) >> (shift - 3);
    return forest.entries + ((run & ~(sk_id)(eighths | segments)) | moved);
}

// Makes `run` a child of `adopter`, if it is still a root. Returns its parent until now.
SK_INLINE sk_id sk_adopt(sk_forest forest, sk_id run, sk_id adopter) {
#ifdef SK_KERNEL_CODE
    return atomic_swap_if(sk_entry(forest, run), run, adopter);
#else
    *sk_entry(forest, run) = adopter;
    return run;
#endif
}

// Joins two trees. Returns the run that stopped being a root, or SK_NO_ID if they were one.
//
// It climbs from whichever run is later, until the two meet or the later is a root. Such a root may
// be hung on any earlier run, so the rest of the other path, which may be long or contended, is
// never read. Each run that is passed is pointed at its grandparent.
//
// On a GPU, many threads do this at once, and loads may be stale. The races are intended: only an
// atomic swap turns a root into a child, and every other value that is seen or stored is an
// ancestor.
SK_INLINE sk_id sk_unite(sk_forest forest, sk_id a, sk_id b, sk_id *adopter) {
    for (sk_id child_of_a = SK_NO_ID, child_of_b = SK_NO_ID; a != b;) {
        const sk_id later = SK_MAX(a, b), child = a > b ? child_of_a : child_of_b;
        child_of_b = a > b ? child_of_b : child_of_a;
        *adopter = b = SK_MIN(a, b);
        race_point();
        a = *sk_entry(forest, later);
        if (a == later && (a = sk_adopt(forest, later, b)) == later) return later;
        if (child != SK_NO_ID) *sk_entry(forest, child) = a;
        child_of_a = later;
    }
    return SK_NO_ID;
}
