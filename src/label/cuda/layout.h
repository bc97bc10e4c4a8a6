// Cutting a plan into tiles, and laying out its workspace.
#pragma once

#include "core/memory.h"
#include "label/cuda/job.h"
#include "label/plan.h"

typedef struct {
    sk_job job;
    sk_tiling *tilings; // in host memory; NULL if there is only one stack
    bool wide;          // run numbers have 64 bits
    bool plain;         // the kernels for one stack of full-width tiles apply
    bool has_planes, has_rims;
    uint64_t mask_bytes, edges;
} sk_layout;

// Call sk_layout_destroy whatever the result.
skerry_status sk_layout_create(sk_layout *layout, const sk_plan *plan);
void sk_layout_destroy(sk_layout *layout);

// Gives the job room for that many contenders.
void sk_layout_place_contenders(sk_layout *layout, sk_carver *space, uint64_t count);

// Points the job into a workspace, which may be NULL, and returns the workspace's size.
size_t sk_layout_place(sk_layout *layout, void *workspace);
