// The argument of each stage on a GPU, and the list of their kernels.
#pragma once

#include "device/sort.h"
#include "runs/cuda/tiles.h"
#include "table/columns.h"

enum {
    SK_OWN_GROUPS = 2304,  // as many groups of ranks as a block works out for itself
    SK_BORDER_PAIRS = 256, // slots for the pairs of roots that meet at a tile's top
    SK_PLANE_PAIRS = 2048, // and for those that meet behind it
    SK_PATCH_SLOTS = 64,   // components that a tile measures in shared memory
    SK_STORED_BATCHES = 11 // as many as fit in a kernel's argument
};

typedef struct {
    sk_tiling *to;
    uint32_t count;
    sk_tiling tilings[SK_STORED_BATCHES];
} sk_store_job;

typedef struct {
    sk_tiles tiles;
    sk_counts counts;
    bool first_pixels;
} sk_paint_job;

typedef struct {
    sk_tiles tiles;
    uint64_t *marks, mark; // optional: an entry for each run, and what a root that passes gets
} sk_choose_job;

// A group is the components that share an image and a value. Each has a key, whose words are the
// image, the value's order, the complement of the area, and the root.
typedef struct {
    sk_tiles tiles;
    sk_sorting keys;  // its `orders` also serve as a hash table
    bool by_area;     // otherwise all count as equally large, so the earliest is best
    uint32_t buckets; // into which a group is dealt; 0 for a sort
    bool sampling;    // each thread enters only one component
} sk_group_job;

typedef struct {
    sk_tiles tiles;
    sk_counts counts;
    sk_summing summing;
    void *regions;
    uint64_t capacity; // with more components than this, nothing is measured
    bool paints;
} sk_measure_job;

typedef struct {
    sk_tiles tiles;
    sk_measuring measuring;
    sk_columns columns;
    void *regions;
    uint64_t rows;
    sk_sorting keys; // if it has any, the rows go in their order
    uint32_t slot;   // for copy_slot: what goes to the first of the columns
} sk_table_job;

#define SK_PAIR_BYTES(slots) (16 + (slots) * (8 + 2))
#define SK_PATCH_BYTES(intensities)                                                                \
    (SK_PATCH_SLOTS * (48 + ((intensities) ? sizeof(sk_intensity_sums) : 0)))
#define SK_BORDER_BYTES(wide) (SK_BLOCK_THREADS(wide) / 32 * SK_PAIR_BYTES(SK_BORDER_PAIRS))
#define SK_PLANE_BYTES(wide) (SK_PAIR_BYTES(SK_PLANE_PAIRS) + 4 * SK_BLOCK_THREADS(wide))
#define SK_OWN_RANK_BYTES(wide) (4 * (SK_OWN_GROUPS + SK_OWN_GROUPS / SK_BLOCK_THREADS(wide)))

// clang-format off
#define SK_RUNS_VARIED_KERNELS(X, suffix, kind, by_value, blocks)                                  \
    X(label_tiles##suffix, sk_tiles, blocks, SK_TILE_BYTES(wide, by_value),                        \
      label_tile(job, last_blocks_first(), kind))                                                  \
    X(join_borders##suffix, sk_tiles, (blocks) + (by_value), SK_BORDER_BYTES(wide),                \
      join_borders(job, kind))                                                                     \
    X(join_planes##suffix, sk_tiles, blocks, SK_PLANE_BYTES(wide), join_planes(job, kind))         \
    X(paint_labels##suffix, sk_paint_job, blocks, SK_TILE_BYTES(wide, by_value),                   \
      paint_labels(job, &job->tiles.roots, true, kind))                                            \
    X(measure_tiles##suffix, sk_measure_job, blocks,                                               \
      SK_TILE_BYTES(wide, by_value) + SK_PATCH_BYTES(false), measure_tile(job, false, kind))       \
    X(label_at_once##suffix, sk_paint_job, 4,                                                      \
      SK_TILE_BYTES(wide, by_value) + SK_OWN_RANK_BYTES(wide), label_at_once(job, kind))

#define SK_RUNS_KERNELS(X)                                                                         \
    SK_VARIANTS(SK_RUNS_VARIED_KERNELS, X)                                                         \
    X(store_tilings, sk_store_job, 1, 0, store_tilings(job))                                       \
    X(pack_binary, sk_tiles, 5, 0, pack_tile(job, false))                                          \
    X(pack_by_value, sk_tiles, 4, 0, pack_tile(job, true))                                         \
    X(write_counts, sk_paint_job, 1, 0,                                                            \
      write_counts(&job->tiles, &job->tiles.roots, &job->counts, GENERAL))                         \
    X(gather_facts, sk_tiles, 8, 0, gather_facts(job))                                             \
    X(choose_roots, sk_choose_job, 8, 0, choose_roots(job))                                        \
    X(list_keys, sk_group_job, 4, 0, list_keys(job))                                               \
    X(find_best, sk_group_job, 4, 0, find_best(job))                                               \
    X(drop_beaten, sk_group_job, 4, 0, drop_beaten(job))                                           \
    X(join_groups, sk_group_job, 4, 0, join_groups(job))                                           \
    X(drop_past_top_k, sk_group_job, 4, 0, drop_past_top_k(job))                                   \
    X(clear_regions, sk_measure_job, 4, 0, clear_regions(job))                                     \
    X(measure_extras, sk_measure_job, 4, SK_TILE_BYTES(wide, true) + SK_PATCH_BYTES(true),         \
      measure_tile(job, true, GENERAL))                                                            \
    X(put_rows, sk_table_job, 1, 0, put_rows(job))                                                 \
    X(copy_slot, sk_table_job, 4, 0, copy_slot(job))
// clang-format on

#ifndef SK_KERNEL_CODE
_Static_assert(sizeof(sk_store_job) <= 4096, "older drivers take no larger argument");
#endif
