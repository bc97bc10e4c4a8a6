// Large buffers on the host or a GPU. Unlike a queue's pooled memory, they go back to the system
// when released, and work with every driver.
#pragma once

#include "device/gpu.h"
#include "os/threads.h"

typedef enum {
    SK_BUFFER_PAGEABLE,
    SK_BUFFER_PINNED,
    SK_BUFFER_WRITE_COMBINED, // pinned and uncached, so very slow for the processor to read
    SK_BUFFER_DEVICE
} sk_buffer_kind;

typedef struct {
    char *data;
    size_t size;
    sk_buffer_kind kind;
    int gpu; // whose context it belongs to, unless it is pageable
} sk_buffer;

// Host memory comes from the NUMA node of the processors `near`, if there are any that the process
// may use. The calling thread keeps its affinity and its CUDA context.
skerry_status sk_buffer_allocate(sk_buffer *buffer, sk_buffer_kind kind, int gpu, size_t size,
                                 const sk_cpus *near);

// Accepts a zeroed buffer, and leaves the error message alone.
void sk_buffer_release(sk_buffer *buffer);

static inline bool sk_buffer_holds(const sk_buffer *memory, size_t size) {
    return memory->data && memory->size >= size;
}

// Creates the GPU's primary context if need be.
skerry_status sk_free_memory(int gpu, size_t *bytes);
