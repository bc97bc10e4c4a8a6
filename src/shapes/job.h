// What every pass over the labels is told, and the words of 32 pixels that they work in.
#pragma once

#include "core/bits.h"
#include "shapes/labels.h"
#include "table/columns.h"

// Neighbour n lies n / 9 - 1 planes, n / 3 % 3 - 1 rows and n % 3 - 1 columns away.
enum { SK_NORTH = 10, SK_WEST = 12, SK_ITSELF = 13, SK_EAST = 14, SK_SOUTH = 16 };

// Which neighbours are compared: those that part runs, all in the plane, or all earlier ones.
typedef enum { SK_ALONG_LINES, SK_IN_PLANES, SK_IN_VOLUMES } sk_reach;

SK_INLINE int sk_first_neighbour(sk_reach reach) {
    return reach == SK_ALONG_LINES ? SK_WEST : reach == SK_IN_PLANES ? 9 : 0;
}
SK_INLINE int sk_end_neighbour(sk_reach reach) {
    return reach == SK_IN_PLANES ? 18 : SK_ITSELF + 1;
}

// A word has a mask for each of these, of the pixels whose label that neighbour shares. In planes,
// one of the border pixels follows, at sk_end_neighbour.
SK_INLINE int sk_mask_count(sk_reach reach) {
    return sk_end_neighbour(reach) - sk_first_neighbour(reach) + (reach == SK_IN_PLANES);
}

// A direction has these bits for the axes that it moves along.
SK_INLINE int sk_axis_bit(int axis) { return 1 << (SK_X - axis); }
enum { SK_DIRECTIONS = 8 };

// What is gathered for one row of the table.
typedef struct {
    sk_u64 euler_number;             // in two's complement
    sk_u64 crossings[SK_DIRECTIONS]; // pixels whose earlier neighbour is outside
    sk_u64 steps[3];                 // border pixels that are straight, diagonal and in between
    sk_u64 first_vertex, first_key, keys;
    double mean, squares, moments[3], median;
} sk_tally;

// How far a line reaches to one side: 1 for the pixel at the other end, or 0 if it has none.
typedef struct {
    uint32_t reach;
    int32_t y;
} sk_vertex;

typedef struct {
    sk_painted painted;
    sk_measuring measuring;
    uint32_t needs;
    sk_reach reach;
    bool faces_only;
    double crossing_weights[SK_DIRECTIONS], spacing[SK_X + 1]; // along the batch's own axes
    uint16_t first_slots[SK_COLUMN_COUNT];

    sk_rule intensity_type;
    uint32_t intensity_size, channel;

    uint64_t line_words;
    uint64_t first_row, end_row; // a thread of the CPU leaves the others alone
    void *regions;
    uint32_t *masks;
    uint32_t *line_masks; // for tracing runs: a thread's own
    sk_tally *tallies;
    sk_u64 *totals; // of vertices and of keys
    sk_vertex *vertices;
    void *keys; // the sk_order of every intensity, row by row
} sk_shape_job;

// The masks of a word, indexed by neighbour.
SK_INLINE uint32_t *sk_masks_of(const sk_shape_job *job, uint64_t word, sk_reach reach) {
    return job->masks + word * sk_mask_count(reach) - sk_first_neighbour(reach);
}

SK_INLINE int64_t sk_step_to_neighbour(const sk_image_batch *batch, int n) {
    return ((n / 9 - 1) * batch->height + n / 3 % 3 - 1) * batch->width + n % 3 - 1;
}

// A bit for each neighbour whose line exists.
SK_INLINE uint32_t sk_neighbours_of_line(const sk_image_batch *batch, const sk_scanline *line) {
    const uint32_t in_plane = (line->y ? 07 : 0) | 070 | (line->y + 1 < batch->height ? 0700 : 0);
    return (line->z ? in_plane : 0) | in_plane << 9;
}

// The pixels of a word that have a neighbour's column within the image.
SK_INLINE uint32_t sk_pixels_with(const sk_image_batch *batch, int64_t x, int n) {
    const int64_t left = batch->width - x - (n % 3 == 2);
    return (left >= 32 ? ~0u : (1u << left) - 1) & ~(uint32_t)(!x && n % 3 == 0);
}

SK_INLINE uint32_t sk_border_pixels(const uint32_t *masks) {
    return masks[SK_ITSELF] &
           ~(masks[SK_NORTH] & masks[SK_WEST] & masks[SK_EAST] & masks[SK_SOUTH]);
}

#ifdef SK_KERNEL_CODE
#define sk_take(total, count) atomic_add(total, (sk_u64)(count))
#define sk_reach_to(vertex, far) atomic_max(&(vertex)->reach, far)
#else
#define sk_take(total, count) ((*(total) += (count)) - (count))
#define sk_reach_to(vertex, far) ((vertex)->reach = SK_MAX((vertex)->reach, far))
#endif

// The part of a run that lies in one word.
typedef struct {
    uint32_t pixels;
    uint64_t row;
} sk_stretch;

// Takes the stretch that has the first of the pixels that are `left`, and returns whether it is one
// of this thread's. `x` is the word's first column.
SK_INLINE bool sk_take_stretch(const sk_shape_job *job, const sk_scanline *line, int64_t x,
                               const uint32_t *masks, uint32_t *left, sk_stretch *stretch) {
    const uint32_t first = *left & (0 - *left), breaks = ~masks[SK_WEST] & ~(2 * first - 1);
    stretch->pixels = *left & ((breaks & (0 - breaks)) - first);
    stretch->row = sk_row_of_label(&job->painted, line,
                                   sk_labels_of(&job->painted, line)[x + sk_lowest_bit(first)]);
    *left ^= stretch->pixels;
    return stretch->row >= job->first_row && stretch->row < job->end_row;
}

SK_INLINE sk_region *sk_region_of(const sk_shape_job *job, uint64_t row) {
    return sk_region_at(job->regions, &job->measuring.summing, row);
}

enum {
    SK_NEEDS_VERTICES = SK_NEEDS_HULL | SK_NEEDS_DIAMETER | SK_NEEDS_CALIPERS,
    SK_NEEDS_CELLS = SK_NEEDS_EULER | SK_NEEDS_CROSSINGS,
    SK_NEEDS_OUTLINE = SK_NEEDS_VERTICES | SK_NEEDS_CELLS | SK_NEEDS_STEPS
};

// Tracing runs keeps the masks of a few lines, and then three of steps.
enum { SK_KEPT_LINES = 4, SK_MASKS_A_LINE = 6 };

SK_INLINE int64_t sk_padded_words(int64_t line_words) { return line_words + 3; }

SK_INLINE size_t sk_line_mask_words(const sk_shape_job *job) {
    return (SK_KEPT_LINES * SK_MASKS_A_LINE + 3) * sk_padded_words((int64_t)job->line_words);
}
