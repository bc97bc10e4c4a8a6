// The exact Euclidean distance transform, which distances, expanding and splitting share.
//
// A cost is a squared distance as a whole number, so every method and device finds the same one.
// Costs along rows come straight from bit masks. A sweep down the columns then gives those within
// planes, and a sweep through the planes those of a volume.
#pragma once

#include "ops/distance/metric.h"

// These transform a batch's input into its output, in scratch `memory` of the size that they state.
// On the host the batch has one image, and `*several` tells whether values differ among its
// foreground.
size_t sk_distance_host_bytes(const sk_distancing *asked, const sk_image_batch *batch, int threads);
skerry_status sk_transform_on_host(const sk_host_task *task, const sk_distancing *asked,
                                   const sk_image_batch *batch, void *memory, bool *several);
size_t sk_distance_gpu_bytes(const sk_distancing *asked, const sk_image_batch *batch);
skerry_status sk_transform_on_gpu(const sk_queue *queue, const sk_distancing *asked,
                                  const sk_image_batch *batch, void *memory);

skerry_status sk_distance_on_host(sk_host_task *task);
skerry_status sk_distance_on_gpu(sk_gpu_task *task);
skerry_status sk_distance_workspace(const sk_plan *plan, const void *parameters, size_t *bytes);
