// The watershed, of heights or of a mask's distances.
//
// Each pixel points to its lowest neighbour, or across its plateau to the nearest way down. That
// makes a tree of each basin. Basins that have no marker, or are shallow, then join their
// neighbours over their lowest passes. Passes have one strict order, so the result does not depend
// on the order of the work.
#pragma once

#include "ops/watershed/steps.h"

extern const sk_backends sk_watershed_backends;

// Makes a watershed split the components that its `regions` describe.
skerry_status sk_set_up_splitting(const sk_request *request, const skerry_label_options *options,
                                  const double spacing[3], int32_t spacing_axes,
                                  sk_watershed *asked);

skerry_status sk_watershed_on_host(sk_host_task *task);
skerry_status sk_watershed_on_host_wide(sk_host_task *task);
skerry_status sk_watershed_on_gpu(sk_gpu_task *task);
skerry_status sk_watershed_workspace(const sk_plan *plan, const void *parameters, size_t *bytes);
