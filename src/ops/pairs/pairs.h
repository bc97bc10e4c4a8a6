// Counting the pairs of labels that occur, which contacts, overlaps and comparing share.
#pragma once

#include "ops/pairs/cells.h"
#include "ops/pairs/host_jobs.h"
#include "ops/pairs/surfaces.h"

// The back ends' parameters. Their records are sk_pair_rows, in the order of the labels.
typedef struct {
    sk_row_layout layout; // needed only for a table
    sk_pairing pairing;
} sk_pairs;

skerry_status sk_count_pairs_on_host(sk_host_task *task);
skerry_status sk_count_pairs_on_gpu(sk_gpu_task *task);

skerry_status sk_mark_surfaces_on_host(const sk_host_task *task, const sk_surfaces *surfaces);
skerry_status sk_mark_surfaces_on_gpu(const sk_queue *queue, const sk_surfaces *surfaces);

// Its last two members start as zeros.
skerry_status sk_search_costs(const sk_host_task *task, sk_cost_search *search);
