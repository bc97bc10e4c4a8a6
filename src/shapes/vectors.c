// The passes on the CPU. This file is compiled for each instruction set.
#include "core/interrupt.h"
#include "core/lanes.h"
#include "shapes/by_runs.h"
#include "shapes/passes.h"
#include "shapes/patterns.h"
#include "shapes/rows.h"

#define FOR_VECTORS(i) _Pragma("GCC unroll 8") for (int(i) = 0; (i) < 32; (i) += LANES)

// Whether to go on to a word. One in many checks for an interrupt.
SK_INLINE bool goes_on(uint64_t *words) { return ++*words % (1 << 15) || !sk_check_interrupt(); }

SK_INLINE void next_line(const sk_image_batch *batch, sk_scanline *line) {
    line->index++;
    if (++line->y == batch->height) line->y = 0, line->z++;
}

// The labels below a word's are likely to be needed soon, and are seldom in a cache.
SK_INLINE void fetch_below(const sk_shape_job *job, const sk_scanline *line, uint64_t column) {
    enum { LINES_AHEAD = 3 };
    const uintptr_t below =
        (uintptr_t)sk_labels_of(&job->painted, line) +
        (LINES_AHEAD * job->painted.batch.width + 32 * column) * sizeof(uint32_t);
    __builtin_prefetch((void *)below);
    __builtin_prefetch((void *)(below + 64));
}

// Runs a statement for each word. The job is a copy, so that no store can seem to change it.
#define FOR_WORDS(statement)                                                                       \
    const sk_shape_job copy = *given, *job = &copy;                                                \
    uint64_t words = 0;                                                                            \
    for (sk_scanline line = sk_scanline_at(&job->painted.batch, first_line);                       \
         line.index < end_line; next_line(&job->painted.batch, &line))                             \
        for (uint64_t column = 0; column < job->line_words; column++) {                            \
            if (!goes_on(&words)) return;                                                          \
            statement;                                                                             \
        }

#define FOR_LABELLED_WORDS(statement)                                                              \
    FOR_WORDS(                                                                                     \
        if (sk_masks_of(job, line.index * job->line_words + column, job->reach)[SK_ITSELF]) {      \
            fetch_below(job, &line, column);                                                       \
            statement;                                                                             \
        })

// Defines a pass that runs a statement for each row.
#define ROW_PASS(name, ...)                                                                        \
    static void name(const sk_shape_job *job, uint64_t first_line, uint64_t end_line) {            \
        (void)first_line, (void)end_line;                                                          \
        for (uint64_t row = job->first_row; row < job->end_row && !sk_check_interrupt_at(row);     \
             row++)                                                                                \
            __VA_ARGS__;                                                                           \
    }

SK_INLINE void compare_word(const sk_shape_job *job, const sk_scanline *line, uint64_t column,
                            sk_reach reach) {
    const sk_image_batch *batch = &job->painted.batch;
    const int64_t x = 32 * (int64_t)column;
    const uint32_t *labels = sk_labels_of(&job->painted, line) + x;
    uint32_t *masks = sk_masks_of(job, line->index * job->line_words + column, reach), own = 0;
    FOR_VECTORS(i) own |= bits_of(load(labels + i) == 0) << i;
    masks[SK_ITSELF] = own = ~own & sk_pixels_with(batch, x, SK_ITSELF);
    const uint32_t neighbours = sk_neighbours_of_line(batch, line);
    const bool is_inner = x && x + 32 < batch->width;
    if (own) {
        SK_UNROLLED
        for (int n = sk_first_neighbour(reach); n < sk_end_neighbour(reach); n++) {
            if (n == SK_ITSELF) continue;
            const uint32_t *others = labels + sk_step_to_neighbour(batch, n);
            uint32_t equal = 0;
            if (neighbours >> n & 1)
                FOR_VECTORS(i) equal |= bits_of(load(labels + i) == load(others + i)) << i;
            masks[n] = own & equal & (is_inner ? ~0u : sk_pixels_with(batch, x, n));
        }
    }
    if (reach == SK_IN_PLANES) masks[sk_end_neighbour(reach)] = own ? sk_border_pixels(masks) : 0;
}

SK_INLINE void compare_within(const sk_shape_job *given, uint64_t first_line, uint64_t end_line,
                              sk_reach reach) {
    FOR_WORDS(fetch_below(job, &line, column); compare_word(job, &line, column, reach))
}

static void compare_labels(const sk_shape_job *job, uint64_t first_line, uint64_t end_line) {
    if (job->reach == SK_ALONG_LINES) compare_within(job, first_line, end_line, SK_ALONG_LINES);
    if (job->reach == SK_IN_PLANES) compare_within(job, first_line, end_line, SK_IN_PLANES);
    if (job->reach == SK_IN_VOLUMES) compare_within(job, first_line, end_line, SK_IN_VOLUMES);
}

static void trace_outlines(const sk_shape_job *given, uint64_t first_line, uint64_t end_line) {
    FOR_LABELLED_WORDS(job->reach == SK_IN_PLANES
                           ? sk_trace_word(job, &line, column, SK_IN_PLANES)
                           : sk_trace_word(job, &line, column, SK_IN_VOLUMES))
}

static void sum_channel(const sk_shape_job *given, uint64_t first_line, uint64_t end_line) {
    FOR_LABELLED_WORDS(
        SK_WITH_CONSTANT_SIZE(job->intensity_size, sk_visit_intensities, job, &line, column, true))
}

static void spread_channel(const sk_shape_job *given, uint64_t first_line, uint64_t end_line) {
    FOR_LABELLED_WORDS(SK_WITH_CONSTANT_SIZE(job->intensity_size, sk_visit_intensities, job, &line,
                                             column, false));
}

// clang-format off
ROW_PASS(place_rows, sk_place_row(job, row))
ROW_PASS(finish_outlines, sk_finish_outline(job, row))
ROW_PASS(note_means, sk_note_mean(job, row))
ROW_PASS(find_medians, job->tallies[row].median = sk_find_median(job, row))
ROW_PASS(finish_channel, sk_finish_channel(job, row))

#define NAME(name, ...) name,
const sk_host_passes SK_VARIANT_NAME(sk_shape_passes) = {SK_SHAPE_PASSES(NAME) trace_runs};
