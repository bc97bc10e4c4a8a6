// The pools behind sk_queue_allocate: one for each GPU, which all contexts share.
#pragma once

#include "device/gpu.h"

// By default a pool returns its memory at every synchronisation, and the next call pays again.
// Keeping all of it would starve the process's other allocators after one huge call.
enum { SK_MOST_KEPT_ON_GPU = 1 << 30 };

// sk_has_pool holds the answer once the driver has been asked.
skerry_status sk_ask_for_pool(int gpu);
bool sk_has_pool(int gpu);

// The queue's context must be attached: see state.h.
skerry_status sk_allocate_from_pool(const sk_queue *queue, size_t bytes, CUdeviceptr *address);

// Memory that queued work still needs goes back when that work is next waited for.
skerry_status sk_trim_memory_pools(void);

// Nothing may allocate meanwhile. Memory that is still lent out stays valid until it is freed.
void sk_destroy_memory_pools(void);
