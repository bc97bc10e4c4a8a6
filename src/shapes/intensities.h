// The passes over one channel's intensities: their sums, their spread about the mean, and medians.
#pragma once

#include "shapes/job.h"

SK_INLINE const char *sk_intensities_at(const sk_shape_job *job, const sk_scanline *line,
                                        int64_t x) {
    const sk_image_batch *batch = &job->painted.batch;
    const sk_view *view = &batch->views[SK_INTENSITY];
    return sk_row_address(view, line->image, line->z, line->y) + x * view->strides[SK_X] +
           job->channel * batch->axis_stride;
}

SK_INLINE sk_intensity_sums *sk_sums_of(const sk_shape_job *job, uint64_t row) {
    return &sk_extras_of(sk_region_of(job, row))->intensities;
}

SK_INLINE sk_row sk_row_with_intensities(const sk_shape_job *job, uint64_t row) {
    sk_row r = sk_begin_row(&job->measuring, sk_region_of(job, row), &job->painted.batch);
    sk_finish_intensities(&r, &job->intensity_type, job->intensity_size);
    return r;
}

SK_INLINE void sk_sum_stretch(const sk_shape_job *job, const sk_scanline *line, int64_t x,
                              uint32_t count, uint64_t row, uint32_t size) {
    const sk_intensity_sums sums = sk_sum_intensities(
        sk_intensities_at(job, line, x), job->painted.batch.views[SK_INTENSITY].strides[SK_X],
        count, &job->intensity_type, size);
    sk_add_intensities(sk_sums_of(job, row), &sums);
}

SK_INLINE uint64_t sk_canonical_at(const sk_rule *type, const char *element, uint32_t size) {
    const uint64_t bits = sk_load_bits(element, size);
    return size == 1 ? sk_canonical(type, bits) : bits;
}

// Squares are taken about the mean, and moments about the box's corner, so that nothing cancels.
SK_INLINE void sk_spread_stretch(const sk_shape_job *job, const sk_scanline *line, int64_t x,
                                 uint32_t count, uint64_t row, uint32_t size) {
    const sk_rule type = job->intensity_type;
    const sk_region *region = sk_region_of(job, row);
    const int64_t stride = job->painted.batch.views[SK_INTENSITY].strides[SK_X];
    const char *pixel = sk_intensities_at(job, line, x);
    sk_tally *tally = &job->tallies[row];
    const double mean = tally->mean;
    double squares = 0, total = 0, moment = 0, place = (double)(x - sk_first_along(region, SK_X));
    for (uint32_t i = 0; i < count; i++, place++, pixel += stride) {
        const double value = sk_to_double(&type, sk_canonical_at(&type, pixel, size), size);
        squares += (value - mean) * (value - mean);
        total += value;
        moment += value * place;
    }
    sk_add_real(&tally->squares, squares);
    if (job->measuring.ndim == 3)
        sk_add_real(&tally->moments[0], total * (double)(line->z - sk_first_along(region, SK_Z)));
    sk_add_real(&tally->moments[1], total * (double)(line->y - sk_first_along(region, SK_Y)));
    sk_add_real(&tally->moments[2], moment);
}

SK_INLINE uint32_t sk_key_size(uint32_t intensity_size) { return SK_MAX(intensity_size, 4); }

SK_INLINE void sk_list_stretch(const sk_shape_job *job, const sk_scanline *line, int64_t x,
                               uint32_t count, uint64_t row, uint32_t size) {
    const sk_rule type = job->intensity_type;
    const int64_t stride = job->painted.batch.views[SK_INTENSITY].strides[SK_X];
    const char *pixel = sk_intensities_at(job, line, x);
    sk_tally *tally = &job->tallies[row];
    char *key =
        (char *)job->keys + (tally->first_key + sk_take(&tally->keys, count)) * sk_key_size(size);
    for (uint32_t i = 0; i < count; i++, pixel += stride, key += sk_key_size(size))
        sk_store_bits(key, sk_key_size(size),
                      sk_order(&type, sk_canonical_at(&type, pixel, size), size));
}

// The first pass sums, and the second does the rest.
SK_INLINE void sk_visit_intensities(const sk_shape_job *job, const sk_scanline *line,
                                    uint64_t column, bool is_first, uint32_t size) {
    const uint32_t *masks = sk_masks_of(job, line->index * job->line_words + column, job->reach);
    sk_stretch own;
    for (uint32_t left = masks[SK_ITSELF]; left;) {
        if (!sk_take_stretch(job, line, 32 * (int64_t)column, masks, &left, &own)) continue;
        const int64_t x = 32 * (int64_t)column + sk_lowest_bit(own.pixels);
        const uint32_t count = sk_count_bits(own.pixels);
        if (is_first) sk_sum_stretch(job, line, x, count, own.row, size);
        if (!is_first && job->needs & SK_NEEDS_SPREAD)
            sk_spread_stretch(job, line, x, count, own.row, size);
        if (!is_first && job->needs & SK_NEEDS_MEDIAN)
            sk_list_stretch(job, line, x, count, own.row, size);
    }
}

// ---- Medians. A team is a block of a GPU, or one thread of the CPU. ----

#ifdef SK_KERNEL_CODE
#define SK_FOR_TEAM(i, count) for (uint64_t i = thread_index(); (i) < (count); (i) += THREADS)
SK_INLINE uint32_t sk_team_sum(uint32_t own);
SK_INLINE uint64_t sk_team_max(uint64_t own);
#else
#define SK_FOR_TEAM(i, count) for (uint64_t i = 0; (i) < (count); (i)++)
#define sk_team_sum(own) (own)
#define sk_team_max(own) (own)
#endif

// Halves the range of keys until a bound has half of them, or until only one key is left. The
// middle ones lie on either side of that. Gives the mean of their values.
#define SK_DEFINE_MEDIAN(name, key_type)                                                           \
    SK_INLINE double name(const sk_shape_job *job, uint64_t row) {                                 \
        const key_type *keys = (const key_type *)job->keys + job->tallies[row].first_key;          \
        const uint32_t count = (uint32_t)sk_region_of(job, row)->pixels, half = count - count / 2; \
        key_type low = (key_type)~sk_sums_of(job, row)->not_least,                                 \
                 high = (key_type)sk_sums_of(job, row)->greatest;                                  \
        uint32_t up_to_high = count;                                                               \
        while (low < high && up_to_high != half) {                                                 \
            const key_type middle = low + (high - low) / 2;                                        \
            uint32_t up_to = 0;                                                                    \
            SK_FOR_TEAM(i, count) up_to += keys[i] <= middle;                                      \
            up_to = sk_team_sum(up_to);                                                            \
            low = up_to < half ? middle + 1 : low;                                                 \
            high = up_to < half ? high : middle;                                                   \
            up_to_high = up_to < half ? up_to_high : up_to;                                        \
        }                                                                                          \
        key_type below = 0, not_above = 0;                                                         \
        SK_FOR_TEAM(i, count) {                                                                    \
            const key_type is_low = 0 - (key_type)(keys[i] <= high);                               \
            below = SK_MAX(below, keys[i] & is_low);                                               \
            not_above = SK_MAX(not_above, ~keys[i] & ~is_low);                                     \
        }                                                                                          \
        const double lower = sk_value_of_order(job, sk_team_max(below)),                           \
                     upper = sk_value_of_order(job, (key_type)~sk_team_max(not_above));            \
        return count % 2 || up_to_high > half ? lower : (lower + upper) / 2;                       \
    }

SK_INLINE double sk_value_of_order(const sk_shape_job *job, uint64_t order) {
    const sk_rule *type = &job->intensity_type;
    return sk_to_double(type, sk_bits_at(type, order, job->intensity_size), job->intensity_size);
}

SK_DEFINE_MEDIAN(sk_median_of_short_keys, uint32_t)
SK_DEFINE_MEDIAN(sk_median_of_long_keys, uint64_t)

SK_INLINE double sk_find_median(const sk_shape_job *job, uint64_t row) {
    if (sk_sums_of(job, row)->has_nan) return NAN;
    return job->intensity_size == 8 ? sk_median_of_long_keys(job, row)
                                    : sk_median_of_short_keys(job, row);
}
