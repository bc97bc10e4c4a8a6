// Counts the bits of a mask in groups and chunks, so that the rank of any bit takes three loads.
#pragma once

#include "device/grid.cuh"
#include "device/scan.h"

enum { CHUNK_BITS = THREADS * SK_RANK_GROUP };

SK_INLINE uint32_t chunk_count(const sk_ranks *ranks) {
    return (uint32_t)(ranks->length / CHUNK_BITS) + 1;
}
SK_INLINE uint64_t group_count(const sk_ranks *ranks) { return ranks->length / SK_RANK_GROUP + 1; }

// The sum of `value` over the block's earlier threads.
SK_INLINE uint32_t block_sum_before(uint32_t value, uint32_t *total) {
    uint32_t *sums = (uint32_t *)shared_memory();
    const uint32_t warp = thread_index() / WARP_LANES,
                   through = warp_running_sum(value, WARP_LANES);
    block_barrier();
    if (lane_index() == WARP_LANES - 1) sums[warp] = through;
    block_barrier();
    const uint32_t sum = lane_index() < WARPS ? sums[lane_index()] : 0;
    *total = warp_sum(sum);
    return warp_sum(lane_index() < warp ? sum : 0) + through - value;
}

// One thread does this before any ranking. The group that holds bit `length` is included and
// padded, so that the total is its rank.
SK_INLINE void prepare_ranks(const sk_ranks *ranks) {
    *ranks->ticket = 0;
    NO_UNROLL
    for (uint64_t word = ranks->length / 32; word < 4 * group_count(ranks); word++)
        ranks->bits[word] = 0;
}

SK_INLINE uint32_t count_group(const sk_ranks *ranks, uint64_t group) {
    const uint4 bits = ((const uint4 *)ranks->bits)[group];
    return count_bits(bits.x) + count_bits(bits.y) + count_bits(bits.z) + count_bits(bits.w);
}

// Fills `before` for one chunk, and leaves the chunk's own count in `chunks`.
SK_INLINE void count_chunk(const sk_ranks *ranks, uint32_t chunk) {
    const uint64_t group = (uint64_t)chunk * THREADS + thread_index();
    const bool exists = group < group_count(ranks);
    uint32_t total;
    const uint32_t before = block_sum_before(exists ? count_group(ranks, group) : 0, &total);
    if (exists) ranks->before[group] = before;
    if (thread_index() == 0) ((sk_id *)ranks->chunks)[chunk] = total;
}

// One block sums the counts of all chunks, or else of all groups, into the counts before each.
SK_INLINE void sum_counts(const sk_ranks *ranks, bool of_groups, sk_id *before) {
    enum { EACH = 5 }; // not 4, because the counts of round sizes are one more than a power of two
    const sk_id *chunks = (const sk_id *)ranks->chunks;
    const uint32_t count = of_groups ? (uint32_t)group_count(ranks) : chunk_count(ranks);
    sk_id carried = 0;
    for (uint32_t base = 0; base < count; base += EACH * THREADS) {
        const uint32_t first = base + EACH * thread_index();
        uint32_t own[EACH], sum = 0, total;
        UNROLL
        for (uint32_t i = 0; i < EACH; i++) {
            own[i] = first + i >= count ? 0
                     : of_groups        ? count_group(ranks, first + i)
                                        : (uint32_t)load_fresh(chunks + first + i);
        }
        UNROLL
        for (uint32_t i = 0; i < EACH; i++) sum += own[i];
        sk_id running = carried + block_sum_before(sum, &total);
        UNROLL
        for (uint32_t i = 0; i < EACH; running += own[i++])
            if (first + i < count) before[first + i] = running;
        carried += total;
    }
    if (!of_groups && !thread_index()) before[count] = carried;
}

// A block a chunk. The last one to finish sums the chunks.
SK_INLINE void rank_bits(const sk_ranks *ranks) {
    count_chunk(ranks, block_index());
    bool is_last = false;
    if (thread_index() == 0) {
        memory_fence();
        is_last = atomic_add(ranks->ticket, 1u) == block_count() - 1;
        if (is_last) {
            *ranks->ticket = 0;
            memory_fence();
        }
    }
    if (block_barrier_any(is_last)) sum_counts(ranks, false, (sk_id *)ranks->chunks);
}

SK_INLINE bool is_marked(const uint32_t *bits, sk_id id) { return bits[id / 32] >> id % 32 & 1; }

// How many bits are set before `id`.
SK_INLINE sk_id rank_of(const sk_ranks *ranks, sk_id id) {
    const uint4 bits = ((const uint4 *)ranks->bits)[id / SK_RANK_GROUP];
    const uint32_t word = (uint32_t)id / 32 % 4, below = (1u << id % 32) - 1;
    const uint32_t own = word < 2 ? (word ? bits.y : bits.x) : (word == 2 ? bits.z : bits.w);
    const uint32_t within = (word > 0 ? count_bits(bits.x) : 0) +
                            (word > 1 ? count_bits(bits.y) : 0) +
                            (word > 2 ? count_bits(bits.z) : 0) + count_bits(own & below);
    return ((const sk_id *)ranks->chunks)[id / CHUNK_BITS] + ranks->before[id / SK_RANK_GROUP] +
           within;
}

SK_INLINE uint64_t total_bits(const sk_ranks *ranks) {
    return rank_of(ranks, (sk_id)ranks->length);
}

SK_INLINE void mark(uint32_t *bits, sk_id id) { atomic_or(bits + id / 32, 1u << id % 32); }
SK_INLINE void unmark(uint32_t *bits, sk_id id) { atomic_and(bits + id / 32, ~(1u << id % 32)); }
