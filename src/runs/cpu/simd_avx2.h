// The word-sized steps in AVX2. simd_portable.h says what each one does.
#pragma once

#define VECTOR_BYTES 32
#include "runs/cpu/simd.h"

#include <immintrin.h>

#define HAS_TRUE_BYTES
#define HAS_LANE_MASKS
#define HAS_NUMBER_BLOCK
#define HAS_PAINT_WORD

SK_INLINE sk_mask true_bytes(const uint8_t bytes[64]) {
    const __m256i *halves = (const __m256i *)bytes;
    return (uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256(halves)) |
           (sk_mask)(uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256(halves + 1)) << 32;
}

SK_INLINE sk_mask nonzero_lanes(lanes words) {
    return (sk_mask)_mm256_movemask_pd((__m256d)(words == 0)) ^ 0xf;
}

SK_INLINE lanes keep_lanes(lanes words, sk_mask kept) {
    const lanes own = {1, 2, 4, 8};
    return words & (lanes)((own & kept) == own);
}

// Each lane's own bit of an 8-bit mask, as all ones or all zeros.
SK_INLINE __m256i spread_bits(uint32_t mask) {
    const __m256i own = _mm256_set_epi32(128, 64, 32, 16, 8, 4, 2, 1);
    return _mm256_cmpeq_epi32(_mm256_and_si256(_mm256_set1_epi32((int)mask), own), own);
}

// Lane i holds the number of set bits among 1..i. The multiplication sums the bytes.
SK_INLINE __m256i running_counts(uint32_t mask) {
    const uint64_t counts = bytes_of(mask & 0xfe) * 0x0101010101010101;
    return _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)counts));
}

enum { BLOCK_RUNS = 8 };

// Takes only blocks whose parents all lie before them.
SK_INLINE bool number_block(sk_id *parent, sk_id first, sk_id run, const sk_id *next) {
    (void)next;
    const __m256i up = _mm256_xor_si256(_mm256_loadu_si256((const __m256i *)(parent + run)),
                                        _mm256_set1_epi32(INT32_MIN));
    const __m256i earlier = _mm256_cmpgt_epi32(_mm256_set1_epi32((int)run ^ INT32_MIN), up);
    const __m256i foreign = _mm256_cmpgt_epi32(_mm256_set1_epi32((int)first ^ INT32_MIN), up);
    if (_mm256_movemask_epi8(_mm256_andnot_si256(foreign, earlier)) != -1) return false;
    // Neighbouring runs tend to have neighbouring parents, and a load beats a gather.
    const __m256i from_near = _mm256_sub_epi32(up, _mm256_set1_epi32((int)parent[run] ^ INT32_MIN));
    const __m256i near = _mm256_loadu_si256((const __m256i *)(parent + parent[run]));
    _mm256_storeu_si256((__m256i *)(parent + run),
                        _mm256_testz_si256(from_near, _mm256_set1_epi32(~7))
                            ? _mm256_permutevar8x32_epi32(near, from_near)
                            : _mm256_i32gather_epi32(SIGNED_BASE(parent), up, 4));
    return true;
}

SK_INLINE void store_part(__m256i *to, __m256i labels, uint32_t wanted, bool streaming) {
    if (wanted != 0xff)
        _mm256_maskstore_epi32((int *)to, spread_bits(wanted), labels);
    else if (streaming)
        _mm256_stream_si256(to, labels);
    else
        _mm256_storeu_si256(to, labels);
}

SK_INLINE void paint_word(void *to, const sk_id *labels, sk_mask foreground, sk_mask starts,
                          sk_mask wanted, bool streaming) {
    if (wanted == SK_FULL_MASK && !starts && (!foreground || foreground == SK_FULL_MASK)) {
        const __m256i plain = _mm256_set1_epi32(foreground ? (int)*labels : 0);
        for (int part = 0; part < 8; part++)
            store_part((__m256i *)to + part, plain, 0xff, streaming);
        return;
    }
    for (int part = 0; part < 8; part++) {
        const uint32_t part_starts = (uint8_t)(starts >> 8 * part),
                       part_wanted = (uint8_t)(wanted >> 8 * part);
        const __m256i choices = _mm256_loadu_si256((const __m256i *)(labels + (part_starts & 1)));
        const __m256i painted =
            _mm256_and_si256(_mm256_permutevar8x32_epi32(choices, running_counts(part_starts)),
                             spread_bits((uint8_t)(foreground >> 8 * part)));
        if (part_wanted) store_part((__m256i *)to + part, painted, part_wanted, streaming);
        labels += count_bits(part_starts);
    }
}

SK_INLINE void finish_streaming(void) { _mm_sfence(); }
