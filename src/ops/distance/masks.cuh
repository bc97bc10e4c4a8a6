// Makes a field's masks on a GPU.
#pragma once

#include "ops/distance/columns.cuh"
#include "runs/cuda/bytes.cuh"

// The distance in bytes to the neighbour before a pixel, or 0 without one.
SK_INLINE int64_t offset_back(const sk_image_batch *batch, int32_t at, int axis) {
    const int64_t stride = batch->input.strides[axis];
    return at ? -stride : sk_wraps(batch, axis) ? (sk_axis_length(batch, axis) - 1) * stride : 0;
}

typedef struct {
    uint32_t sites, edges[SK_X + 1];
} word_masks;

SK_INLINE void store_masks(const sk_field *field, uint64_t index, const word_masks *masks) {
    const sk_row_word word = {masks->sites, masks->edges[SK_X], SK_NONE_BEFORE, SK_NONE_AFTER};
    field->words[index] = word;
    if (field->edges[SK_Y]) field->edges[SK_Y][index] = masks->edges[SK_Y];
    if (field->edges[SK_Z]) field->edges[SK_Z][index] = masks->edges[SK_Z];
}

// ---- Contiguous bytes: a word for each thread ----

SK_INLINE void load_word(const sk_image_batch *batch, uint32_t bytes[8], const char *pixels,
                         int32_t count) {
    if (blocks_lie_within(pixels, count, batch->readable_begin, batch->readable_end))
        load_bytes(bytes, pixels, count, false, false);
    else
        load_single_bytes(bytes, pixels, count);
}

SK_INLINE uint32_t edges_between(const sk_field *field, const uint32_t own[8], uint32_t foreground,
                                 const uint32_t other[8]) {
    uint32_t differ;
    GATHER_FLAGS(differ, flag_nonzero(own[i] ^ other[i]));
    return sk_edges_of(&field->asked, foreground,
                       foreground_bytes(&field->asked.labelling.rule, other), differ);
}

SK_INLINE void pack_byte_word(const sk_field *field, uint64_t index) {
    const sk_image_batch *batch = &field->batch;
    uint64_t row = index;
    const int32_t x = 32 * (int32_t)take_digit(&row, (uint32_t)(field->pitch / 32)),
                  count = SK_MIN((int32_t)batch->width - x, 32);
    const sk_pixel p = pixel_of_row(field, row, x);
    const char *pixels = sk_pixel_address(&batch->input, &p);
    uint32_t own[8], other[8];
    load_word(batch, own, pixels, count);
    const uint32_t valid = ~0u >> (32 - count),
                   foreground = foreground_bytes(&field->asked.labelling.rule, own);
    word_masks masks = {sk_sites_of(&field->asked, foreground) & valid, {0, 0, 0, 0}};
    if (field->has_edges && (foreground || field->asked.is_signed)) {
        const uint32_t before = (uint32_t)(uint8_t)pixels[offset_back(batch, x, SK_X)] << 24;
        UNROLL
        for (int i = 0; i < 8; i++) other[i] = west_bytes(own, i, before);
        masks.edges[SK_X] = edges_between(field, own, foreground, other) & valid;
        UNROLL
        for (int axis = SK_Z; axis < SK_X; axis++) {
            if (!field->edges[axis]) continue;
            load_word(batch, other, pixels + offset_back(batch, p.at[axis], axis), count);
            masks.edges[axis] = edges_between(field, own, foreground, other) & valid;
        }
    }
    store_masks(field, index, &masks);
}

// ---- Any other input: a pixel for each lane, and a few words for each warp ----

SK_INLINE uint64_t turns_a_row(const sk_field *field) {
    return SK_CEIL_DIV(field->pitch, 32 * SK_PACKED_WORDS);
}

// `size` is a constant if the elements are aligned to it. Masking tells the compiler so.
SK_INLINE uint64_t load_element(const char *element, uint32_t size, bool aligned) {
    return sk_load_bits(aligned ? element - ((uintptr_t)element & (size - 1)) : element, size);
}

SK_INLINE void pack_elements(const sk_field *field, uint64_t turn, bool aligned, uint32_t size) {
    const sk_image_batch *batch = &field->batch;
    const uint32_t pitch = (uint32_t)field->pitch;
    uint64_t row = pitch < 32 ? turn * (32 / pitch) + lane_index() / pitch : turn;
    const int32_t first =
        pitch < 32 ? 0
                   : 32 * SK_PACKED_WORDS * (int32_t)take_digit(&row, (uint32_t)turns_a_row(field));
    const int32_t x = first + (int32_t)(pitch < 32 ? lane_index() % pitch : lane_index()),
                  width = row < sk_row_count(batch) ? (int32_t)batch->width : 0;
    const sk_pixel p = pixel_of_row(field, row, x);
    const char *pixel = sk_pixel_address(&batch->input, &p);
    const int64_t stride = 32 * batch->input.strides[SK_X];
    uint64_t own[SK_PACKED_WORDS];
    UNROLL
    for (int i = 0; i < SK_PACKED_WORDS; i++)
        own[i] = x + 32 * i < width ? load_element(pixel + i * stride, size, aligned) : 0;
    word_masks kept = {0, {0, 0, 0, 0}};
    UNROLL
    for (int i = 0; i < SK_PACKED_WORDS; i++) {
        const bool exists = x + 32 * i < width;
        const uint32_t sites = warp_ballot(
            exists && sk_sites_of(&field->asked,
                                  sk_is_foreground(&field->asked.labelling.rule, own[i], size)) &
                          1);
        if (lane_index() == (uint32_t)i) kept.sites = sites;
    }
    NO_UNROLL
    for (int i = 0; field->has_edges && i < SK_PACKED_WORDS; i++, pixel += stride) {
        const uint32_t sites = warp_read(kept.sites, i, WARP_LANES);
        const bool counts = x + 32 * i < width && !(sites >> lane_index() & 1);
        UNROLL
        for (int axis = SK_Z; axis <= SK_X; axis++) {
            if (axis < SK_X && !field->edges[axis]) continue;
            const int64_t back = offset_back(batch, axis == SK_X ? x + 32 * i : p.at[axis], axis);
            const uint64_t here = counts ? load_element(pixel, size, aligned) : 0,
                           there = counts ? load_element(pixel + back, size, aligned) : 0;
            const uint32_t edges =
                warp_ballot(here != there && sk_is_edge(&field->asked, here, there));
            if (lane_index() == (uint32_t)i) kept.edges[axis] = edges;
        }
    }
    const uint32_t place = first / 32 + lane_index();
    if (lane_index() < SK_PACKED_WORDS && 32 * place < pitch)
        store_masks(field, pitch < 32 ? turn : row * (pitch / 32) + place, &kept);
}

SK_INLINE void pack_sites(const sk_distance_job *job) {
    const sk_field *field = &job->field;
    const sk_view *input = &field->batch.input;
    const uint64_t rows = sk_row_count(&field->batch), words = SK_CEIL_DIV(rows * field->pitch, 32);
    if (grid_thread() < SK_X) job->any_far[grid_thread()] = 0;
    if (job->are_bytes) {
        FOR_GRID(index, words) pack_byte_word(field, index);
        return;
    }
    const uint32_t size = field->asked.labelling.input_size;
    const bool aligned = !(((uintptr_t)input->data | input->strides[SK_IMAGE] |
                            input->strides[SK_Z] | input->strides[SK_Y] | input->strides[SK_X]) &
                           (size - 1));
    FOR_GRID(thread, WARP_LANES * (field->pitch < 32 ? words : rows * turns_a_row(field))) {
        if (aligned && size == 4)
            pack_elements(field, thread / WARP_LANES, true, 4);
        else
            pack_elements(field, thread / WARP_LANES, false, size);
    }
}

// ---- Stops: a row for each warp, and a word for each lane ----

// The greatest value of the earlier lanes, or `carried`, which then becomes the greatest of all.
SK_INLINE int32_t greatest_before(int32_t value, int32_t *carried) {
    UNROLL
    for (uint32_t step = 1; step < WARP_LANES; step *= 2) {
        const int32_t earlier = (int32_t)warp_read_earlier((uint32_t)value, step, WARP_LANES);
        value = SK_MAX(value, earlier);
    }
    value = SK_MAX(value, *carried);
    const int32_t earlier = (int32_t)warp_read_earlier((uint32_t)value, 1, WARP_LANES),
                  found = lane_index() ? earlier : *carried;
    *carried = (int32_t)warp_read((uint32_t)value, WARP_LANES - 1, WARP_LANES);
    return found;
}

// Carries the stops along a row, in both directions. Around a periodic one they go twice.
SK_INLINE void find_stops(const sk_distance_job *job) {
    const sk_field *field = &job->field;
    const int32_t count = (int32_t)(field->pitch / 32), width = (int32_t)field->batch.width;
    if (is_all_settled(job)) return;
    FOR_GRID(thread, WARP_LANES * sk_row_count(&field->batch)) {
        sk_row_word *words = field->words + thread / WARP_LANES * count;
        int32_t before = SK_NONE_BEFORE, minus_after = -SK_NONE_AFTER;
        for (int turn = 0; turn <= sk_wraps(&field->batch, SK_X); turn++) {
            if (before != SK_NONE_BEFORE) before -= width;
            if (minus_after != -SK_NONE_AFTER) minus_after -= width;
            for (int32_t i = (int32_t)lane_index(); i - (int32_t)lane_index() < count;
                 i += WARP_LANES) {
                const int32_t k = count - 1 - i;
                const bool exists = i < count;
                const uint32_t edges = exists ? words[i].edges : 0;
                const int32_t last = sk_last_stop(exists ? words[i].sites : 0, edges, 32 * i),
                              first = exists ? sk_first_stop(words[k].sites, words[k].edges, 32 * k)
                                             : SK_NONE_AFTER;
                const int32_t own_before = greatest_before(last, &before),
                              own_after = -greatest_before(-first, &minus_after);
                if (!exists) continue;
                words[i].before = edges & 1 ? 32 * i - 1 : own_before;
                words[k].after = own_after;
            }
        }
    }
}
