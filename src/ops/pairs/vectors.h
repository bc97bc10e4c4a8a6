// The host's loops over pixels, which vectors.c has for each instruction set.
#pragma once

#include "core/cpu.h"
#include "ops/distance/distance.h"
#include "ops/pairs/surfaces.h"
#include "ops/pairs/tally.h"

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

typedef const struct {
    void (*count_pairs)(const sk_walk *walk, sk_stretch stretch, sk_tally *tally);
    void (*mark_surfaces)(const sk_surfaces *surfaces, sk_stretch stretch);
    void (*search_costs)(sk_cost_search *search, sk_stretch stretch);
} sk_pair_loops;

// Its last two members start as zeros.
skerry_status sk_search_costs(const sk_host_task *task, sk_cost_search *search);

SK_DECLARE_VARIANT(sk_pair_loops, sk_pair_vectors, 64);
