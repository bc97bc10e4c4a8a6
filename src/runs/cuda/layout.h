// Cutting a plan into tiles, and laying out their scratch.
#pragma once

#include "device/sort.h"
#include "image/plan.h"
#include "runs/cuda/tiles.h"

typedef struct {
    sk_tiles tiles;
    sk_tiling *tilings; // in host memory; NULL if there is only one batch
    sk_sorting top_k;   // for `largest`
    bool wide;          // run numbers have 64 bits
    bool plain;         // the kernels for one batch of full-width tiles apply
    bool has_planes;
    uint64_t mask_bytes, edges;
} sk_layout;

// The flags are those of an sk_pass. Call sk_layout_destroy whatever the result.
skerry_status sk_layout_create(sk_layout *layout, const sk_plan *plan,
                               const sk_labelling *labelling, bool reads_output,
                               bool numbers_pixels);
void sk_layout_destroy(sk_layout *layout);

void sk_layout_place(sk_layout *layout, sk_carver *space);
