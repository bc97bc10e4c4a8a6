// Attaches GPU state to a context, and releases it with the context.
#include "device/state.h"

#include "core/context.h"
#include "device/stream.h"

#include <stdlib.h>

struct sk_device_state {
    sk_gpu_state gpus[SK_MAX_GPUS];
};

static void release(struct sk_device_state *all) {
    for (sk_gpu_state *state = all->gpus; state < all->gpus + SK_MAX_GPUS; state++) {
        if (state->pool) (void)SK_DRIVER_RESULT(cuMemPoolDestroy, state->pool);
        sk_buffer_release(&state->mailbox);
        sk_event_destroy(state->posted);
    }
    free(all);
}

skerry_status sk_state_of(const sk_queue *queue, sk_gpu_state **state) {
    skerry_context *context = queue->context;
    if (!context->devices) context->devices = sk_allocate(1, sizeof *context->devices);
    if (!context->devices) return SKERRY_ERROR_MEMORY;
    context->release_devices = release;
    *state = &context->devices->gpus[queue->gpu];
    return SKERRY_OK;
}
