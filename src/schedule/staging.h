// Copies of a call's arrays in the location where it runs.
#pragma once

#include "device/gpu.h"

typedef struct {
    skerry_array *arrays; // the copies, or NULL if there are no originals
    const skerry_array *originals;
    size_t count;
    skerry_location location;
    void *memory;
    void *bounce; // host memory in which strided host arrays are packed
} sk_staging;

// Makes room in `location` for `originals`, which may be NULL, and copies those that are
// `inputs`. The queue belongs to the GPU among the two locations, or to the destination if both
// are. Call sk_staging_release whatever the result.
skerry_status sk_staging_create(sk_staging *staging, const sk_queue *queue,
                                const skerry_array *originals, size_t count,
                                skerry_location location, bool inputs);

// Copies outputs back to their originals, and waits for that.
skerry_status sk_staging_return(const sk_staging *staging, const sk_queue *queue);

// Passes `status` on like sk_queue_close.
skerry_status sk_staging_release(sk_staging *staging, const sk_queue *queue, skerry_status status);
