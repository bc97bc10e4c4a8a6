// The public calls for memory in any location, and memory for the work of a queue.
#include "device/memory.h"

#include "core/basics.h"
#include "core/status.h"
#include "device/memory_pool.h"
#include "device/state.h"

#include <string.h>

static skerry_status check_location(skerry_location location) {
    if (location >= SKERRY_HOST) return SKERRY_OK;
    SK_REFUSE("%d is not a location", location);
}

skerry_status skerry_memory_allocate(skerry_location location, size_t bytes, void **data) {
    if (!data) SK_REFUSE("data is a null pointer");
    *data = NULL;
    SK_TRY(check_location(location));
    sk_buffer buffer;
    const skerry_status status =
        sk_buffer_allocate(&buffer, location ? SK_BUFFER_DEVICE : SK_BUFFER_PAGEABLE,
                           location - SKERRY_CUDA(0), SK_MAX(bytes, 1), NULL);
    *data = buffer.data;
    return status;
}

void skerry_memory_free(skerry_location location, void *data) {
    sk_buffer buffer = {data, 0, location ? SK_BUFFER_DEVICE : SK_BUFFER_PAGEABLE,
                        location - SKERRY_CUDA(0)};
    sk_buffer_release(&buffer);
}

skerry_status skerry_memory_copy(void *to, skerry_location to_location, const void *from,
                                 skerry_location from_location, size_t bytes) {
    SK_TRY(check_location(SK_MIN(to_location, from_location)));
    if (!bytes) return SKERRY_OK;
    if (!to || !from) SK_REFUSE("a copy was given a null pointer");
    if (to_location || from_location)
        return sk_copy_and_wait(SK_MAX(to_location, from_location) - SKERRY_CUDA(0), to, from,
                                bytes);
    memmove(to, from, bytes);
    return SKERRY_OK;
}

static skerry_status allocate_plainly(const sk_queue *queue, size_t bytes, CUdeviceptr *address) {
    bool capturing;
    SK_TRY(sk_queue_is_capturing(queue, &capturing));
    if (capturing)
        SK_REFUSE("this call cannot be captured in a graph without a workspace, because "
                  "cuda:%d has no memory pools",
                  queue->gpu);
    return SK_DRIVER(cuMemAlloc_v2, address, bytes);
}

skerry_status sk_queue_allocate(const sk_queue *queue, size_t bytes, void **data) {
    *data = NULL;
    SK_TRY(sk_ask_for_pool(queue->gpu));
    if (sk_has_pool(queue->gpu)) SK_TRY(sk_attach_devices(queue->context));
    CUdeviceptr address = 0;
    const size_t size = bytes ? bytes : 1;
    const skerry_status status = sk_has_pool(queue->gpu)
                                     ? sk_allocate_from_pool(queue, size, &address)
                                     : allocate_plainly(queue, size, &address);
    if (status == SKERRY_ERROR_MEMORY)
        return sk_fail(status, "out of memory on cuda:%d: could not allocate %zu bytes", queue->gpu,
                       bytes);
    if (status == SKERRY_OK) *data = (void *)address;
    return status;
}

skerry_status sk_queue_free(const sk_queue *queue, void *data, skerry_status status) {
    if (!data) return status;
    const CUdeviceptr address = (CUdeviceptr)data;
    if (sk_has_pool(queue->gpu))
        return sk_first_failure(status, SK_DRIVER_RESULT(cuMemFreeAsync, address, queue->stream),
                                "cuMemFreeAsync");
    status = sk_first_failure(status, SK_DRIVER_RESULT(cuStreamSynchronize, queue->stream),
                              "cuStreamSynchronize");
    return sk_first_failure(status, SK_DRIVER_RESULT(cuMemFree_v2, address), "cuMemFree");
}
