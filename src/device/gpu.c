// Primary contexts, memory pools and copies.
#include "device/gpu.h"

#include "core/status.h"
#include "device/pointers.h"
#include "device/state.h"

#include <stdatomic.h>
#include <string.h>

// Retained for the life of the process, like the kernels that are loaded into them.
static _Atomic(CUcontext) primary_contexts[SK_MAX_GPUS];

skerry_status sk_require_gpu(int gpu) {
    SK_TRY(sk_driver_start());
    if (gpu >= 0 && gpu < sk_driver.gpu_count) return SKERRY_OK;
    return sk_fail(SKERRY_ERROR_NO_DEVICE, "there is no cuda:%d: this process sees %d GPU%s", gpu,
                   sk_driver.gpu_count, sk_driver.gpu_count == 1 ? "" : "s");
}

skerry_status sk_primary_context(int gpu, CUcontext *primary) {
    SK_TRY(sk_require_gpu(gpu));
    *primary = primary_contexts[gpu];
    if (*primary) return SKERRY_OK;
    CUdevice device = 0;
    SK_TRY(SK_DRIVER(cuDeviceGet, &device, gpu));
    SK_TRY(SK_DRIVER(cuDevicePrimaryCtxRetain, primary, device));
    primary_contexts[gpu] = *primary;
    return SKERRY_OK;
}

skerry_status sk_queue_open(sk_queue *queue, skerry_context *context, int gpu, void *stream) {
    *queue = (sk_queue){context, gpu, stream, NULL, NULL};
    SK_TRY(sk_primary_context(gpu, &queue->primary));
    SK_TRY(SK_DRIVER(cuCtxGetCurrent, &queue->callers));
    return queue->callers == queue->primary ? SKERRY_OK
                                            : SK_DRIVER(cuCtxSetCurrent, queue->primary);
}

// Clean-up runs after a failure too, and must not replace that failure's message.
static skerry_status first_failure(skerry_status status, CUresult clean_up, const char *function) {
    return status ? status : sk_driver_status(clean_up, function);
}

skerry_status sk_queue_close(const sk_queue *queue, skerry_status status) {
    if (queue->callers == queue->primary) return status;
    return first_failure(status, SK_DRIVER_RESULT(cuCtxSetCurrent, queue->callers),
                         "cuCtxSetCurrent");
}

static skerry_status get_pool(const sk_queue *queue, CUmemoryPool *pool) {
    sk_gpu_state *state;
    SK_TRY(sk_state_of(queue, &state));
    *pool = state->pool;
    if (*pool) return SKERRY_OK;

    const sk_pool_properties properties = {.allocation_type = SK_CU_MEM_ALLOCATION_TYPE_PINNED,
                                           .location_type = SK_CU_MEM_LOCATION_TYPE_DEVICE,
                                           .device = queue->gpu};
    SK_TRY(SK_DRIVER(cuMemPoolCreate, pool, &properties));
    state->pool = *pool;
    // By default a pool returns its memory at every synchronisation, and the next call pays again.
    // Keeping all of it would starve the process's other allocators after one huge call.
    uint64_t keep = (uint64_t)1 << 30;
    return SK_DRIVER(cuMemPoolSetAttribute, *pool, SK_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep);
}

skerry_status sk_queue_allocate(const sk_queue *queue, size_t bytes, void **data) {
    *data = NULL;
    CUmemoryPool pool;
    SK_TRY(get_pool(queue, &pool));
    CUdeviceptr address = 0;
    const skerry_status status =
        SK_DRIVER(cuMemAllocFromPoolAsync, &address, bytes ? bytes : 1, pool, queue->stream);
    if (status == SKERRY_ERROR_MEMORY)
        return sk_fail(status, "out of memory on cuda:%d: could not allocate %zu bytes", queue->gpu,
                       bytes);
    if (status == SKERRY_OK) *data = (void *)address;
    return status;
}

skerry_status sk_queue_free(const sk_queue *queue, void *data, skerry_status status) {
    if (!data) return status;
    return first_failure(status, SK_DRIVER_RESULT(cuMemFreeAsync, (CUdeviceptr)data, queue->stream),
                         "cuMemFreeAsync");
}

skerry_status sk_queue_copy(const sk_queue *queue, void *to, const void *from, size_t bytes) {
    if (!bytes) return SKERRY_OK;
    return SK_DRIVER(cuMemcpyAsync, (CUdeviceptr)to, (CUdeviceptr)from, bytes, queue->stream);
}

skerry_status sk_queue_fill(const sk_queue *queue, void *to, unsigned char byte, size_t bytes) {
    if (!bytes) return SKERRY_OK;
    return SK_DRIVER(cuMemsetD8Async, (CUdeviceptr)to, byte, bytes, queue->stream);
}

skerry_status sk_queue_wait(const sk_queue *queue) {
    return SK_DRIVER(cuStreamSynchronize, queue->stream);
}

skerry_status sk_queue_is_capturing(const sk_queue *queue, bool *capturing) {
    CUstreamCaptureStatus state = 0;
    SK_TRY(SK_DRIVER(cuStreamIsCapturing, queue->stream, &state));
    *capturing = state != 0;
    return SKERRY_OK;
}

skerry_status sk_queue_can_reach(const sk_queue *queue, const void *address, bool *reachable) {
    sk_allocation found;
    SK_TRY(sk_find_allocation(NULL, address, &found));
    *reachable = sk_gpu_reaches(queue->gpu, &found);
    return SKERRY_OK;
}

skerry_status sk_gpu_wait(void) { return SK_DRIVER(cuCtxSynchronize, ); }

skerry_status sk_copy_and_wait(int gpu, void *to, const void *from, size_t bytes) {
    sk_queue queue;
    SK_TRY(sk_blame_gpu(gpu, sk_queue_open(&queue, NULL, gpu, SK_THREAD_STREAM)));
    skerry_status status = sk_queue_copy(&queue, to, from, bytes);
    if (!status) status = sk_queue_wait(&queue);
    return sk_blame_gpu(gpu, sk_queue_close(&queue, status));
}

skerry_status sk_blame_gpu(int gpu, skerry_status status) {
    if (status != SKERRY_ERROR_DEVICE || !strncmp(skerry_error_message(), "cuda:", strlen("cuda:")))
        return status;
    return sk_fail(status, "cuda:%d failed: %s", gpu, skerry_error_message());
}
