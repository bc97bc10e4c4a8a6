// Working on one GPU: its context, and copies.
#pragma once

#include "device/driver.h"

// A stream of one GPU, whose primary context is current between sk_queue_open and sk_queue_close.
// The thread's capture mode is relaxed meanwhile, so that allocating, freeing and waiting for a
// stream do not break a graph that another thread is capturing.
typedef struct {
    skerry_context *context;
    int gpu; // CUDA's ordinal
    CUstream stream;
    unsigned multiprocessors; // the stream's share, if it is a green context's; 0 means all
    CUcontext primary, callers;
    CUstreamCaptureMode callers_capture_mode;
    bool follows_callers; // the caller meant the default stream of its own context on this GPU
} sk_queue;

// Each thread's own stream, which needs no creating and leaves the program's streams alone.
#define SK_THREAD_STREAM ((CUstream)2)

// Starts the driver if need be, and fails unless GPU `gpu` exists.
skerry_status sk_require_gpu(int gpu);

// The context that Skerry shares with CUDA's runtime. It is created on first need.
skerry_status sk_primary_context(int gpu, CUcontext *primary);

// `context` may be NULL if the queue allocates nothing. `stream` is a default stream, or belongs to
// the GPU's primary context or to a green context of it.
skerry_status sk_queue_open(sk_queue *queue, skerry_context *context, int gpu, void *stream);

// The same for work that has nothing to do with the caller's streams. It gets SK_THREAD_STREAM.
skerry_status sk_gpu_open(sk_queue *queue, int gpu);

// Restores the caller's CUDA context. Returns `status`, or its own failure if that was SKERRY_OK.
skerry_status sk_queue_close(const sk_queue *queue, skerry_status status);

// Either side may be host or device memory.
skerry_status sk_queue_copy(const sk_queue *queue, void *to, const void *from, size_t bytes);
skerry_status sk_queue_fill(const sk_queue *queue, void *to, unsigned char byte, size_t bytes);
skerry_status sk_queue_wait(const sk_queue *queue);
skerry_status sk_queue_is_capturing(const sk_queue *queue, bool *capturing);

// Fails while the stream is being captured, for a call that has to wait because it `reason`.
skerry_status sk_refuse_capture(const sk_queue *queue, const char *reason);

// Whether using the default stream of the open queue's GPU would break another stream's capture.
skerry_status sk_default_stream_is_blocked(bool *blocked);

// Whether kernels on the queue's GPU can use this address: its own, managed or pinned memory.
skerry_status sk_queue_can_reach(const sk_queue *queue, const void *address, bool *reachable);

// Waits for every stream of the GPU whose queue is open. That breaks any graph capture on it.
skerry_status sk_gpu_wait(void);

// A copy to or from `gpu` that needs no open queue.
skerry_status sk_copy_and_wait(int gpu, void *to, const void *from, size_t bytes);

// Clean-up runs after a failure too, and must not replace that failure's message.
static inline skerry_status sk_first_failure(skerry_status status, CUresult clean_up,
                                             const char *function) {
    return status ? status : sk_driver_status(clean_up, function);
}

// Passes `status` on, and puts the GPU's name before the message of a fault in the driver.
skerry_status sk_blame_gpu(int gpu, skerry_status status);
