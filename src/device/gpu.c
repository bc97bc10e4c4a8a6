// Entering a GPU's primary context from the caller's, and copies.
#include "device/gpu.h"

#include "core/status.h"
#include "device/pointers.h"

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

static void exchange_capture_mode(CUstreamCaptureMode *mode) {
    (void)SK_DRIVER_RESULT(cuThreadExchangeStreamCaptureMode, mode); // old drivers have no modes
}

skerry_status sk_gpu_open(sk_queue *queue, int gpu) {
    *queue = (sk_queue){.gpu = gpu,
                        .stream = SK_THREAD_STREAM,
                        .callers_capture_mode = SK_CU_STREAM_CAPTURE_MODE_RELAXED};
    SK_TRY(sk_primary_context(gpu, &queue->primary));
    SK_TRY(SK_DRIVER(cuCtxGetCurrent, &queue->callers));
    if (queue->callers != queue->primary) SK_TRY(SK_DRIVER(cuCtxSetCurrent, queue->primary));
    exchange_capture_mode(&queue->callers_capture_mode);
    return SKERRY_OK;
}

// Makes a stream of one context wait for a stream of another, and leaves the former current.
static skerry_status order_across(CUcontext first, CUstream earlier, CUcontext second,
                                  CUstream later) {
    CUevent event = NULL;
    SK_TRY(SK_DRIVER(cuCtxSetCurrent, first));
    SK_TRY(SK_DRIVER(cuEventCreate, &event, SK_CU_EVENT_DISABLE_TIMING));
    skerry_status status = SK_DRIVER(cuEventRecord, event, earlier);
    if (!status) status = SK_DRIVER(cuCtxSetCurrent, second);
    if (!status) status = SK_DRIVER(cuStreamWaitEvent, later, event, 0);
    (void)SK_DRIVER_RESULT(cuEventDestroy_v2, event);
    return status;
}

// Each context has its own default streams, and nothing orders them with another context's.
static skerry_status adopt_default_stream(sk_queue *queue) {
    if (!queue->callers || queue->callers == queue->primary) return SKERRY_OK;
    CUdevice ours = 0, callers = 0;
    SK_TRY(SK_DRIVER(cuCtxGetDevice, &ours));
    SK_TRY(SK_DRIVER(cuCtxSetCurrent, queue->callers));
    SK_TRY(SK_DRIVER(cuCtxGetDevice, &callers));
    queue->follows_callers = callers == ours;
    return queue->follows_callers
               ? order_across(queue->callers, NULL, queue->primary, queue->stream)
               : SK_DRIVER(cuCtxSetCurrent, queue->primary);
}

// A call that fails may have queued work too.
static skerry_status lead_callers_stream(const sk_queue *queue, skerry_status status) {
    const sk_message earlier = sk_save_message();
    const skerry_status ordered = order_across(queue->primary, queue->stream, queue->callers, NULL);
    return status ? sk_fail(status, "%s", earlier.text) : ordered;
}

// A green context shares the primary one's kernels and memory. Any other context does not.
static skerry_status adopt_created_stream(sk_queue *queue) {
    CUcontext owner = NULL;
    SK_TRY(SK_DRIVER(cuStreamGetCtx, queue->stream, &owner));
    if (owner == queue->primary) return SKERRY_OK;
    CUgreenCtx green = NULL;
    if (sk_driver.cuStreamGetGreenCtx) // since CUDA 12.4, like green contexts
        SK_TRY(SK_DRIVER(cuStreamGetGreenCtx, queue->stream, &green));
    if (!green)
        SK_REFUSE("the stream belongs to another GPU or CUDA context: create it in the "
                  "primary context of cuda:%d, which CUDA's runtime uses",
                  queue->gpu);
    CUdevResource share = {0};
    SK_TRY(SK_DRIVER(cuGreenCtxGetDevResource, green, &share, SK_CU_DEV_RESOURCE_TYPE_SM));
    queue->multiprocessors = share.multiprocessors;
    return SKERRY_OK;
}

skerry_status sk_queue_open(sk_queue *queue, skerry_context *context, int gpu, void *stream) {
    SK_TRY(sk_gpu_open(queue, gpu));
    queue->context = context;
    queue->stream = stream;
    const bool is_default = (uintptr_t)stream <= (uintptr_t)SK_THREAD_STREAM;
    const skerry_status status =
        is_default ? adopt_default_stream(queue) : adopt_created_stream(queue);
    return status ? sk_queue_close(queue, status) : SKERRY_OK;
}

skerry_status sk_queue_close(const sk_queue *queue, skerry_status status) {
    if (queue->follows_callers) status = lead_callers_stream(queue, status);
    CUstreamCaptureMode mode = queue->callers_capture_mode;
    exchange_capture_mode(&mode);
    if (queue->callers == queue->primary) return status;
    return sk_first_failure(status, SK_DRIVER_RESULT(cuCtxSetCurrent, queue->callers),
                            "cuCtxSetCurrent");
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

skerry_status sk_refuse_capture(const sk_queue *queue, const char *reason) {
    bool capturing;
    SK_TRY(sk_queue_is_capturing(queue, &capturing));
    if (capturing) SK_REFUSE("this call cannot be captured in a graph, because it %s", reason);
    return SKERRY_OK;
}

skerry_status sk_default_stream_is_blocked(bool *blocked) {
    CUstreamCaptureStatus state = 0;
    const CUresult result = SK_DRIVER_RESULT(cuStreamIsCapturing, NULL, &state);
    *blocked = result == SK_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    return *blocked ? SKERRY_OK : sk_driver_status(result, "cuStreamIsCapturing");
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
    SK_TRY(sk_blame_gpu(gpu, sk_gpu_open(&queue, gpu)));
    skerry_status status = sk_queue_copy(&queue, to, from, bytes);
    if (!status) status = sk_queue_wait(&queue);
    return sk_blame_gpu(gpu, sk_queue_close(&queue, status));
}

skerry_status sk_blame_gpu(int gpu, skerry_status status) {
    if (status != SKERRY_ERROR_DEVICE || !strncmp(skerry_error_message(), "cuda:", strlen("cuda:")))
        return status;
    return sk_fail(status, "cuda:%d failed: %s", gpu, skerry_error_message());
}
