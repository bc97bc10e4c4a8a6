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

// Attaches the queue's context if need be.
skerry_status sk_state_of(const sk_queue *queue, sk_gpu_state **state);

// Gives back the GPU memory and pinned memory that no call is using. It may be called at any time,
// and does not start CUDA.
skerry_status sk_device_release_memory(void);
