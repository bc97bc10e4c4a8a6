// What is kept for GPUs between calls. Memory is kept for the whole process, for as long as any
// context that has used a GPU is alive.
#pragma once

#include "device/buffer.h"

// A context's own, for each GPU.
typedef struct {
    sk_buffer mailbox;
    CUevent posted;
} sk_gpu_state;

// Counts the context among those for which memory is kept.
skerry_status sk_attach_devices(skerry_context *context);

// The queue's context must be attached.
sk_gpu_state *sk_state_of(const sk_queue *queue);
