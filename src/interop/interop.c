// Lends the device layer's memory and events to bindings, which have no other way to reach a GPU.
#include "core/memory.h"
#include "core/status.h"
#include "device/memory.h"
#include "device/pointers.h"
#include "device/stream.h"

#include <stdlib.h>

struct skerry_fence {
    skerry_location location;
    CUevent event;
};

static skerry_status open_at(sk_queue *queue, skerry_context *context, skerry_location location,
                             void *stream) {
    if (location <= SKERRY_HOST) SK_REFUSE("the location is not a GPU");
    return sk_queue_open(queue, context, location - SKERRY_CUDA(0), stream);
}

skerry_status skerry_locate(const void *address, skerry_location *location) {
    if (!location) SK_REFUSE("location is a null pointer");
    SK_TRY(sk_driver_start());
    sk_allocation memory;
    SK_TRY(sk_find_allocation(NULL, address, &memory));
    *location = memory.kind == SK_ON_GPU || memory.kind == SK_MANAGED ? SKERRY_CUDA(memory.gpu)
                                                                      : SKERRY_HOST;
    return SKERRY_OK;
}

skerry_status skerry_pool_allocate(skerry_context *context, skerry_location location, void *stream,
                                   size_t bytes, void **data) {
    if (!context || !data) SK_REFUSE("%s is a null pointer", context ? "data" : "context");
    sk_queue queue;
    SK_TRY(open_at(&queue, context, location, stream));
    const skerry_status status = sk_queue_close(&queue, sk_queue_allocate(&queue, bytes, data));
    if (!status) return SKERRY_OK;
    skerry_memory_free(location, *data);
    *data = NULL;
    return status;
}

// Passes on the status with which a queue failed to open.
static skerry_status free_without_queue(skerry_location location, void *data,
                                        skerry_status status) {
    if (status == SKERRY_ERROR_DEVICE || status == SKERRY_ERROR_MEMORY)
        skerry_memory_free(location, data);
    return status;
}

skerry_status skerry_pool_free_on(skerry_location location, void *stream, void *data) {
    if (!data) return SKERRY_OK;
    sk_queue queue;
    skerry_status status = open_at(&queue, NULL, location, stream);
    if (status) return free_without_queue(location, data, status);
    bool blocked = false;
    if ((uintptr_t)stream < (uintptr_t)SK_THREAD_STREAM)
        status = sk_default_stream_is_blocked(&blocked);
    status =
        blocked ? sk_fail(SKERRY_ERROR_ARGUMENT, "a graph capture forbids using the default stream")
                : sk_queue_free(&queue, data, status);
    return sk_queue_close(&queue, status);
}

// Whoever was lent the memory may have used it on any stream.
skerry_status skerry_pool_free(skerry_location location, void *data) {
    if (!data) return SKERRY_OK;
    sk_queue queue;
    const skerry_status status = open_at(&queue, NULL, location, NULL);
    if (!status) return sk_queue_close(&queue, sk_queue_free(&queue, data, sk_gpu_wait()));
    return free_without_queue(location, data, status);
}

skerry_status skerry_fence_create(skerry_location location, void *stream, skerry_fence **fence) {
    if (!fence) SK_REFUSE("fence is a null pointer");
    *fence = NULL;
    sk_queue queue;
    SK_TRY(open_at(&queue, NULL, location, stream));
    skerry_fence *made = sk_allocate(1, sizeof *made);
    skerry_status status = made ? sk_event_create(&made->event) : SKERRY_ERROR_MEMORY;
    if (!status) {
        made->location = location;
        status = sk_event_record(&queue, made->event);
    }
    status = sk_queue_close(&queue, status);
    if (status)
        skerry_fence_destroy(made);
    else
        *fence = made;
    return status;
}

void skerry_fence_destroy(skerry_fence *fence) {
    if (fence) sk_event_destroy(fence->event);
    free(fence);
}

skerry_status skerry_fence_order(const skerry_fence *fence, void *stream) {
    if (!fence) SK_REFUSE("fence is a null pointer");
    sk_queue queue;
    SK_TRY(open_at(&queue, NULL, fence->location, stream));
    return sk_queue_close(&queue, sk_event_await(&queue, fence->event));
}

skerry_status skerry_fence_wait(const skerry_fence *fence) {
    if (!fence) SK_REFUSE("fence is a null pointer");
    sk_queue queue;
    SK_TRY(open_at(&queue, NULL, fence->location, NULL));
    return sk_queue_close(&queue, SK_DRIVER(cuEventSynchronize, fence->event));
}
