// The simulator's forms of what src/device/primitives.cuh gives kernels.
#pragma once

#include "fibers.h"

typedef struct {
    _Alignas(16) uint32_t x;
    uint32_t y, z, w;
} uint4;

typedef struct {
    _Alignas(8) uint32_t x;
    uint32_t y;
} uint2;

#define SK_KERNEL(name, argument_type, threads, blocks, call)                                      \
    __attribute__((visibility("default"))) sim_kernel name;                                        \
    void name(const void *argument) {                                                              \
        const argument_type *job = argument;                                                       \
        call;                                                                                      \
    }

#define SK_OUT_OF_LINE __attribute__((unused)) static
#define UNROLL
#define UNROLL_BY(count)
#define NO_UNROLL

// Specialising kernels by inlining would only make the simulator slow to build.
#undef SK_INLINE
#define SK_INLINE static inline

SK_INLINE uint32_t thread_index(void) { return sim_here.thread; }
SK_INLINE uint32_t block_index(void) { return sim_here.block; }
SK_INLINE uint32_t block_count(void) { return sim_here.blocks; }
SK_INLINE void *shared_memory(void) { return sim_here.shared; }

SK_INLINE void warp_barrier(void) { sim_warp_exchange(0); }
SK_INLINE void block_barrier(void) { sim_block_barrier(false); }
SK_INLINE bool block_barrier_any(bool condition) { return sim_block_barrier(condition); }
SK_INLINE void grid_barrier(void) { sim_grid_barrier(); }
SK_INLINE void memory_fence(void) {}
SK_INLINE void let_next_kernel_start(void) {}
SK_INLINE void wait_for_previous_kernel(void) {}
SK_INLINE void race_point(void) { sim_yield(); }

SK_INLINE uint32_t warp_ballot(bool condition) {
    const uint32_t *votes = sim_warp_exchange(condition);
    uint32_t ballot = 0;
    for (int lane = 0; lane < WARP_LANES; lane++) ballot |= votes[lane] << lane;
    return ballot;
}

SK_INLINE uint32_t warp_read(uint32_t value, uint32_t lane, uint32_t group) {
    const uint32_t own = thread_index() % WARP_LANES;
    return sim_warp_exchange(value)[own - own % group + lane % group];
}

SK_INLINE uint32_t warp_read_earlier(uint32_t value, uint32_t distance, uint32_t group) {
    const uint32_t own = thread_index() % WARP_LANES;
    return sim_warp_exchange(value)[own % group >= distance ? own - distance : own];
}

SK_INLINE uint32_t warp_sum(uint32_t value) {
    const uint32_t *values = sim_warp_exchange(value);
    uint32_t sum = 0;
    for (int lane = 0; lane < WARP_LANES; lane++) sum += values[lane];
    return sum;
}

SK_INLINE uint32_t warp_max(uint32_t value) {
    const uint32_t *values = sim_warp_exchange(value);
    for (int lane = 0; lane < WARP_LANES; lane++) value = SK_MAX(value, values[lane]);
    return value;
}

// Lets other threads run, then replaces *address by `update`, an expression of `old`.
#define SIM_ATOMIC(address, update)                                                                \
    ({                                                                                             \
        race_point();                                                                              \
        __auto_type target = (address);                                                            \
        const __auto_type old = *target;                                                           \
        *target = (update);                                                                        \
        old;                                                                                       \
    })
#define atomic_add(address, value) SIM_ATOMIC(address, old + (value))
#define atomic_add_real atomic_add
#define atomic_min(address, value) SIM_ATOMIC(address, SK_MIN(old, value))
#define atomic_max(address, value) SIM_ATOMIC(address, SK_MAX(old, value))
#define atomic_and(address, value) SIM_ATOMIC(address, (value)&old)
#define atomic_or(address, value) SIM_ATOMIC(address, old | (value))
#define atomic_swap_if(address, expected, value)                                                   \
    SIM_ATOMIC(address, old == (expected) ? (value) : old)

#define load_fresh(address) (race_point(), *(address))
#define load_constant(address) (*(address))
#define store_fresh(address, value) (*(address) = (value))

SK_INLINE uint4 load_once(const uint4 *address) { return *address; }
SK_INLINE void prefetch(const void *address) { (void)address; }
SK_INLINE void store_once(uint4 *address, uint4 value) { *address = value; }

SK_INLINE uint32_t count_bits(uint32_t word) { return __builtin_popcount(word); }
SK_INLINE uint32_t lowest_bit_index(uint32_t word) { return __builtin_ctz(word); }
SK_INLINE uint32_t highest_bit_index(uint32_t word) { return 31 - __builtin_clz(word); }

SK_INLINE uint32_t funnel_right(uint32_t low, uint32_t high, uint32_t shift) {
    return (uint32_t)(((uint64_t)high << 32 | low) >> shift % 32);
}

SK_INLINE uint32_t funnel_left(uint32_t low, uint32_t high, uint32_t shift) {
    return (uint32_t)(((uint64_t)high << 32 | low) << shift % 32 >> 32);
}

SK_INLINE float root_of_whole(float number) { return __builtin_sqrtf(number); }
SK_INLINE uint32_t leading_zeros(uint32_t word) { return word ? __builtin_clz(word) : 32; }

SK_INLINE uint32_t reverse_bits(uint32_t word) {
    uint32_t reversed = 0;
    for (int i = 0; i < 32; i++) reversed |= (word >> i & 1) << (31 - i);
    return reversed;
}

SK_INLINE uint32_t min_halves(uint32_t a, uint32_t b) {
    return SK_MIN(a & 0xffff, b & 0xffff) | SK_MIN(a >> 16, b >> 16) << 16;
}
SK_INLINE uint32_t max_halves(uint32_t a, uint32_t b) { return ~min_halves(~a, ~b); }
SK_INLINE uint32_t add_and_min_halves(uint32_t a, uint32_t b, uint32_t other) {
    return min_halves(a + b, other);
}

SK_INLINE uint32_t dot_bytes(uint32_t a, uint32_t b, uint32_t sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 255) * (b >> shift & 255);
    return sum;
}
