// The size of a block, and the loops that spread work over the lanes of a warp or the whole grid.
#pragma once

#include "device/primitives.cuh"

#include "device/module.h"

enum {
    WIDE_IDS = sizeof(sk_id) == 8,
    THREADS = SK_BLOCK_THREADS(WIDE_IDS),
    WARPS = THREADS / WARP_LANES
};

// A loop with a turn for every lane of the warp that needs one. Left to itself, a warp that has
// split up in an inner loop stays split, and then runs the outer loop several times over.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a statement
#define FOR_IN_STEP(start, condition, step)                                                        \
    for (start; warp_ballot(condition); step)                                                      \
        if (condition)
// NOLINTEND(bugprone-macro-parentheses)

// Blocks start in about the order of their indices. A kernel that counts them down leaves the
// second-level cache with what the next one needs first.
SK_INLINE uint32_t last_blocks_first(void) { return block_count() - 1 - block_index(); }

SK_INLINE uint64_t grid_thread(void) { return (uint64_t)block_index() * THREADS + thread_index(); }
SK_INLINE uint64_t grid_threads(void) { return (uint64_t)block_count() * THREADS; }

// Returns the remainder, and leaves the quotient. Long division is slow, and seldom needed.
SK_INLINE uint32_t take_digit(uint64_t *number, uint32_t base) {
    const uint64_t whole = *number;
    *number = whole >> 32 ? whole / base : (uint32_t)whole / base;
    return (uint32_t)whole - (uint32_t)*number * base;
}

// Loops over 0..count-1 with all threads of the grid.
#define FOR_GRID(index, count)                                                                     \
    for (uint64_t index = grid_thread(); (index) < (count); (index) += grid_threads())

// Loops over the numbers whose bits are set in `mask`, word `word` of a long mask.
#define FOR_BITS(id, word, mask)                                                                   \
    for (sk_id rest = (mask), id;                                                                  \
         rest && ((id) = (sk_id)(word)*32 + lowest_bit_index((uint32_t)rest), true);               \
         rest &= rest - 1)

// The bits that are set in 32 words, one in each lane, as they are dealt out to the lanes.
typedef struct {
    uint32_t mask, through, total; // `through` counts the bits of this lane and the earlier ones
    uint32_t next;                 // which of all the bits this lane gets
} deck;

SK_INLINE deck make_deck(uint32_t mask) {
    const uint32_t through = warp_running_sum(count_bits(mask), WARP_LANES);
    const deck bits = {mask, through, warp_read(through, WARP_LANES - 1, WARP_LANES), lane_index()};
    return bits;
}

// Where this lane's next bit lies, found by two binary searches: for its word, and within that.
SK_INLINE uint32_t deal(const deck *bits) {
    uint32_t lane = 0, bit = 0;
    UNROLL
    for (uint32_t step = WARP_LANES / 2; step; step /= 2)
        if (warp_read(bits->through, lane + step - 1, WARP_LANES) <= bits->next) lane += step;
    const uint32_t mask = warp_read(bits->mask, lane, WARP_LANES),
                   from_here = warp_read(bits->through, lane, WARP_LANES) - bits->next;
    UNROLL
    for (uint32_t step = 16; step; step /= 2)
        if (count_bits(mask >> (bit + step)) >= from_here) bit += step;
    return 32 * lane + bit;
}

// Loops with a whole warp over the numbers that are marked in its lanes' masks, which are those of
// consecutive words from `first_word` on.
#define FOR_DEALT(id, first_word, mask)                                                            \
    for (deck dealt = make_deck(mask); dealt.next - lane_index() < dealt.total;                    \
         dealt.next += WARP_LANES)                                                                 \
        for (sk_id id = (sk_id)(first_word)*32 + deal(&dealt), once = dealt.next < dealt.total;    \
             once; once = false)

// Loops with all threads of the grid over the numbers that are marked in `words` words. `mask` is
// an expression of `word`. Marks gather in a few words, so the lanes of a warp share theirs.
#define FOR_MARKED(id, word, words, mask)                                                          \
    for (uint64_t word = grid_thread(); (word)-lane_index() < (words); (word) += grid_threads())   \
    FOR_DEALT(id, (word)-lane_index(), (word) < (words) ? (mask) : 0)
