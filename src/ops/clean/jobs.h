// The argument of cleaning's kernels, and their list.
#pragma once

#include "runs/cuda/tiles.h"

typedef struct {
    sk_tiles tiles;
    uint64_t background;
    bool makes_mask;
    uint64_t *rims; // NULL, or for each root the value that its hole touches
} sk_clean_job;

// clang-format off
#define SK_CLEAN_VARIED_KERNELS(X, suffix, kind, by_value, blocks)                                 \
    X(paint_cleaned##suffix, sk_clean_job, blocks, SK_TILE_BYTES(wide, by_value),                  \
      paint_cleaned(job, kind))                                                                    \
    X(find_rims##suffix, sk_clean_job, blocks, SK_TILE_BYTES(wide, false), find_rims(job, kind))   \
    X(fill_holes##suffix, sk_clean_job, blocks, SK_TILE_BYTES(wide, false), fill_holes(job, kind))
// clang-format on

#define SK_CLEAN_KERNELS(X) SK_VARIANTS(SK_CLEAN_VARIED_KERNELS, X)
