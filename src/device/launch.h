// Loading embedded kernels, and launching them.
#pragma once

#include "device/gpu.h"

#include <stdatomic.h>

// The compiled form of one .cu file. skerry_add_kernels in cmake/kernels.cmake defines it.
typedef struct {
    const void *image; // NULL in a build without nvcc
    CUmodule loaded[SK_MAX_GPUS];
} sk_module;

// An entry point, which takes one struct by value. Define it statically with the first four
// members.
typedef struct {
    sk_module *module;
    const char *name;
    unsigned threads, shared_bytes;
    struct sk_loaded_kernel {
        _Atomic(CUfunction) function;
        unsigned multiprocessors, blocks_a_multiprocessor;
        atomic_uint most_together; // 0 on a GPU without cooperative launches
        bool can_start_early;
    } loaded[SK_MAX_GPUS];
} sk_kernel;

typedef enum {
    SK_LAUNCH_PLAIN,
    // May start while the stream's previous kernel finishes. The kernel must call
    // wait_for_previous_kernel() before it touches global memory.
    SK_LAUNCH_EARLY
} sk_launch_mode;

skerry_status sk_launch(const sk_queue *queue, sk_kernel *kernel, sk_launch_mode mode,
                        unsigned blocks, const void *argument);

// All blocks run at once, so the kernel may call grid_barrier(). Nothing is launched if the
// stream's share of the GPU cannot hold them all.
skerry_status sk_launch_together(const sk_queue *queue, sk_kernel *kernel, unsigned blocks,
                                 const void *argument, bool *launched);

// For a kernel whose argument has room for a short list, and a pointer to a longer one. The longer
// one, if `*pointer` is set, is copied to the GPU, and that member of `argument` is set to the
// copy.
skerry_status sk_launch_with_list(const sk_queue *queue, sk_kernel *kernel, unsigned blocks,
                                  const void *argument, const void **pointer, size_t bytes);

// As many blocks as fill the stream's share of the GPU.
skerry_status sk_resident_blocks(const sk_queue *queue, sk_kernel *kernel, unsigned *blocks);
