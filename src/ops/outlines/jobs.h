// The arguments of the outlines' kernels, and their list.
//
// A stretch is the ends of a ring from one cut to the next. Every ring is cut wherever it could
// have its leader, and at every few rows, so one thread can draw a stretch in a bounded time.
#pragma once

#include "device/scan.h"
#include "device/sort.h"
#include "device/sums.h"
#include "ops/outlines/pen.h"

enum {
    SK_ROWS_A_CUT = 16,
    SK_SCANNED_WORDS = 8, // of labels, that a warp reads in one turn
    SK_JUMPS_A_ROUND = 4,
    SK_MOST_ROUNDS = 18,
    SK_POLYGON_SHIFT = 34 // one sum has the polygons above these bits, and the points in them
};

// A batch of painted labels. Each of its rows has whole words of the mask.
typedef struct {
    const uint32_t *labels;
    uint64_t rows, first_word;
    uint32_t height, width, row_words;
    sk_ranks starts;              // a bit for the first pixel of each run
    uint32_t *ends;               // and for the first one after it
    const int64_t *first_objects; // of each image
    sk_links links;
} sk_listing_job;

typedef struct {
    uint32_t first_end, next, drawn;
    uint32_t goes_straight; // through its first end's pixel; a whole word leaves no padding to read
} sk_ring_stretch;

// What lies within some consecutive stretches, from one's own on. Distances are in drawn points.
typedef struct __attribute__((aligned(16))) {
    uint32_t after;  // the next stretch, or SK_SETTLED once `earliest` is that of the whole ring
    uint32_t length; // it may wrap around once it is of no more use
    uint32_t earliest, distance;
} sk_window;

#define SK_SETTLED 0xffffffffu

typedef struct {
    sk_links links;
    sk_ranks cuts; // a bit for the first end of each stretch

    uint32_t stretch_count, round;
    sk_ring_stretch *stretches;
    sk_window *windows[2]; // rounds go from one to the other
    uint32_t *unsettled;   // for each round: whether it has found any
    sk_ranks leading;      // a bit for the first stretch of each ring

    uint32_t ring_count;
    sk_ring *rings;         // in the order of their leaders
    sk_sorting sorting;     // into that of the result
    sk_sums before;         // in that order too
    uint64_t *first_points; // for each of `rings`

    sk_xy *points;
    int64_t *ring_offsets, *polygon_offsets, *object_offsets;
} sk_tracing_job;

// clang-format off
#define SK_OUTLINES_KERNELS(X)                                                                     \
    X(mark_starts, sk_listing_job, 8, 0, mark_starts(job))                                         \
    X(list_runs, sk_listing_job, 8, 0, list_runs(job))                                             \
    X(join_parts, sk_tracing_job, 8, 0, join_parts(job))                                           \
    X(name_parts, sk_tracing_job, 8, 0, name_parts(job))                                           \
    X(link_runs, sk_tracing_job, 8, 0, link_runs(job))                                             \
    X(cut_rings, sk_tracing_job, 8, 0, cut_rings(job))                                             \
    X(count_points, sk_tracing_job, 4, 0, count_points(job))                                       \
    X(widen_windows, sk_tracing_job, 8, 0, widen_windows(job))                                     \
    X(mark_leaders, sk_tracing_job, 8, 0, mark_leaders(job))                                       \
    X(list_rings, sk_tracing_job, 4, 0, list_rings(job))                                           \
    X(size_rings, sk_tracing_job, 4, 0, size_rings(job))                                           \
    X(put_offsets, sk_tracing_job, 4, 0, put_offsets(job))                                         \
    X(put_points, sk_tracing_job, 4, 0, put_points(job))                                           \
    X(close_rings, sk_tracing_job, 4, 0, close_rings(job))
// clang-format on
