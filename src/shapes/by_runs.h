// Traces a plane's outlines on the CPU from its runs, which spares painting and comparing labels.
//
// It keeps the masks of only a few lines. Neighbours first count as equal wherever both are in
// runs, and are then parted where those have different labels.
#pragma once

#include "core/interrupt.h"
#include "shapes/patterns.h"

// Each mask has a word of zeros before it, and two after it.
typedef struct {
    uint32_t *own, *border;
    uint32_t *north_west, *north, *north_east, *west; // the pixels whose label that one shares
    const sk_labelled_run *first, *end;
} line_masks;

// The 32 pixels from `x` on.
SK_INLINE uint32_t bits_from(const uint32_t *mask, uint32_t x) {
    return (uint32_t)(sk_load_bits((const char *)(mask + x / 32), 8) >> x % 32);
}

SK_INLINE uint32_t first_pixels(int32_t count) { return count < 32 ? (1u << count) - 1 : ~0u; }

SK_INLINE void flip_range(uint32_t *mask, int32_t first, int32_t end) {
    for (; first < end; first += 32) {
        const uint64_t bits = (uint64_t)first_pixels(end - first) << (uint32_t)first % 32;
        mask[(uint32_t)first / 32] ^= (uint32_t)bits;
        mask[(uint32_t)first / 32 + 1] ^= (uint32_t)(bits >> 32);
    }
}

// The bits of each pixel's neighbour to one side.
SK_INLINE uint32_t west_of(const uint32_t *word) { return word[0] << 1 | word[-1] >> 31; }
SK_INLINE uint32_t east_of(const uint32_t *word) { return word[0] >> 1 | word[1] << 31; }

// No two masks overlap, which lets these loops be vectorised.
#ifdef __clang__
#define INDEPENDENT_TURNS _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT_TURNS _Pragma("GCC ivdep")
#endif
#define FOR_LINE(i) INDEPENDENT_TURNS for (int64_t(i) = 0; (i) < words; (i)++)

SK_INLINE void compare_line(const line_masks line, const line_masks above, int64_t words) {
    FOR_LINE(i) line.own[i] = 0;
    for (const sk_labelled_run *run = line.first; run < line.end; run++)
        flip_range(line.own, run->first, run->end);
    FOR_LINE(i) {
        line.north_west[i] = line.own[i] & west_of(above.own + i);
        line.north[i] = line.own[i] & above.own[i];
        line.north_east[i] = line.own[i] & east_of(above.own + i);
        line.west[i] = line.own[i] & west_of(line.own + i);
    }
    const sk_labelled_run *nearest = above.first;
    for (const sk_labelled_run *run = line.first; run < line.end; run++) {
        const int32_t first = run->first, end = run->end;
        line.west[(uint32_t)first / 32] &= ~(1u << (uint32_t)first % 32);
        while (nearest < above.end && nearest->end < first) nearest++;
        for (const sk_labelled_run *up = nearest; up < above.end && up->first <= end; up++) {
            if (up->label == run->label) continue;
            flip_range(line.north_west, SK_MAX(up->first + 1, first), SK_MIN(up->end + 1, end));
            flip_range(line.north, SK_MAX(up->first, first), SK_MIN(up->end, end));
            flip_range(line.north_east, SK_MAX(up->first - 1, first), SK_MIN(up->end - 1, end));
        }
    }
}

// A word's masks, indexed by neighbour. Those of later neighbours are theirs of this one.
SK_INLINE void masks_at(const line_masks *line, const line_masks *below, int64_t i,
                        uint32_t masks[18]) {
    masks[SK_NORTH - 1] = line->north_west[i];
    masks[SK_NORTH] = line->north[i];
    masks[SK_NORTH + 1] = line->north_east[i];
    masks[SK_WEST] = line->west[i];
    masks[SK_ITSELF] = line->own[i];
    masks[SK_EAST] = east_of(line->west + i);
    masks[SK_SOUTH - 1] = west_of(below->north_east + i);
    masks[SK_SOUTH] = below->north[i];
    masks[SK_SOUTH + 1] = east_of(below->north_west + i);
}

SK_INLINE void find_border(const line_masks line, const line_masks below, int64_t words) {
    FOR_LINE(i) {
        uint32_t masks[18];
        masks_at(&line, &below, i, masks);
        line.border[i] = sk_border_pixels(masks);
    }
}

// For the middle one of three lines.
SK_INLINE void find_steps(const line_masks above, const line_masks line, const line_masks below,
                          uint32_t *steps, int64_t words) {
    FOR_LINE(i) {
        const uint32_t *const borders[] = {above.border + i, line.border + i, below.border + i};
        uint32_t masks[18], near[9], sorted[3];
        masks_at(&line, &below, i, masks);
        SK_UNROLLED
        for (int y = 0; y < 3; y++)
            sk_near_borders(masks, y, west_of(borders[y]), *borders[y], east_of(borders[y]), near);
        sk_sort_steps(near, sorted);
        SK_UNROLLED
        for (int kind = 0; kind < 3; kind++)
            steps[kind * sk_padded_words(words) + i] = sorted[kind];
    }
}

SK_INLINE void count_line(const sk_shape_job *job, const line_masks *line, const uint32_t *steps) {
    const int64_t pitch = sk_padded_words((int64_t)job->line_words);
    for (const sk_labelled_run *run = line->first; run < line->end; run++) {
        const uint64_t row = run->label - 1;
        if (row < job->first_row || row >= job->end_row) continue;
        if (job->needs & SK_NEEDS_VERTICES) sk_note_reach(job, row, run->y, run->first, run->end);
        for (int32_t x = run->first; job->needs & SK_NEEDS_STEPS && x < run->end; x += 32) {
            const uint32_t sorted[] = {bits_from(steps, x), bits_from(steps + pitch, x),
                                       bits_from(steps + 2 * pitch, x)};
            sk_count_steps(&job->tallies[row], sorted, first_pixels(run->end - x));
        }
        for (int32_t x = run->first; job->needs & SK_NEEDS_CELLS && x < run->end; x += 32) {
            const uint32_t masks[] = {[SK_NORTH - 1] = bits_from(line->north_west, x),
                                      bits_from(line->north, x),
                                      bits_from(line->north_east, x),
                                      bits_from(line->west, x)};
            sk_count_cells(job, &job->tallies[row], masks, first_pixels(run->end - x),
                           SK_IN_PLANES);
        }
    }
}

static void trace_runs(const sk_shape_job *given, uint64_t first_line, uint64_t end_line) {
    const sk_shape_job copy = *given, *job = &copy;
    const int64_t words = (int64_t)job->line_words, pitch = sk_padded_words(words);
    const sk_labelled_run *runs = job->painted.runs;
    size_t before; // the last run that lies too high to matter
    SK_LAST_WHERE(before, job->painted.run_count + 1, runs[before].y < (int64_t)first_line - 2);
    const sk_labelled_run *next = runs + before + 1;
    uint32_t *memory = job->line_masks + 1;
    line_masks lines[SK_KEPT_LINES];
    for (int i = 0; i < SK_KEPT_LINES; i++, memory += SK_MASKS_A_LINE * pitch)
        lines[i] = (line_masks){memory,
                                memory + pitch,
                                memory + 2 * pitch,
                                memory + 3 * pitch,
                                memory + 4 * pitch,
                                memory + 5 * pitch};
#define LINE(y) lines[(uint64_t)(y) % SK_KEPT_LINES]
    for (int64_t y = (int64_t)first_line - 4; y < (int64_t)end_line; y++) {
        if (y % 64 == 63 && sk_check_interrupt()) return;
        LINE(y + 2).first = next;
        while (y + 2 >= 0 && next->y == y + 2) next++;
        LINE(y + 2).end = next;
        if (job->needs & (SK_NEEDS_STEPS | SK_NEEDS_CELLS))
            compare_line(LINE(y + 2), LINE(y + 1), words);
        if (job->needs & SK_NEEDS_STEPS) find_border(LINE(y + 1), LINE(y + 2), words);
        if (y < (int64_t)first_line || LINE(y).first == LINE(y).end) continue;
        if (job->needs & SK_NEEDS_STEPS)
            find_steps(LINE(y - 1), LINE(y), LINE(y + 1), memory, words);
        count_line(job, &LINE(y), memory);
    }
}
