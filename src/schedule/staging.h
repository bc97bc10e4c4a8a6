// Copies of operands in the location where their work runs.
#pragma once

#include "core/memory.h"
#include "core/pool.h"
#include "device/buffer.h"

// It starts zeroed apart from the first group of members, and can be used again and again.
typedef struct {
    skerry_location location;
    // The stream for the copies: on `location` if that is a GPU. On the host it may be NULL.
    const sk_queue *queue;
    // With any threads, pageable arrays pass through a pinned buffer, which that many `packers`
    // fill and empty. With none the driver copies them, and blocks meanwhile.
    int threads;
    sk_pool **packers;

    skerry_operand *operands;
    skerry_array *arrays; // the operands as the work sees them
    size_t count;

    struct sk_passage *passages;
    size_t zones[5];
    char *memory, *bounce;
    bool grew; // a buffer had to be pinned, which is slow
    sk_scratch lists, pageable;
    sk_buffer pinned;
} sk_staging;

// Makes room for `count` operands, for the caller to fill in.
skerry_status sk_staging_begin(sk_staging *staging, size_t count);

// Sets `arrays`, and queues the copies of what is read. On the host it waits for them.
skerry_status sk_staging_send(sk_staging *staging);

// Queues the copies back of what is written.
skerry_status sk_staging_fetch(sk_staging *staging);

// Waits for the queue, if there is one, and completes those copies unless `status` is a failure.
// Call it whatever has happened since sk_staging_begin. It passes `status` on like sk_queue_close.
skerry_status sk_staging_end(sk_staging *staging, skerry_status status);

void sk_staging_release(sk_staging *staging);
