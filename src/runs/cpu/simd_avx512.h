// The word-sized steps in AVX-512. simd_portable.h says what each one does.
#pragma once

#define VECTOR_BYTES 64
#include "runs/cpu/simd.h"

#include <immintrin.h>

#define HAS_COMPARISONS
#define HAS_SHIFT_LANES
#define HAS_LANE_MASKS
#define HAS_LIST_PIXELS
#define HAS_HOOK_MANY
#define HAS_NUMBER_BLOCK
#define HAS_PAINT_WORD

SK_INLINE __m512i load_part(const char *elements, uint32_t part) {
    return _mm512_loadu_si512(elements + 64 * part);
}

// The 64 bits that COMPARE(bits of an element, part) gives in 1, 2, 4 or 8 parts. They are put
// together in the mask registers, because moving one out costs more.
#define PAIR_OF(COMPARE, bits, unpack, part) unpack(COMPARE(bits, (part) + 1), COMPARE(bits, part))
#define COMPARED(COMPARE, size)                                                                    \
    ((size) == 1   ? COMPARE(8, 0)                                                                 \
     : (size) == 2 ? PAIR_OF(COMPARE, 16, _mm512_kunpackd, 0)                                      \
     : (size) == 4 ? _mm512_kunpackd(PAIR_OF(COMPARE, 32, _mm512_kunpackw, 2),                     \
                                     PAIR_OF(COMPARE, 32, _mm512_kunpackw, 0))                     \
                   : _mm512_kunpackd(_mm512_kunpackw(PAIR_OF(COMPARE, 64, _mm512_kunpackb, 6),     \
                                                     PAIR_OF(COMPARE, 64, _mm512_kunpackb, 4)),    \
                                     _mm512_kunpackw(PAIR_OF(COMPARE, 64, _mm512_kunpackb, 2),     \
                                                     PAIR_OF(COMPARE, 64, _mm512_kunpackb, 0))))

SK_INLINE sk_mask equal_bits(const char *a, const char *b, uint32_t size) {
#define EQUAL(bits, part) _mm512_cmpeq_epi##bits##_mask(load_part(a, part), load_part(b, part))
    return COMPARED(EQUAL, size);
}

// SK_FLOAT_KEY for a vector of elements of `bits` bits.
#define FLOAT_KEYS(bits, elements)                                                                 \
    _mm512_mask_sub_epi##bits(_mm512_or_si512(elements, _mm512_set1_epi##bits(INT##bits##_MIN)),   \
                              _mm512_movepi##bits##_mask(elements), _mm512_setzero_si512(),        \
                              elements)

SK_INLINE sk_mask in_range_bits(const char *elements, uint64_t low, uint64_t span, bool floats,
                                uint32_t size) {
#define KEYS(bits, part)                                                                           \
    (floats ? FLOAT_KEYS(bits, load_part(elements, part)) : load_part(elements, part))
#define IN_RANGE(bits, part)                                                                       \
    _mm512_cmple_epu##bits##_mask(                                                                 \
        _mm512_sub_epi##bits(KEYS(bits, part), _mm512_set1_epi##bits(low)),                        \
        _mm512_set1_epi##bits(span))
    return COMPARED(IN_RANGE, size);
}

SK_INLINE lanes shift_lanes(lanes low, lanes high, int64_t bits) {
    return (lanes)_mm512_shrdv_epi64((__m512i)low, (__m512i)high, _mm512_set1_epi64(bits));
}

SK_INLINE sk_mask nonzero_lanes(lanes words) {
    return _mm512_test_epi64_mask((__m512i)words, (__m512i)words);
}

SK_INLINE lanes keep_lanes(lanes words, sk_mask kept) {
    return (lanes)_mm512_maskz_mov_epi64((__mmask8)kept, (__m512i)words);
}

SK_INLINE uint32_t list_pixels(uint16_t *list, sk_mask pixels, uint64_t index) {
    const lanes bytes = (lanes){0, 1, 2, 3, 4, 5, 6, 7} * 0x0808080808080808 + 0x0706050403020100;
    const __m512i found = _mm512_maskz_compress_epi8(pixels, (__m512i)bytes);
    const __m512i first = _mm512_set1_epi16((short)(index * SK_WORD_PIXELS));
    const uint32_t count = count_bits(pixels);
    _mm512_storeu_si512(
        list, _mm512_add_epi16(first, _mm512_cvtepu8_epi16(_mm512_castsi512_si256(found))));
    if (count > 32)
        _mm512_storeu_si512(
            list + 32,
            _mm512_add_epi16(first, _mm512_cvtepu8_epi16(_mm512_extracti64x4_epi64(found, 1))));
    return count;
}

SK_INLINE __m512i lane_numbers(void) {
    return _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
}

// Byte i holds the number of set bits among 0..i: those of its own byte of the mask, plus those of
// the earlier bytes.
SK_INLINE __m512i running_counts(sk_mask mask) {
    const long long each = 0x0101010101010101;
    const __m512i all = _mm512_set1_epi64((long long)mask);
    const __m512i own_byte =
        _mm512_set_epi64(7 * each, 6 * each, 5 * each, 4 * each, 3 * each, 2 * each, each, 0);
    const __m512i first_byte = _mm512_set4_epi64(8 * each, 0, 8 * each, 0);
    const __m512i earlier_bytes = _mm512_set_epi64(0xffffffffffffff, 0xffffffffffff, 0xffffffffff,
                                                   0xffffffff, 0xffffff, 0xffff, 0xff, 0);
    const __m512i through = _mm512_set1_epi64((long long)0xff7f3f1f0f070301);
    const __m512i within =
        _mm512_popcnt_epi8(_mm512_and_si512(_mm512_shuffle_epi8(all, own_byte), through));
    const __m512i earlier = _mm512_popcnt_epi64(_mm512_and_si512(all, earlier_bytes));
    return _mm512_add_epi8(within, _mm512_shuffle_epi8(earlier, first_byte));
}

SK_INLINE void hook_many(sk_id *parent, const hook_word *word) {
    const sk_id *above = parent + word->before_above + (word->starts_above & 1);
    const sk_mask later_starts = word->starts_above & ~(sk_mask)1;
    const bool in_reach = count_bits(later_starts) < 32;
    const __m512i low = _mm512_loadu_si512(above), high = _mm512_loadu_si512(above + 16);

    const __m512i counts =
        _mm512_add_epi8(running_counts(later_starts), _mm512_movm_epi8(word->early));
    __m512i offsets = _mm512_maskz_compress_epi8(word->stops, counts);
    sk_mask hooked = _pext_u64(word->hooks, word->stops);
    const sk_id end = word->first_run + count_bits(word->stops);
    sk_id run = word->first_run;
    do {
        const __m512i index = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(offsets));
        const __m512i own = _mm512_add_epi32(lane_numbers(), _mm512_set1_epi32((int)run));
        const __m512i adopters = in_reach ? _mm512_permutex2var_epi32(low, index, high)
                                          : _mm512_i32gather_epi32(index, above, 4);
        _mm512_storeu_si512(parent + run, _mm512_mask_mov_epi32(own, (__mmask16)hooked, adopters));
        offsets = _mm512_alignr_epi32(offsets, offsets, 4);
        hooked >>= 16;
    } while ((run += 16) < end);
}

enum { BLOCK_RUNS = 16 };

SK_INLINE bool number_block(sk_id *parent, sk_id first, sk_id run, sk_id *next) {
    const __m512i up = _mm512_loadu_si512(parent + run);
    if (_mm512_cmplt_epu32_mask(up, _mm512_set1_epi32((int)first))) return false;
    __m512i lane = _mm512_sub_epi32(up, _mm512_set1_epi32((int)run));
    const __mmask16 roots = _mm512_cmpeq_epi32_mask(lane, lane_numbers());
    const __mmask16 outside = _mm512_cmplt_epu32_mask(up, _mm512_set1_epi32((int)run));
    const __m512i fresh = _mm512_maskz_expand_epi32(
        roots, _mm512_add_epi32(lane_numbers(), _mm512_set1_epi32((int)*next)));
    // Neighbouring runs tend to have neighbouring parents, and two loads beat a gather.
    const sk_id *near = parent + parent[run];
    const __m512i from_near = _mm512_sub_epi32(up, _mm512_set1_epi32((int)parent[run]));
    const __m512i labels =
        _mm512_mask_cmpge_epu32_mask(outside, from_near, _mm512_set1_epi32(32))
            ? _mm512_mask_i32gather_epi32(fresh, outside,
                                          _mm512_xor_si512(up, _mm512_set1_epi32(INT32_MIN)),
                                          SIGNED_BASE(parent), 4)
            : _mm512_mask_mov_epi32(fresh, outside,
                                    _mm512_permutex2var_epi32(_mm512_loadu_si512(near), from_near,
                                                              _mm512_loadu_si512(near + 16)));
    // A run whose parent is in the block follows it there, by doubling.
    lane = _mm512_mask_mov_epi32(lane, outside, lane_numbers());
    for (int i = 0; i < 4; i++) lane = _mm512_permutexvar_epi32(lane, lane);
    _mm512_storeu_si512(parent + run, _mm512_permutexvar_epi32(lane, labels));
    *next += count_bits(roots);
    return true;
}

SK_INLINE void store_part(void *to, int part, __m512i painted, sk_mask wanted, bool streaming) {
    if (streaming)
        _mm512_stream_si512((__m512i *)to + part, painted);
    else
        _mm512_mask_storeu_epi32((__m512i *)to + part, (__mmask16)(wanted >> 16 * part), painted);
}

// Two registers hold 31 labels and then a 0, which is enough for most words.
enum { FEW_LABELS = 31 };

SK_INLINE void paint_few(void *to, const sk_id *labels, sk_mask foreground, sk_mask starts,
                         sk_mask wanted, bool streaming) {
    const __m512i low = _mm512_loadu_si512(labels),
                  high = _mm512_maskz_loadu_epi32(0x7fff, labels + 16);
    const __m512i by_pixel =
        _mm512_mask_blend_epi8(foreground, _mm512_set1_epi8(FEW_LABELS), running_counts(starts));
    // Lane i gets pixels i, 16 + i, 32 + i and 48 + i, of which a permutation sees the lowest.
    const __m512i places = _mm512_add_epi32(_mm512_mullo_epi32(lane_numbers(), _mm512_set1_epi8(1)),
                                            _mm512_set1_epi32(0x30201000));
    const __m512i by_lane = _mm512_permutexvar_epi8(places, by_pixel);
    for (int part = 0; part < 4; part++)
        store_part(to, part,
                   _mm512_permutex2var_epi32(low, _mm512_srli_epi32(by_lane, 8 * part), high),
                   wanted, streaming);
}

SK_INLINE void paint_word(void *to, const sk_id *labels, sk_mask foreground, sk_mask starts,
                          sk_mask wanted, bool streaming) {
    if (count_bits(starts) < FEW_LABELS) {
        paint_few(to, labels, foreground, starts, wanted, streaming);
        return;
    }
    // Bit 0 is left out, and steps the pointer instead, so that 16 labels are always enough.
    const __m512i through = _mm512_set_epi32(65534, 32766, 16382, 8190, 4094, 2046, 1022, 510, 254,
                                             126, 62, 30, 14, 6, 2, 0);
    for (int part = 0; part < 4; part++) {
        const uint32_t part_starts = (uint16_t)(starts >> 16 * part);
        const __m512i index =
            _mm512_popcnt_epi32(_mm512_and_si512(_mm512_set1_epi32((int)part_starts), through));
        const __m512i choices = _mm512_loadu_si512(labels + (part_starts & 1));
        const __m512i painted =
            _mm512_maskz_permutexvar_epi32((__mmask16)(foreground >> 16 * part), index, choices);
        store_part(to, part, painted, wanted, streaming);
        labels += count_bits(part_starts);
    }
}

SK_INLINE void finish_streaming(void) { _mm_sfence(); }
