// The argument of the distance transform's kernels, and their list.
//
// A sweep's columns are numbered with x running fastest. A slice is those that differ only in x.
#pragma once

#include "device/module.h"
#include "ops/distance/field.h"

enum {
    SK_BAND = SK_MOST_BAND, // rows that a thread works out together, between two samples
    SK_SAMPLE_SHIFT = 3,    // each level of samples has 8 times as many as the one before
    SK_PACKED_WORDS = 8,    // that a warp packs in one turn

    // The tile of a block that searches only as far as a halo, in 16 bits.
    SK_TILE_COLUMNS = 64,
    SK_TILE_ROWS = 128,
    SK_HALO = 32,
    SK_MOST_NEAR_WEIGHT = 30
};

typedef struct {
    sk_field field;
    sk_sweep sweep;
    uint64_t slices;
    bool are_bytes; // the input can be packed as contiguous bytes

    // If the sweep starts with a search nearby: which tiles it could not settle, and whether any.
    uint8_t *far_tiles;
    uint32_t *any_far; // one for each axis; packing clears them

    // For every SK_BAND-th row of each column, its best row. NULL if the search is short anyway.
    int32_t *samples;
    int32_t sample_step; // the rows between those of this level
    bool is_top_level;
} sk_distance_job;

#define SK_NEAR_BYTES ((SK_TILE_ROWS + 2 * SK_HALO) * (2 * SK_TILE_COLUMNS + 16))
#define SK_BAND_BYTES(wide, finds)                                                                 \
    (SK_BAND * SK_BLOCK_THREADS(wide) * (((wide) ? 8 : 4) + 4 * (finds)))

// clang-format off
#define SK_DISTANCE_KERNELS(X)                                                                     \
    X(pack_sites, sk_distance_job, 4, 0, pack_sites(job))                                          \
    X(sweep_near, sk_distance_job, 8, SK_NEAR_BYTES, sweep_near(job))                              \
    X(find_stops, sk_distance_job, 8, 0, find_stops(job))                                          \
    X(sample_rows, sk_distance_job, 5, 0, sample_rows(job))                                        \
    X(sweep_bands, sk_distance_job, 4, SK_BAND_BYTES(wide, false), sweep_bands(job, false))        \
    X(sweep_finding, sk_distance_job, 3, SK_BAND_BYTES(wide, true), sweep_bands(job, true))
// clang-format on
