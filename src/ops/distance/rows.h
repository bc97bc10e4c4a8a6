// What a strip's rows start as on the CPU, and where their results go.
#pragma once

#include "ops/distance/lanes.h"
#include "ops/distance/strips.h"

// A stored cost has its sign bit set if there is an edge between its pixel and the previous row's.
#define EDGE_BIT (-2 * SK_NO_COST)

SK_INLINE int strip_width(const sk_field *field, const sk_pixel *p) {
    return (int)SK_MIN(field->batch.width - p->at[SK_X], SK_STRIP);
}

// The planes' costs lie in the order in which the sweep through them reads: strip by strip.
SK_INLINE sk_cost *plane_costs_at(const sk_field *field, const sk_pixel *p) {
    const sk_image_batch *batch = &field->batch;
    return (sk_cost *)field->plane_costs +
           (p->at[SK_Y] * batch->width + p->at[SK_X]) * batch->depth +
           (int64_t)p->at[SK_Z] * strip_width(field, p);
}

SK_INLINE costs edge_bits(const uint32_t *edges, uint64_t bit) {
    const ints own = ((ints){0} + (int32_t)(edges[bit / 32] >> bit % 32)) >> lane_numbers() & 1;
    return -__builtin_convertvector(own, costs) & EDGE_BIT;
}

// The costs along a row, for a vector of its pixels. The stops beyond its ends take the place of
// the word's.
SK_INLINE costs costs_in_row(const sk_field *field, sk_row_word word, uint32_t bit, int32_t x) {
    const ints lane = lane_numbers(), through = (2 << lane) - 1;
    const int32_t own = (1 << LANES) - 1, sites = (int32_t)(word.sites >> bit) & own,
                  edges = (int32_t)(word.edges >> bit) & own;
    const uint32_t last = SK_MIN(bit + LANES - 1, 31);
    const ints earlier = (sites & through) | (edges & through) >> 1,
               later = (sites & ~(through >> 1)) | (edges & ~through);
    const costs wide_lane = __builtin_convertvector(lane, costs),
                before = __builtin_convertvector(highest_bits(earlier), costs),
                after = __builtin_convertvector(highest_bits(later & -later), costs), zero = {0};
    const costs left = wide_lane -
                       if_less(before, zero, all_of(sk_stop_before(word, bit, x) - x), before),
                right = if_less(after, zero,
                                all_of(sk_stop_after(word, last, x + (int32_t)(last - bit)) - x),
                                after) -
                        wide_lane;
    // Lanes past the row's end may be far off either way.
    const costs steps = least(left, right), width = all_of((sk_cost)field->batch.width);
    const costs bounded = if_less(steps, zero, zero, least(steps, width));
    return if_less(width, steps, all_of(SK_NO_COST),
                   bounded * bounded * (sk_cost)field->metric.weights[SK_X]);
}

// A row's last vector reaches into the next row, which is written later.
SK_INLINE void fill_strip(const sk_field *field, sk_pixel p, sk_cost *to, bool has_edges) {
    enum { ROWS_AHEAD = 8 };
    const int width = strip_width(field, &p);
    const uint32_t *edges = has_edges ? field->edges[SK_Y] : NULL;
    uint64_t bit = sk_bit_of(field, &p);
    for (int64_t y = 0; y < field->batch.height; y++, bit += field->pitch, to += width) {
        __builtin_prefetch((void *)((uintptr_t)field->words +
                                    (bit + ROWS_AHEAD * field->pitch) / 32 * sizeof(sk_row_word)));
        for (int first = 0; first < width; first += 32) {
            sk_row_word word = sk_word_at(field, bit + first, p.at[SK_X] + first);
            if (!has_edges) word.edges = 0;
            if (word.sites == UINT32_MAX) {
                memset(to + first, 0, 32 * sizeof *to);
                continue;
            }
            for (int i = first; i < SK_MIN(first + 32, width); i += LANES) {
                const costs own = costs_in_row(field, word, (bit + i) % 32, p.at[SK_X] + i);
                store(to + i, edges ? own | edge_bits(edges, bit + i) : own);
            }
        }
    }
    store(to, all_of(0));
}

// ---- Results, for the pixels of a strip's row from `p` on ----

SK_INLINE void put_plane_row(const sk_field *field, sk_pixel p, int width, sk_cost *own,
                             const sk_cost *rows) {
    for (int i = 0; field->edges[SK_Z] && i < width; i += LANES)
        store(own + i, load(own + i) | edge_bits(field->edges[SK_Z], sk_bit_of(field, &p) + i));
    memcpy(plane_costs_at(field, &p), own, width * sizeof *own);
    for (int i = 0; field->plane_rows && i < width; i++, p.at[SK_X]++)
        sk_put_plane_row(field, &p, (int32_t)rows[i]);
}

SK_INLINE void put_roots(const sk_metric *metric, char *to, int64_t stride, int width,
                         const sk_cost *own) {
    const float root_unit = metric->float_root_unit;
    sk_cost any = 0;
    for (int i = 0; i < width; i++) any |= own[i];
    if (any >= SK_EXACT_FLOATS || stride != sizeof(float))
        for (int i = 0; i < width; i++) *(float *)(to + i * stride) = sk_root(metric, own[i]);
    else if (!any)
        memset(to, 0, width * sizeof(float));
    else
        for (int i = 0; i < width; i++)
            ((float *)to)[i] = sk_small_root((uint32_t)own[i], root_unit);
}

// Most pixels stay as they are, so the row is copied first.
SK_INLINE void put_changes(const sk_field *field, sk_pixel p, int width, const sk_cost *own,
                           const sk_cost *rows, uint32_t size) {
    char *to = sk_pixel_address(&field->batch.output, &p);
    const costs beyond = all_of((sk_cost)field->metric.limit + 1);
    const int32_t x = p.at[SK_X];
    uint64_t changed = 0;
    memcpy(to, sk_pixel_address(&field->batch.input, &p), width * size);
    for (int i = 0; i < width; i += LANES)
        changed |=
            (uint64_t)(lanes_less(all_of(0), load(own + i)) & lanes_less(load(own + i), beyond))
            << i;
    for (changed &= UINT64_MAX >> (64 - width); changed; changed &= changed - 1) {
        const int i = __builtin_ctzll(changed);
        p.at[SK_X] = x + i;
        sk_store_bits(to + i * size, size, sk_changed_value(field, &p, (int32_t)rows[i]));
    }
}

static __attribute__((noinline)) void put_any(const sk_field *restrict field, sk_pixel p, int width,
                                              const sk_cost *own, const sk_cost *rows) {
    const uint32_t size = field->asked.output_size;
    if (field->asked.result != SK_DISTANCES && !field->metric.borders &&
        field->batch.input.strides[SK_X] == size && field->batch.output.strides[SK_X] == size)
        SK_WITH_CONSTANT_SIZE(size, put_changes, field, p, width, own, rows);
    else
        for (int i = 0; i < width; i++, p.at[SK_X]++)
            sk_put_result(field, &p, own[i], (int32_t)rows[i]);
}

SK_INLINE void put_row(const sk_field *field, const sk_sweep *sweep, sk_pixel p, int width,
                       sk_cost *own, const sk_cost *rows) {
    const sk_view *output = &field->batch.output;
    if (!sweep->is_last)
        put_plane_row(field, p, width, own, rows);
    else if (sweep->puts == SK_PUTS_COSTS)
        memcpy(sk_pixel_address(output, &p), own, width * sizeof *own);
    else if (sweep->puts == SK_PUTS_ROOTS)
        put_roots(&field->metric, sk_pixel_address(output, &p), output->strides[SK_X], width, own);
    else
        put_any(field, p, width, own, rows);
}
