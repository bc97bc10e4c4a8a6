// Puts the results of a strip's row, on the CPU. Its loops are written for the compiler to turn
// into vectors.
#pragma once

#include "core/copy.h"
#include "core/lanes.h"
#include "ops/distance/strips.h"

// A bit for each pixel that sk_changes. The costs fill whole vectors.
SK_INLINE uint64_t changing(const sk_metric *metric, const sk_cost *own, int width) {
    const lanes limit = all_of((lane)metric->limit);
    uint64_t changed = 0;
    for (int i = 0; i < width; i += LANES)
        changed |= (uint64_t)bits_of((load(own + i) > 0) & (load(own + i) <= limit)) << i;
    return changed & UINT64_MAX >> (64 - width);
}

SK_INLINE void copy_out(const sk_view *view, const sk_pixel *p, int64_t offset, const void *from,
                        int width, int64_t size) {
    char *to = sk_pixel_address(view, p) + offset;
    if (view->strides[SK_X] == size)
        memcpy(to, from, width * size);
    else
        sk_copy_elements(to, &view->strides[SK_X], from, &size, &(int64_t){width}, 1, size);
}

// The same as a cast, in steps that vectors have.
SK_INLINE double as_double(sk_cost cost) {
    if (sizeof cost == 4) return (double)cost;
    return (int32_t)((uint64_t)cost >> 31) * 0x1p31 + (int32_t)(cost & INT32_MAX);
}

// sk_root of any finite costs. Both forms are computed, so that nothing branches.
SK_INLINE void put_long_roots(const sk_metric *metric, float *restrict to, int width,
                              const sk_cost *own) {
    const double unit = metric->root_unit;
    const float float_unit = metric->float_root_unit;
    for (int i = 0; i < width; i++) {
        const float roots[] = {(float)(sqrt(as_double(own[i])) * unit),
                               sk_small_root((uint32_t)own[i] % SK_EXACT_FLOATS, float_unit)};
        uint32_t bits[2];
        memcpy(&bits[0], &roots[0], sizeof *bits);
        memcpy(&bits[1], &roots[1], sizeof *bits);
        bits[0] ^= (bits[0] ^ bits[1]) & -(uint32_t)(own[i] < SK_EXACT_FLOATS);
        memcpy(&to[i], bits, sizeof *to);
    }
}

SK_INLINE void put_roots(const sk_metric *metric, float *restrict to, int width,
                         const sk_cost *own) {
    const float root_unit = metric->float_root_unit;
    sk_cost any = 0;
    for (int i = 0; i < width; i++) any |= own[i];
    if (!any)
        for (int i = 0; i < width; i++) to[i] = 0;
    else if (any < SK_EXACT_FLOATS)
        for (int i = 0; i < width; i++) to[i] = sk_small_root((uint32_t)own[i], root_unit);
    else if (any < SK_NO_COST)
        put_long_roots(metric, to, width, own);
    else
        for (int i = 0; i < width; i++) to[i] = sk_root(metric, own[i]);
}

SK_INLINE void make_numbers(const sk_field *field, char *restrict to, int width, const sk_cost *own,
                            const uint8_t *negative, sk_number_form form, uint32_t size) {
    const sk_metric metric = field->metric;
    const uint64_t greatest = field->asked.greatest;
    for (int i = 0; i < width; i++)
        sk_store_bits(to + i * size, size,
                      sk_distance_bits(&metric, greatest, form, own[i], negative[i]));
}

SK_INLINE void put_distances(const sk_field *field, const sk_pixel *p, int width,
                             const sk_cost *own, const uint8_t *negative) {
    const uint32_t size = field->asked.output_size;
    union {
        float roots[SK_STRIP];
        uint32_t bits[SK_STRIP];
        char bytes[SK_STRIP * sizeof(uint64_t)];
    } made;
    switch (field->asked.form) {
    case SK_FLOAT_ROOT:
        put_roots(&field->metric, made.roots, width, own);
        for (int i = 0; i < width; i++) made.bits[i] |= (uint32_t)negative[i] << 31;
        break;
    case SK_DOUBLE_ROOT:
        make_numbers(field, made.bytes, width, own, negative, SK_DOUBLE_ROOT, 8);
        break;
    case SK_FLOAT_SQUARE:
        make_numbers(field, made.bytes, width, own, negative, SK_FLOAT_SQUARE, 4);
        break;
    case SK_DOUBLE_SQUARE:
        make_numbers(field, made.bytes, width, own, negative, SK_DOUBLE_SQUARE, 8);
        break;
    default:
        SK_WITH_CONSTANT_SIZE(size, make_numbers, field, made.bytes, width, own, negative,
                              SK_WHOLE_SQUARE);
    }
    copy_out(&field->batch.output, p, 0, made.bytes, width, size);
}

SK_INLINE void put_indices(const sk_field *field, const sk_pixel *p, int width,
                           const sk_cost *inside, const sk_cost *own, const sk_nearest *nearest) {
    for (int axis = 0; axis < sk_axis_count(&field->batch); axis++) {
        const int32_t *at = nearest->at[field->batch.axes[axis]];
        int32_t narrow[SK_STRIP];
        int64_t wide[SK_STRIP];
        for (int i = 0; i < width; i++)
            narrow[i] = at[i] | -(int32_t)((inside[i] >= SK_NO_COST) | (inside[i] != own[i]));
        for (int i = 0; field->asked.index_size == 8 && i < width; i++) wide[i] = narrow[i];
        if (field->asked.index_size == 8)
            copy_out(&field->batch.views[SK_NEAREST], p, axis * field->batch.axis_stride, wide,
                     width, 8);
        else
            copy_out(&field->batch.views[SK_NEAREST], p, axis * field->batch.axis_stride, narrow,
                     width, 4);
    }
}

// Most pixels stay as they are, so the row is copied first.
SK_INLINE void put_values(const sk_field *field, const sk_pixel *p, int width, const sk_cost *own,
                          const sk_nearest *nearest, uint32_t size) {
    const sk_view input = field->batch.input, *output = &field->batch.output;
    const int64_t stride = output->strides[SK_X];
    const uint64_t background = field->asked.background;
    char *to = sk_pixel_address(output, p);
    if (stride == size && input.strides[SK_X] == size)
        memcpy(to, sk_pixel_address(&input, p), width * size);
    else
        sk_copy_elements(to, &stride, sk_pixel_address(&input, p), &input.strides[SK_X],
                         &(int64_t){width}, 1, size);
    for (uint64_t changed = changing(&field->metric, own, width); changed; changed &= changed - 1) {
        const int i = __builtin_ctzll(changed);
        sk_store_bits(to + i * stride, size,
                      !nearest ? background
                               : sk_load_bits(sk_row_address(&input, 0, nearest->at[SK_Z][i],
                                                             nearest->at[SK_Y][i]) +
                                                  nearest->at[SK_X][i] * input.strides[SK_X],
                                              size));
    }
}

SK_INLINE void put_any(const sk_field *field, sk_pixel p, int width, const sk_cost *inside,
                       const sk_nearest *nearest) {
    uint8_t negative[SK_STRIP] = {0};
    for (int first = 0; field->negative && first < width; first += 32) {
        const uint64_t bit = sk_bit_of(field, &p) + first;
        const uint32_t word = field->negative[bit / 32] >> bit % 32;
        for (int i = 0; i < 32; i++) negative[first + i] = word >> i & 1;
    }
    sk_cost nearer[SK_STRIP] = {0};
    const sk_cost *own = field->metric.borders ? nearer : inside;
    const sk_cost across = SK_MIN(sk_border_cost(field, &p, SK_Z), sk_border_cost(field, &p, SK_Y));
    for (int i = 0; field->metric.borders && i < width; i++) {
        const sk_cost along =
                          sk_border_cost(field, &(sk_pixel){0, {[SK_X] = p.at[SK_X] + i}}, SK_X),
                      outside = SK_MIN(across, along);
        nearer[i] = negative[i] ? inside[i] : SK_MIN(inside[i], outside);
    }
    if (field->asked.result != SK_DISTANCES)
        return SK_WITH_CONSTANT_SIZE(field->asked.output_size, put_values, field, &p, width, own,
                                     nearest);
    put_distances(field, &p, width, own, negative);
    if (nearest) put_indices(field, &p, width, inside, own, nearest);
}

SK_INLINE void put_row(const sk_field *restrict field, sk_putting puts, const sk_pixel *p,
                       int width, const sk_cost *own, const sk_nearest *nearest) {
    const sk_view *output = &field->batch.output;
    if (puts == SK_PUTS_COSTS)
        memcpy(sk_pixel_address(output, p), own, width * sizeof *own);
    else if (puts == SK_PUTS_ROOTS && output->strides[SK_X] == sizeof(float))
        put_roots(&field->metric, (float *)sk_pixel_address(output, p), width, own);
    else
        put_any(field, *p, width, own, nearest);
}
