// Attaches GPU state to a context, and releases what is kept with the last such context.
#include "device/state.h"

#include "core/context.h"
#include "core/scratch.h"
#include "device/memory_pool.h"
#include "device/pinned.h"
#include "device/stream.h"
#include "os/threads.h"

#include <stdatomic.h>
#include <stdlib.h>

struct sk_device_state {
    sk_gpu_state gpus[SK_MAX_GPUS];
};

// Held while the count changes, so that no pool is destroyed under a context that has just come.
static sk_mutex lock = SK_MUTEX_INIT;
static atomic_size_t attached_contexts;

// A forked child has no GPU, and may find a lock held by a thread that it does not have either.
static bool keeps_memory(void) { return attached_contexts && !sk_driver_problem()->code; }

static void detach(struct sk_device_state *all) {
    for (int gpu = 0; gpu < SK_MAX_GPUS; gpu++) sk_event_destroy(all->gpus[gpu].posted);
    free(all);
    if (!keeps_memory()) return;
    sk_lock(&lock);
    if (--attached_contexts == 0) {
        sk_release_kept_pinned();
        sk_destroy_memory_pools();
    }
    sk_unlock(&lock);
}

skerry_status sk_attach_devices(skerry_context *context) {
    if (context->devices) return SKERRY_OK;
    context->devices = sk_allocate(1, sizeof *context->devices);
    if (!context->devices) return SKERRY_ERROR_MEMORY;
    context->release_devices = detach;
    sk_lock(&lock);
    attached_contexts++;
    sk_unlock(&lock);
    return SKERRY_OK;
}

sk_gpu_state *sk_state_of(const sk_queue *queue) {
    return &queue->context->devices->gpus[queue->gpu];
}

// It may be called at any time, and does not start CUDA.
skerry_status skerry_release_memory(void) {
    sk_release_kept_scratch();
    sk_trim_heap();
    if (!keeps_memory()) return SKERRY_OK;
    sk_lock(&lock);
    sk_release_kept_pinned();
    const skerry_status status = sk_trim_memory_pools();
    sk_unlock(&lock);
    return status;
}
