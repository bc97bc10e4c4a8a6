// Counts the local patterns along each component's outline, a word at a time, and notes how far
// each of its lines reaches.
#pragma once

#include "shapes/job.h"

// Whether neighbour n lies at the pixel's own place along every axis, or at that of `cell`.
SK_INLINE bool sk_shares_cell(int n, int cell) {
    return (n / 9 == 1 || n / 9 == cell / 9) && (n / 3 % 3 == 1 || n / 3 % 3 == cell / 3 % 3) &&
           (n % 3 == 1 || n % 3 == cell % 3);
}

SK_INLINE int sk_direction_of(int n) {
    return (n / 9 != 1) << 2 | (n / 3 % 3 != 1) << 1 | (n % 3 != 1);
}

// With all neighbours, a component is closed squares or cubes. Their corners, edges and faces are
// numbered like the neighbours beyond them, and each counts for the first pixel that has it. With
// faces only, its pixels are points, and each counts for the edges, squares and cube that end at
// it.
SK_INLINE int sk_count_euler(const uint32_t *masks, uint32_t pixels, sk_reach reach,
                             bool faces_only) {
    const int first = sk_first_neighbour(reach), axes = reach == SK_IN_VOLUMES ? 3 : 2;
    int total = 0;
    SK_UNROLLED
    for (int cell = first; cell < 27 - first; cell++) {
        if (faces_only && !sk_shares_cell(cell, 0)) continue;
        uint32_t counted = pixels;
        SK_UNROLLED
        for (int n = first; n < SK_ITSELF; n++)
            if (sk_shares_cell(n, cell)) counted &= faces_only ? masks[n] : ~masks[n];
        const int direction = sk_direction_of(cell),
                  moved = direction + direction / 2 + direction / 4;
        total += (moved + (faces_only ? 0 : axes)) % 2 ? -sk_count_bits(counted)
                                                       : sk_count_bits(counted);
    }
    return total;
}

// For each pixel, how many of four masks have it, in binary.
typedef struct {
    uint32_t ones, twos;
} sk_bit_count;

// Four count as none.
SK_INLINE sk_bit_count sk_count_four(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    const sk_bit_count count = {a ^ b ^ c ^ d, (a & b) ^ (c & d) ^ ((a ^ b) & (c ^ d))};
    return count;
}

// For each neighbour in line `y` of three, the pixels for which it is a border pixel of the same
// component. The last arguments say for which it is one of any.
SK_INLINE void sk_near_borders(const uint32_t *masks, int y, uint32_t west, uint32_t middle,
                               uint32_t east, uint32_t near[9]) {
    near[3 * y] = masks[9 + 3 * y] & west;
    near[3 * y + 1] = masks[10 + 3 * y] & middle;
    near[3 * y + 2] = masks[11 + 3 * y] & east;
}

// Where there is no word beyond, this one is read instead, and the masks leave it out.
SK_INLINE void sk_find_borders(const sk_shape_job *job, const sk_scanline *line, uint64_t column,
                               const uint32_t *masks, uint32_t near[9]) {
    const int64_t count = sk_mask_count(SK_IN_PLANES), across = (int64_t)job->line_words * count,
                  west = column ? -count : 0, east = column + 1 < job->line_words ? count : 0,
                  lines[] = {line->y ? -across : 0, 0,
                             line->y + 1 < job->painted.batch.height ? across : 0};
    SK_UNROLLED
    for (int y = 0; y < 3; y++) {
        const uint32_t *border = masks + sk_end_neighbour(SK_IN_PLANES) + lines[y];
        sk_near_borders(masks, y, *border << 1 | border[west] >> 31, *border,
                        *border >> 1 | border[east] << 31, near);
    }
}

// Sorts border pixels by the numbers of those beside them and diagonal to them, as Benkrid and
// Crookes's estimate of the perimeter does.
SK_INLINE void sk_sort_steps(const uint32_t near[9], uint32_t steps[3]) {
    const sk_bit_count beside = sk_count_four(near[1], near[3], near[5], near[7]),
                       diagonal = sk_count_four(near[0], near[2], near[6], near[8]);
    const uint32_t border = near[4], none_beside = ~(near[1] | near[3] | near[5] | near[7]),
                   one_beside = beside.ones & ~beside.twos,
                   three_diagonal = diagonal.ones & diagonal.twos,
                   four_diagonal = near[0] & near[2] & near[6] & near[8];
    steps[0] = border & beside.twos & ~three_diagonal & ~four_diagonal;
    steps[1] =
        border & ((none_beside & diagonal.twos & ~diagonal.ones) | (one_beside & three_diagonal));
    steps[2] = border & one_beside & (diagonal.ones ^ diagonal.twos);
}

// A GPU is spared the atomics that would add nothing.
SK_INLINE void sk_count(sk_u64 *total, int count) {
#ifdef SK_KERNEL_CODE
    if (!count) return;
#endif
    sk_add(total, (sk_u64)(int64_t)count);
}

// A component has a vertex for each of its lines on the right, and then one for each on the left.
SK_INLINE void sk_note_reach(const sk_shape_job *job, uint64_t row, int64_t y, int64_t first,
                             int64_t end) {
    const sk_region *region = sk_region_of(job, row);
    sk_vertex *right =
        job->vertices + job->tallies[row].first_vertex + (y - sk_first_along(region, SK_Y));
    sk_reach_to(right, (uint32_t)end);
    sk_reach_to(right + sk_length_along(region, SK_Y),
                (uint32_t)(job->painted.batch.width - first));
}

SK_INLINE void sk_count_steps(sk_tally *tally, const uint32_t steps[3], uint32_t pixels) {
    SK_UNROLLED
    for (int i = 0; i < 3; i++) sk_count(&tally->steps[i], sk_count_bits(pixels & steps[i]));
}

// These counts need only the masks of earlier neighbours.
SK_INLINE void sk_count_cells(const sk_shape_job *job, sk_tally *tally, const uint32_t *masks,
                              uint32_t pixels, sk_reach reach) {
    if (job->needs & SK_NEEDS_EULER)
        sk_count(&tally->euler_number, job->faces_only
                                           ? sk_count_euler(masks, pixels, reach, true)
                                           : sk_count_euler(masks, pixels, reach, false));
    if (!(job->needs & SK_NEEDS_CROSSINGS)) return;
    int crossings[SK_DIRECTIONS] = {0};
    SK_UNROLLED
    for (int n = sk_first_neighbour(reach); n < SK_ITSELF; n++)
        crossings[sk_direction_of(n)] += sk_count_bits(pixels & ~masks[n]);
    const int directions = reach == SK_IN_PLANES ? 4 : SK_DIRECTIONS;
    SK_UNROLLED
    for (int i = 1; i < directions; i++) sk_count(&tally->crossings[i], crossings[i]);
}

// A pixel that has all its neighbours adds nothing to any count.
SK_INLINE void sk_trace_word(const sk_shape_job *job, const sk_scanline *line, uint64_t column,
                             sk_reach reach) {
    const uint32_t *masks = sk_masks_of(job, line->index * job->line_words + column, reach);
    const int64_t x = 32 * (int64_t)column;
    uint32_t inner = ~0u, steps[3] = {0, 0, 0};
    SK_UNROLLED
    for (int n = sk_first_neighbour(reach); n < sk_end_neighbour(reach); n++) inner &= masks[n];
    uint32_t left = masks[SK_ITSELF] & ~inner;
    if (reach == SK_IN_PLANES && left && job->needs & SK_NEEDS_STEPS) {
        uint32_t near[9];
        sk_find_borders(job, line, column, masks, near);
        sk_sort_steps(near, steps);
    }
    for (sk_stretch own; left;) {
        if (!sk_take_stretch(job, line, x, masks, &left, &own)) continue;
        sk_count_cells(job, &job->tallies[own.row], masks, own.pixels, reach);
        if (reach != SK_IN_PLANES) continue;
        sk_count_steps(&job->tallies[own.row], steps, own.pixels);
        if (job->needs & SK_NEEDS_VERTICES)
            sk_note_reach(job, own.row, line->y, x + sk_lowest_bit(own.pixels),
                          x + sk_highest_bit(own.pixels) + 1);
    }
}
