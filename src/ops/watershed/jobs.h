// The list of the watershed's kernels.
#pragma once

#include "device/module.h"
#include "ops/watershed/terrain.h"

// A thread of the kernels that visit every pixel takes so many, to have as many loads under way.
enum { SK_PIXELS_A_THREAD = 4 };

// The one that looks at neighbours deals the pixels that need it out to a warp's lanes, from so
// many words.
enum { SK_DEALT_WORDS = 16 };

// clang-format off
#define SK_WATERSHED_KERNELS(X)                                                                    \
    X(read_terrain, sk_terrain, 5, 0, read_terrain(job))                                           \
    X(descend, sk_terrain, 5, 8 * SK_BLOCK_THREADS(wide), descend(job))                            \
    X(cross_plateaus, sk_terrain, 4, 0, cross_plateaus(job))                                       \
    X(find_bottoms, sk_terrain, 8, 0, find_bottoms(job))                                           \
    X(join_basins, sk_terrain, 4, 0, join_basins(job))                                             \
    X(paint_basins, sk_terrain, 8, 0, paint_basins(job))
// clang-format on
