// Runs the steps of a comparison on the host or a GPU, so that their order is written once.
#pragma once

#include "ops/distance/distance.h"
#include "ops/pairs/pairs.h"

// One of the two is set. The GPU's task has no workspace from the caller.
typedef struct {
    sk_host_task *host;
    sk_gpu_task *gpu;
} sk_worker;

// Memory where the work runs, until the next request.
skerry_status sk_worker_memory(sk_worker on, size_t bytes, void **memory);

// Runs a back end on one image. Its records must be released after a failure too.
skerry_status sk_worker_run(sk_worker on, const sk_backends *backends, const void *parameters,
                            const sk_image_batch *image, size_t record_size, sk_records *records);

// Likewise, for sk_pair_rows.
skerry_status sk_worker_count(sk_worker on, sk_pairing pairing, const sk_image_batch *image,
                              sk_records *rows);

skerry_status sk_worker_mark(sk_worker on, const sk_surfaces *surfaces);

size_t sk_worker_transform_bytes(sk_worker on, const sk_distancing *asked,
                                 const sk_image_batch *image);
skerry_status sk_worker_transform(sk_worker on, const sk_distancing *asked,
                                  const sk_image_batch *image, void *memory);
