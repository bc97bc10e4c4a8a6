// Where a sweep's columns lie on a GPU, and the costs of their rows.
#pragma once

#include "device/grid.cuh"
#include "ops/distance/jobs.h"
#include "ops/distance/results.h"

SK_INLINE sk_pixel pixel_of_row(const sk_field *field, uint64_t row, int32_t x) {
    const int32_t y = (int32_t)take_digit(&row, (uint32_t)field->batch.height),
                  z = field->batch.depth > 1
                          ? (int32_t)take_digit(&row, (uint32_t)field->batch.depth)
                          : 0;
    const sk_pixel p = {(int64_t)row, {0, z, y, x}};
    return p;
}

typedef struct {
    sk_pixel top;
    uint64_t slice;
    uint64_t bit, bit_step;     // in the masks
    uint64_t pixel, pixel_step; // in the planes' costs
} column;

SK_INLINE column find_column(const sk_distance_job *job, uint64_t slice, int32_t x, int axis) {
    const sk_field *field = &job->field;
    const uint64_t row_step = axis == SK_Z ? field->batch.height : 1;
    uint64_t image = slice;
    const int32_t other = (int32_t)take_digit(
        &image, (uint32_t)(axis == SK_Z ? field->batch.height : field->batch.depth));
    const sk_pixel top = {(int64_t)image,
                          {0, axis == SK_Z ? 0 : other, axis == SK_Z ? other : 0, x}};
    const uint64_t row = sk_row_of(field, &top);
    const column found = {top,
                          slice,
                          row * field->pitch + x,
                          row_step * field->pitch,
                          row * field->batch.width + x,
                          row_step * field->batch.width};
    return found;
}

// A plain field has rows of whole words, no edges and no periodic axis.
SK_INLINE bool is_plain(const sk_field *field) {
    return field->pitch >= 32 && !field->has_edges && !field->batch.wraps;
}

// What is loaded for a row: within planes its word, and through them its cost.
typedef struct {
    sk_row_word word;
    uint32_t bit;
    sk_cost cost;
} fetched;

SK_INLINE fetched fetch(const sk_distance_job *job, const column *c, int32_t row, int axis,
                        bool plain) {
    const sk_field *field = &job->field;
    const uint32_t within = (uint32_t)(plain ? row : sk_unwrap(row, job->sweep.length));
    fetched loaded = {{0, 0, 0, 0}, (uint32_t)c->bit % 32, 0};
    if (axis == SK_Z) {
        loaded.cost = ((const sk_cost *)field->plane_costs + c->pixel)[within * c->pixel_step];
    } else if (plain) {
        const uint32_t row_bytes = (uint32_t)(field->pitch / 32 * sizeof(sk_row_word));
        loaded.word = *(const sk_row_word *)((const char *)(field->words + c->bit / 32) +
                                             (uint64_t)within * row_bytes);
        loaded.word.edges = 0;
    } else {
        const uint64_t bit = c->bit + within * c->bit_step;
        loaded.word = sk_word_at(field, bit, c->top.at[SK_X]);
        loaded.bit = bit % 32;
    }
    return loaded;
}

// Where distances are long, most words have only sites, or none.
SK_INLINE sk_cost cost_of(const sk_distance_job *job, const column *c, fetched loaded, int axis) {
    if (axis == SK_Z) return loaded.cost;
    const sk_row_word word = loaded.word;
    const int32_t x = c->top.at[SK_X];
    int32_t steps = SK_MIN(x - word.before, word.after - x) & (int32_t)~word.sites;
    if (__builtin_expect(word.sites + 1 > 1 || word.edges, false)) {
        const int32_t left = x - sk_stop_before(word, loaded.bit, x),
                      right = sk_stop_after(word, loaded.bit, x) - x;
        steps = SK_MIN(left, right);
    }
    return steps > SK_LONGEST_AXIS ? SK_NO_COST
                                   : (sk_cost)job->field.metric.weights[SK_X] * steps * steps;
}

// Whether there is an edge between a row and the one before.
SK_INLINE bool has_edge_at(const sk_distance_job *job, const column *c, int32_t row, int axis,
                           bool plain) {
    const uint32_t *edges = job->field.edges[axis];
    return !plain && edges &&
           sk_has_bit(edges, c->bit + (uint32_t)sk_unwrap(row, job->sweep.length) * c->bit_step);
}

// Where a sweep that puts plain numbers has those of a column.
typedef struct {
    char *first;
    int64_t row_stride, x_stride;
} target;

SK_INLINE target find_target(const sk_distance_job *job, const column *c, int axis) {
    const sk_view *output = &job->field.batch.output;
    const target last = {sk_pixel_address(output, &c->top), output->strides[axis],
                         output->strides[SK_X]},
                 planes = {(char *)((sk_cost *)job->field.plane_costs + c->pixel),
                           (int64_t)(c->pixel_step * sizeof(sk_cost)), sizeof(sk_cost)};
    return job->sweep.is_last ? last : planes;
}

SK_INLINE uint8_t *far_flag(const sk_distance_job *job, uint64_t slice, int32_t row, int32_t x) {
    const uint32_t down = SK_CEIL_DIV((uint32_t)job->sweep.length, SK_TILE_ROWS),
                   across = SK_CEIL_DIV((uint32_t)job->field.batch.width, SK_TILE_COLUMNS);
    return job->far_tiles + (slice * down + (uint32_t)row / SK_TILE_ROWS) * across +
           (uint32_t)x / SK_TILE_COLUMNS;
}

SK_INLINE bool is_all_settled(const sk_distance_job *job) {
    return job->far_tiles && !job->any_far[job->sweep.axis];
}
