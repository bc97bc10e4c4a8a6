// The host's loops over pixels, which vectors.c has for each instruction set.
#pragma once

#include "core/cpu.h"
#include "ops/pairs/host_jobs.h"
#include "ops/pairs/tally.h"

typedef const struct {
    void (*count_pairs)(const sk_walk *walk, sk_stretch stretch, sk_tally *tally);
    void (*mark_surfaces)(const sk_surfaces *surfaces, sk_stretch stretch);
    void (*search_costs)(sk_cost_search *search, sk_stretch stretch);
} sk_pair_loops;

SK_DECLARE_VARIANT(sk_pair_loops, sk_pair_vectors, 64);
