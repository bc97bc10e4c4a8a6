// Stream-ordered memory.
#pragma once

#include "device/gpu.h"

// Memory from the GPU's pool, usable by work that is queued between these two calls. On a GPU
// without pools, freeing waits for the stream. sk_queue_free passes `status` on like
// sk_queue_close.
skerry_status sk_queue_allocate(const sk_queue *queue, size_t bytes, void **data);
skerry_status sk_queue_free(const sk_queue *queue, void *data, skerry_status status);
