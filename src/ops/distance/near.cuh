// Settles the tiles whose objects are thin. Each pixel searches outward from its own row, and stops
// once the way alone costs more than its best. A thread has two neighbouring columns, as the halves
// of one register.
#pragma once

#include "ops/distance/columns.cuh"

enum { HALO_ROWS = SK_TILE_ROWS + 2 * SK_HALO, TOO_FAR = 0x7fff, BOTH_HALVES = 0x10001 };

typedef struct {
    uint32_t costs[HALO_ROWS][WARP_LANES];
    uint32_t sites[HALO_ROWS][4]; // the tile's two words, and those on either side
} near_tile;

SK_INLINE near_tile *shared_near(void) { return (near_tile *)shared_memory(); }

// Loads the sites, if the sweep needs them. Returns whether this thread has seen an edge.
SK_INLINE bool load_masks(const sk_distance_job *job, const column *c, int32_t top, int32_t rows,
                          int axis) {
    const sk_field *field = &job->field;
    const uint32_t *edges = field->edges[axis];
    uint32_t seen = 0;
    for (int32_t i = (int32_t)thread_index(); i < 4 * rows && (axis == SK_Y || edges);
         i += THREADS) {
        const int32_t row = top - SK_HALO + i / 4, place = i % 4 - 1,
                      x = c->top.at[SK_X] + 32 * place;
        const bool exists =
            (uint32_t)row < (uint32_t)job->sweep.length && (uint32_t)x < field->pitch;
        const uint64_t word = (c->bit + (uint32_t)row * c->bit_step) / 32 + place;
        if (exists && edges) seen |= edges[word];
        if (axis == SK_Z) continue;
        const uint2 none = {0, 0}, masks = exists ? *(const uint2 *)&field->words[word] : none;
        shared_near()->sites[i / 4][i % 4] = masks.x;
        seen |= masks.y;
    }
    return seen;
}

// The steps to the nearest site of a row, from bit `at` of the middle word; 32 if it is farther.
SK_INLINE uint32_t steps_in_row(const uint32_t *words, uint32_t at) {
    return leading_zeros(reverse_bits(funnel_right(words[1], words[2], at)) |
                         funnel_left(words[0], words[1], 31 - at));
}

SK_INLINE uint32_t costs_from_sites(const sk_distance_job *job, int32_t line) {
    const uint32_t *from = shared_near()->sites[line] + lane_index() / 16,
                   words[3] = {from[0], from[1], from[2]};
    const uint32_t at = 2 * lane_index() % 32, first = steps_in_row(words, at),
                   second = steps_in_row(words, at + 1);
    return (first * first | second * second << 16) * (uint32_t)job->field.metric.weights[SK_X];
}

SK_INLINE uint32_t costs_from_planes(const sk_distance_job *job, const column *c, int32_t row) {
    const uint32_t x = 2 * lane_index(),
                   left = (uint32_t)(job->field.batch.width - c->top.at[SK_X]);
    if ((uint32_t)row >= (uint32_t)job->sweep.length) return TOO_FAR * BOTH_HALVES;
    const uint32_t *from =
        (const uint32_t *)job->field.plane_costs + c->pixel + (uint32_t)row * c->pixel_step + x;
    const uint32_t first = x < left ? from[0] : 0, second = x + 1 < left ? from[1] : 0;
    return SK_MIN(first, TOO_FAR) | SK_MIN(second, TOO_FAR) << 16;
}

enum { GROUP = 4 }; // rows that a thread searches from at once, and steps between its checks

// Returns the greatest of the costs that it leaves in `best`.
SK_INLINE uint32_t search_outward(uint32_t best[GROUP], int32_t line, int32_t rows, uint32_t weight,
                                  uint32_t valid) {
    const uint32_t *own = &shared_near()->costs[line][lane_index()];
    uint32_t up[GROUP], down[GROUP];
    UNROLL
    for (int i = 0; i < GROUP; i++)
        best[i] = (up[i] = down[i] = own[i * WARP_LANES]) & (i < rows ? valid : 0);
    NO_UNROLL
    for (int32_t done = 0;; done += GROUP) {
        const uint32_t pair =
                           max_halves(max_halves(best[0], best[1]), max_halves(best[2], best[3])),
                       most = SK_MAX(pair & 0xffff, pair >> 16);
        if (most <= weight * (done + 1) * (done + 1) || done == SK_HALO) return most;
        UNROLL
        for (int step = 1; step <= GROUP; step++) {
            // The two windows slide by a row, and the new row takes the place of the one that left.
            const int32_t k = done + step;
            up[GROUP - step] = own[-k * WARP_LANES];
            down[step - 1] = own[(GROUP - 1 + k) * WARP_LANES];
            UNROLL
            for (int i = 0; i < GROUP; i++)
                best[i] = add_and_min_halves(
                    min_halves(up[(i + GROUP - step) % GROUP], down[(i + step) % GROUP]),
                    weight * BOTH_HALVES * k * k, best[i]);
        }
    }
}

// Puts those of a thread's pixels that exist: of so many rows, and with so many columns `left`.
SK_INLINE void put_group(const sk_distance_job *job, const target *out, const uint32_t best[GROUP],
                         int32_t rows, int32_t left) {
    const float root_unit = job->field.metric.float_root_unit;
    uint2 pairs[GROUP];
    UNROLL
    for (int i = 0; i < GROUP; i++) pairs[i].x = best[i] & 0xffff, pairs[i].y = best[i] >> 16;
    if (job->sweep.puts == SK_PUTS_ROOTS) {
        UNROLL
        for (int i = 0; i < GROUP; i++) {
            pairs[i].x = sk_bits_of_float(sk_small_root(pairs[i].x, root_unit));
            pairs[i].y = sk_bits_of_float(sk_small_root(pairs[i].y, root_unit));
        }
    }
    char *to = out->first;
    if (rows >= GROUP && left > 1 && out->x_stride == 4 &&
        !(((uintptr_t)to | out->row_stride) & 7)) {
        UNROLL
        for (int i = 0; i < GROUP; i++, to += out->row_stride) *(uint2 *)to = pairs[i];
        return;
    }
    UNROLL
    for (int i = 0; i < GROUP; i++, to += out->row_stride) {
        if (i < rows && left > 0) *(uint32_t *)to = pairs[i].x;
        if (i < rows && left > 1) *(uint32_t *)(to + out->x_stride) = pairs[i].y;
    }
}

// Returns whether this thread has met a pixel that it cannot settle.
SK_INLINE bool sweep_tile(const sk_distance_job *job, const column *c, int32_t top, int axis) {
    const int32_t rows = SK_MIN(job->sweep.length - top, SK_TILE_ROWS),
                  lines = SK_ROUND_UP(rows, GROUP) + 2 * SK_HALO,
                  warp = (int32_t)thread_index() / WARP_LANES,
                  left =
                      (int32_t)job->field.batch.width - c->top.at[SK_X] - 2 * (int32_t)lane_index();
    if (block_barrier_any(load_masks(job, c, top, lines, axis))) return true;
    UNROLL_BY(8)
    for (int32_t line = warp; line < lines; line += WARPS) {
        const int32_t row = top - SK_HALO + line;
        shared_near()->costs[line][lane_index()] =
            axis == SK_Y ? costs_from_sites(job, line) : costs_from_planes(job, c, row);
    }
    block_barrier();

    const uint32_t weight = (uint32_t)job->sweep.weight, valid = left > 1   ? ~0u
                                                                 : left > 0 ? 0xffff
                                                                            : 0;
    // A row's cost stops rising at 32 steps, so only smaller results are sure.
    const uint32_t sure =
        SK_HALO * SK_HALO *
        (axis == SK_Y ? SK_MIN(weight, (uint32_t)job->field.metric.weights[SK_X]) : weight);
    target out = find_target(job, c, axis);
    out.first += 2 * lane_index() * out.x_stride + (top + GROUP * warp) * out.row_stride;
    NO_UNROLL
    for (int32_t row = GROUP * warp; row < rows; row += GROUP * WARPS) {
        uint32_t best[GROUP];
        if (search_outward(best, SK_HALO + row, rows - row, weight, valid) >= sure) return true;
        put_group(job, &out, best, rows - row, left);
        out.first += GROUP * WARPS * out.row_stride;
    }
    return false;
}

// A block for each tile.
SK_INLINE void sweep_near(const sk_distance_job *job) {
    if (WIDE_IDS) return; // never launched: such weights are far too large
    uint64_t slice = block_index();
    const int32_t x = SK_TILE_COLUMNS *
                      (int32_t)take_digit(
                          &slice, SK_CEIL_DIV((uint32_t)job->field.batch.width, SK_TILE_COLUMNS)),
                  top = SK_TILE_ROWS *
                        (int32_t)take_digit(&slice,
                                            SK_CEIL_DIV((uint32_t)job->sweep.length, SK_TILE_ROWS));
    const column c = find_column(job, slice, x, job->sweep.axis);
    const bool far = block_barrier_any(job->sweep.axis == SK_Y ? sweep_tile(job, &c, top, SK_Y)
                                                               : sweep_tile(job, &c, top, SK_Z));
    if (thread_index()) return;
    job->far_tiles[block_index()] = far;
    if (far) job->any_far[job->sweep.axis] = true;
}
