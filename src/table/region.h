// The accumulator of a table's row: the sums that describe a component. This file adds pixels to
// them, region.c merges and translates them, and columns.h finishes them.
//
// Geometry is summed in integers that cannot overflow, so every back end and every order of summing
// agrees exactly.
#pragma once

#include "image/batch.h"
#include "image/element.h"

// The operand of a call that measures.
enum { SK_INTENSITY = 2 };

// What is summed beside the geometry.
typedef struct {
    sk_rule intensity_type;
    uint32_t intensity_size; // 0 without intensities
    bool moments;
    // Intensities with channels are left to a later pass, which sums one channel at a time.
    uint32_t channels;
    uint32_t slots; // an even number of finished cells end each record, for such passes to fill
} sk_summing;

typedef unsigned __int128 sk_u128;

typedef struct {
    sk_u64 low, high;
} sk_sum;

// All zero is the empty region. Index 0, 1, 2 is z, y, x.
typedef struct {
    sk_u64 pixels;              // first, which spares the measuring kernel most of its spills
    sk_u64 image, label, value; // set by the component's first run
    sk_u64 not_first[3]; // the complement of the least coordinate, so that it too is a maximum
    sk_u64 end[3];
    sk_sum sums[3];
} sk_region;

// Of its box. These take SK_Z, SK_Y or SK_X.
SK_INLINE int64_t sk_first_along(const sk_region *region, int axis) {
    return (int64_t)~region->not_first[axis - SK_Z];
}

SK_INLINE int64_t sk_length_along(const sk_region *region, int axis) {
    return (int64_t)region->end[axis - SK_Z] - sk_first_along(region, axis);
}

// The intensities of some pixels.
typedef struct {
    sk_sum total; // of integers: the sum of their sk_order
    double real_total;
    sk_u64 not_least, greatest; // as sk_order
    sk_u64 has_nan;
} sk_intensity_sums;

// Follows each region if the call has moments or intensities.
typedef struct {
    sk_sum products[6]; // zz, yy, xx, zy, zx, yx
    sk_intensity_sums intensities;
} sk_extras;

SK_INLINE bool sk_has_extras(const sk_summing *summing) {
    return summing->moments || summing->intensity_size || summing->channels;
}

SK_INLINE size_t sk_slot_offset(const sk_summing *summing, uint32_t slot) {
    return sizeof(sk_region) + (sk_has_extras(summing) ? sizeof(sk_extras) : 0) +
           slot * sizeof(uint64_t);
}

SK_INLINE size_t sk_region_size(const sk_summing *summing) {
    return sk_slot_offset(summing, summing->slots);
}

SK_INLINE sk_region *sk_region_at(void *regions, const sk_summing *summing, uint64_t index) {
    return (sk_region *)((char *)regions + index * sk_region_size(summing));
}

SK_INLINE uint64_t *sk_slot_of(void *regions, const sk_summing *summing, uint64_t index,
                               uint32_t slot) {
    return (uint64_t *)((char *)sk_region_at(regions, summing, index) +
                        sk_slot_offset(summing, slot));
}

SK_INLINE sk_extras *sk_extras_of(const sk_region *region) { return (sk_extras *)(region + 1); }

SK_INLINE sk_u128 sk_sum_value(sk_sum sum) { return (sk_u128)sum.high << 64 | sum.low; }

// Kernels add to a region from many threads.
#ifdef SK_KERNEL_CODE
SK_INLINE void sk_add(sk_u64 *total, sk_u64 value) { atomic_add(total, value); }
SK_INLINE void sk_add_real(double *total, double value) { atomic_add_real(total, value); }

// Most values raise nothing. The load may be stale, but only ever too low.
SK_INLINE void sk_raise(sk_u64 *greatest, sk_u64 value) {
    if (value > *greatest) atomic_max(greatest, value);
}

SK_INLINE void sk_add_wide(sk_sum *total, sk_u128 value) {
    const sk_u64 low = (sk_u64)value;
    const sk_u64 high = (sk_u64)(value >> 64) + (low && atomic_add(&total->low, low) > ~low);
    if (high) atomic_add(&total->high, high);
}
#else
SK_INLINE void sk_add(sk_u64 *total, sk_u64 value) { *total += value; }
SK_INLINE void sk_add_real(double *total, double value) { *total += value; }
SK_INLINE void sk_raise(sk_u64 *greatest, sk_u64 value) { *greatest = SK_MAX(*greatest, value); }

SK_INLINE void sk_add_wide(sk_sum *total, sk_u128 value) {
    value += sk_sum_value(*total);
    total->low = (sk_u64)value;
    total->high = (sk_u64)(value >> 64);
}
#endif

// Sums of coordinates can pass 64 bits only in images that get the wide build.
SK_INLINE bool sk_has_wide_sums(const sk_image_batch *batch) {
    const sk_u128 pixels = (sk_u128)batch->depth * batch->height * batch->width;
    return pixels * SK_MAX(SK_MAX(batch->depth, batch->height), batch->width) >> 64;
}

SK_INLINE void sk_add_coordinates(sk_sum *total, sk_u128 value) {
#ifdef SK_WIDE_IDS
    sk_add_wide(total, value);
#else
    sk_add(&total->low, (sk_u64)value);
#endif
}

// Part of a component within one plane: a run, or what a tile holds of it. The box and the sums
// are relative to the origin (z, y, x).
typedef struct {
    uint64_t z, y, x;
    uint64_t pixels, first_x, end_x, first_y, end_y;
    uint64_t sum_y, sum_yy, sum_yx;
    sk_u128 sum_x, sum_xx;
} sk_patch;

// 0 + 1 + 4 + ... + (count - 1)^2, in the type of `count`.
#define SK_SUM_OF_SQUARES(count) (((count)-1) * (count) * (2 * (count)-1) / 6)

SK_INLINE void sk_add_patch(sk_region *region, const sk_patch *patch, bool moments) {
    const sk_u128 z = patch->z, y = patch->y, x = patch->x;
    const sk_u128 sum_y = y * patch->pixels + patch->sum_y,
                  sum_x = x * patch->pixels + patch->sum_x;
    sk_add(&region->pixels, patch->pixels);
    sk_raise(&region->not_first[0], ~patch->z);
    sk_raise(&region->not_first[1], ~(patch->y + patch->first_y));
    sk_raise(&region->not_first[2], ~(patch->x + patch->first_x));
    sk_raise(&region->end[0], patch->z + 1);
    sk_raise(&region->end[1], patch->y + patch->end_y);
    sk_raise(&region->end[2], patch->x + patch->end_x);
    if (patch->z) sk_add_coordinates(&region->sums[0], z * patch->pixels);
    sk_add_coordinates(&region->sums[1], sum_y);
    sk_add_coordinates(&region->sums[2], sum_x);
    if (!moments) return;
    sk_sum *products = sk_extras_of(region)->products;
    sk_add_wide(&products[0], z * z * patch->pixels);
    sk_add_wide(&products[1], y * (sum_y + patch->sum_y) + patch->sum_yy);
    sk_add_wide(&products[2], x * (sum_x + patch->sum_x) + patch->sum_xx);
    sk_add_wide(&products[3], z * sum_y);
    sk_add_wide(&products[4], z * sum_x);
    sk_add_wide(&products[5], y * sum_x + x * patch->sum_y + patch->sum_yx);
}

SK_INLINE sk_intensity_sums sk_sum_intensities(const char *pixel, int64_t stride, uint64_t count,
                                               const sk_rule *type, uint32_t size) {
    sk_intensity_sums intensities = {{0, 0}, 0, 0, 0, 0};
    sk_u128 total = 0;
    uint64_t least = sk_all_bits(size);
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t stored = sk_load_bits(pixel + (int64_t)i * stride, size),
                       bits = size == 1 ? sk_canonical(type, stored) : stored,
                       order = sk_order(type, bits, size);
        if (type->infinity)
            intensities.real_total += sk_to_double(type, bits, size);
        else
            total += order;
        least = SK_MIN(least, order);
        intensities.greatest = SK_MAX(intensities.greatest, order);
        intensities.has_nan |= sk_is_nan(type, bits);
    }
    intensities.not_least = ~least;
    intensities.total.low = (sk_u64)total;
    intensities.total.high = (sk_u64)(total >> 64);
    return intensities;
}

SK_INLINE void sk_add_intensities(sk_intensity_sums *total, const sk_intensity_sums *part) {
    sk_add_wide(&total->total, sk_sum_value(part->total));
    if (part->real_total != 0) sk_add_real(&total->real_total, part->real_total);
    sk_raise(&total->not_least, part->not_least);
    sk_raise(&total->greatest, part->greatest);
    if (part->has_nan) sk_raise(&total->has_nan, 1);
}

#ifndef SK_KERNEL_CODE
void sk_merge_regions(sk_region *total, const sk_region *part, const sk_summing *summing);

// Axis n of a translated region is axis from[n] of the old one, plus origin[n].
typedef struct {
    int from[3];
    int64_t origin[3];
} sk_translation;

void sk_translate_region(sk_region *region, const sk_translation *by, const sk_summing *summing);
#endif
