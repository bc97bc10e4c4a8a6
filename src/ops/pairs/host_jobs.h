// What the host's loops over pixels are told.
#pragma once

#include "ops/distance/distance.h"
#include "ops/pairs/surfaces.h"

#include <stdatomic.h>

// A stretch of one row, of a batch that has one image.
typedef struct {
    int64_t z, y, first, end;
} sk_stretch;

// A search gives up once it has taken about half as long as a transform of the pixels so far would.
enum { SK_PIXELS_A_CREDIT = 2 };

// Gives the pixels of one surface their costs to that of `side`.
typedef struct {
    const sk_surfaces *surfaces;
    int side;
    sk_metric metric;
    char *costs; // for each pixel of the box
    bool mends;  // those within the metric's limit are there already
    _Atomic int64_t credit;
    atomic_bool has_failed;
} sk_cost_search;
