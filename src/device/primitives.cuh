// Everything that kernels need beyond plain C: indices, barriers, warp exchanges, atomics and
// memory hints. Older GPUs get their fallbacks here, and the simulated driver substitutes its own.
//
// Grids and blocks have one dimension. All 32 lanes must reach a warp_* call together.
#pragma once

#include "core/basics.h"
#include "core/reals.h"

#define SK_KERNEL_CODE

enum { WARP_LANES = 32 };

#ifndef __CUDACC__
#include "sim_primitives.h"
#else
#include <cooperative_groups.h>

#if __CUDA_ARCH__ >= 700
#define SK_IN_CONSTANT_BANK __grid_constant__
#else
#define SK_IN_CONSTANT_BANK
#endif

// Defines the entry point `name`, which runs `call` with `job` pointing to its one argument.
// `blocks` is how many blocks a multiprocessor of 2048 threads should hold; it caps the registers.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define SK_BOUNDS(threads, blocks) __launch_bounds__(threads, blocks)
#else
#define SK_BOUNDS(threads, blocks) __launch_bounds__(threads)
#endif
#define SK_KERNEL(name, argument_type, threads, blocks, call)                                      \
    extern "C" __global__ void SK_BOUNDS(threads, blocks)                                          \
        name(const SK_IN_CONSTANT_BANK argument_type argument) {                                   \
        const argument_type *job = &argument;                                                      \
        call;                                                                                      \
    }

#define SK_OUT_OF_LINE static __device__ __noinline__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define SK_PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) SK_PRAGMA(unroll count)
#define SK_ALL_LANES 0xffffffffu

SK_INLINE uint32_t thread_index(void) { return threadIdx.x; }
SK_INLINE uint32_t block_index(void) { return blockIdx.x; }
SK_INLINE uint32_t block_count(void) { return gridDim.x; }

// The block's shared memory, of the size that the launch asked for.
SK_INLINE void *shared_memory(void) {
    extern __shared__ uint4 dynamic_shared[];
    return dynamic_shared;
}

SK_INLINE void warp_barrier(void) { __syncwarp(); }
SK_INLINE void block_barrier(void) { __syncthreads(); }
SK_INLINE bool block_barrier_any(bool condition) { return __syncthreads_or(condition); }
SK_INLINE void memory_fence(void) { __threadfence(); }

SK_INLINE void grid_barrier(void) {
#if __CUDA_ARCH__ >= 600
    cooperative_groups::this_grid().sync();
#endif
}

// The two halves of SK_LAUNCH_EARLY.
SK_INLINE void let_next_kernel_start(void) {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

SK_INLINE void wait_for_previous_kernel(void) {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

SK_INLINE uint32_t warp_ballot(bool condition) { return __ballot_sync(SK_ALL_LANES, condition); }

// The value that `lane` holds. Lanes count within aligned groups of `group`, a power of two.
SK_INLINE uint32_t warp_read(uint32_t value, uint32_t lane, uint32_t group) {
    return __shfl_sync(SK_ALL_LANES, value, lane, group);
}

// The value held `distance` lanes earlier in the group, or the caller's own if there is none.
SK_INLINE uint32_t warp_read_earlier(uint32_t value, uint32_t distance, uint32_t group) {
    return __shfl_up_sync(SK_ALL_LANES, value, distance, group);
}

SK_INLINE uint32_t warp_sum(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(SK_ALL_LANES, value);
#else
    for (int step = 1; step < WARP_LANES; step *= 2)
        value += __shfl_xor_sync(SK_ALL_LANES, value, step);
    return value;
#endif
}

SK_INLINE uint32_t warp_max(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(SK_ALL_LANES, value);
#else
    for (int step = 1; step < WARP_LANES; step *= 2)
        value = max(value, __shfl_xor_sync(SK_ALL_LANES, value, step));
    return value;
#endif
}

// Atomics take pointers to uint32_t or unsigned long long, and return the old value.
#define atomic_add(address, value) atomicAdd(address, value)
#define atomic_min(address, value) atomicMin(address, value)
#define atomic_max(address, value) atomicMax(address, value)
#define atomic_and(address, value) atomicAnd(address, value)
#define atomic_or(address, value) atomicOr(address, value)
#define atomic_swap_if(address, expected, value) atomicCAS(address, expected, value)

SK_INLINE void atomic_add_real(double *address, double value) {
#if __CUDA_ARCH__ >= 600
    atomicAdd(address, value);
#else
    unsigned long long *bits = (unsigned long long *)address, seen = *bits, expected;
    do {
        expected = seen;
        seen =
            atomicCAS(bits, expected, __double_as_longlong(__longlong_as_double(expected) + value));
    } while (seen != expected);
#endif
}

// These bypass the first-level cache, which other multiprocessors' stores do not reach.
#define load_fresh(address) __ldcg(address)
#define store_fresh(address, value) __stcg(address, value)

// For memory that nothing writes while the kernel runs.
#define load_constant(address) __ldg(address)

// Marks a point at which other threads may change memory under the caller. The simulator
// switches threads there.
SK_INLINE void race_point(void) {}

// For data that is used once, and should not push scratch out of the second-level cache. Loads keep
// their place in the first level, because a thread's next load wants the rest of the sector.
SK_INLINE uint4 load_once(const uint4 *address) {
#if __CUDA_ARCH__ >= 800
    uint4 value;
    unsigned long long policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
    asm volatile("ld.global.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
                 : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
                 : "l"(address), "l"(policy));
    return value;
#else
    return *address;
#endif
}

// Starts bringing memory into the second-level cache.
SK_INLINE void prefetch(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

SK_INLINE void store_once(uint4 *address, uint4 value) { __stcs(address, value); }

SK_INLINE uint32_t count_bits(uint32_t word) { return __popc(word); }
SK_INLINE uint32_t lowest_bit_index(uint32_t word) { return __ffs(word) - 1; }
SK_INLINE uint32_t highest_bit_index(uint32_t word) { return 31 - __clz(word); }

// Bits `shift` to `shift + 31` of high:low, for a shift below 32.
SK_INLINE uint32_t funnel_right(uint32_t low, uint32_t high, uint32_t shift) {
    return __funnelshift_r(low, high, shift);
}

// The top 32 bits of high:low << shift, for a shift below 32.
SK_INLINE uint32_t funnel_left(uint32_t low, uint32_t high, uint32_t shift) {
    return __funnelshift_l(low, high, shift);
}

// As sqrtf, for a whole number. These are its own steps, without the branch that 0 would take.
SK_INLINE float root_of_whole(float number) {
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(fmaxf(number, 1)));
    const float guess = number * inverse;
    return __fmaf_rn(__fmaf_rn(-guess, guess, number), 0.5f * inverse, guess);
}

SK_INLINE uint32_t leading_zeros(uint32_t word) { return __clz(word); }
SK_INLINE uint32_t reverse_bits(uint32_t word) { return __brev(word); }

// These work on each 16-bit half by itself. Sums must not overflow.
SK_INLINE uint32_t min_halves(uint32_t a, uint32_t b) { return __vminu2(a, b); }
SK_INLINE uint32_t max_halves(uint32_t a, uint32_t b) { return __vmaxu2(a, b); }
SK_INLINE uint32_t add_and_min_halves(uint32_t a, uint32_t b, uint32_t other) {
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ >= 12
    return __viaddmin_u16x2(a, b, other);
#else
    return min_halves(a + b, other);
#endif
}

// `sum` plus the four products of the bytes of `a` and `b`.
SK_INLINE uint32_t dot_bytes(uint32_t a, uint32_t b, uint32_t sum) {
#if __CUDA_ARCH__ >= 610
    return __dp4a(a, b, sum);
#else
    for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 255) * (b >> shift & 255);
    return sum;
#endif
}
#endif

SK_INLINE uint32_t lane_index(void) { return thread_index() % WARP_LANES; }

// The sum of `value` over this lane and the earlier ones of its group.
SK_INLINE uint32_t warp_running_sum(uint32_t value, uint32_t group) {
    UNROLL
    for (uint32_t step = 1; step < group; step *= 2) {
        const uint32_t earlier = warp_read_earlier(value, step, group);
        if ((thread_index() & (group - 1)) >= step) value += earlier;
    }
    return value;
}

SK_INLINE uint64_t warp_read_long(uint64_t value, uint32_t lane) {
    const uint64_t high = warp_read((uint32_t)(value >> 32), lane, WARP_LANES);
    return high << 32 | warp_read((uint32_t)value, lane, WARP_LANES);
}

SK_INLINE double warp_read_real(double value, uint32_t lane) {
    return sk_double_of_bits(warp_read_long(sk_bits_of_double(value), lane));
}
