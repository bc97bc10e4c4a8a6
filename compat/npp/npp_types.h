// The few types of NPP's that its labelling functions take, as nppdefs.h lays them out.
#pragma once

#include "skerry.h"

typedef enum {
    NPP_CUDA_KERNEL_EXECUTION_ERROR = -1000,
    NPP_STEP_ERROR = -14,
    NPP_MEMORY_ALLOCATION_ERR = -9,
    NPP_NULL_POINTER_ERROR = -8,
    NPP_SIZE_ERROR = -6,
    NPP_BAD_ARGUMENT_ERROR = -5,
    NPP_SUCCESS = 0
} NppStatus;

typedef enum { nppiNormInf, nppiNormL1, nppiNormL2 } NppiNorm;

typedef struct {
    int width, height;
} NppiSize;

typedef skerry_image_descriptor NppiImageDescriptor;

typedef struct {
    void *stream;
    int device;
    int multiprocessors, multiprocessor_threads, block_threads;
    size_t shared_bytes;
    int major, minor;
    unsigned stream_flags;
    int reserved;
} NppStreamContext;
