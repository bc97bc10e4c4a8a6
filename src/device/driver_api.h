// The part of CUDA's driver API that Skerry uses, declared here so that building needs no toolkit.
// tests/device/test_driver_api.c holds these declarations against cuda.h.
#pragma once

#include <stddef.h>

// X(name, value): each is SK_CUDA_<name> here, and CUDA_<name> in cuda.h.
#define SK_DRIVER_RESULTS(X)                                                                       \
    X(SUCCESS, 0)                                                                                  \
    X(ERROR_INVALID_VALUE, 1)                                                                      \
    X(ERROR_OUT_OF_MEMORY, 2)                                                                      \
    X(ERROR_NOT_INITIALIZED, 3)                                                                    \
    X(ERROR_NO_DEVICE, 100)                                                                        \
    X(ERROR_INVALID_DEVICE, 101)                                                                   \
    X(ERROR_INVALID_CONTEXT, 201)                                                                  \
    X(ERROR_NOT_FOUND, 500)                                                                        \
    X(ERROR_LAUNCH_FAILED, 719)                                                                    \
    X(ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, 720)                                                     \
    X(ERROR_NOT_SUPPORTED, 801)

// X(name, value): each is SK_CU_<name> here, and CU_<name> in cuda.h.
#define SK_DRIVER_CONSTANTS(X)                                                                     \
    X(DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                   \
    X(DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 95)                                                     \
    X(FUNC_ATTRIBUTE_PTX_VERSION, 5)                                                               \
    X(LAUNCH_ATTRIBUTE_COOPERATIVE, 2)                                                             \
    X(LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6)                                       \
    X(MEM_ALLOCATION_TYPE_PINNED, 1)                                                               \
    X(MEM_LOCATION_TYPE_DEVICE, 1)                                                                 \
    X(MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)                                                           \
    X(MEMORYTYPE_HOST, 1)                                                                          \
    X(MEMORYTYPE_DEVICE, 2)                                                                        \
    X(POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                            \
    X(POINTER_ATTRIBUTE_IS_MANAGED, 8)                                                             \
    X(POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)

#define SK_DEFINE_RESULT(name, value) SK_CUDA_##name = (value),
#define SK_DEFINE_CONSTANT(name, value) SK_CU_##name = (value),
enum { SK_DRIVER_RESULTS(SK_DEFINE_RESULT) };
enum { SK_DRIVER_CONSTANTS(SK_DEFINE_CONSTANT) };

typedef struct {
    unsigned id;
    _Alignas(8) int value;
    char padding[60];
} sk_launch_attribute;

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    struct CUstream_st *stream;
    sk_launch_attribute *attributes;
    unsigned attribute_count;
} sk_launch_config;

typedef struct {
    unsigned allocation_type, handle_types, location_type;
    int device;
    void *unused[9];
} sk_pool_properties;

// With cuda.h included first, the table below is declared with NVIDIA's own types.
#ifndef CUDA_VERSION
typedef unsigned CUresult, CUdevice_attribute, CUfunction_attribute, CUmemPool_attribute,
    CUpointer_attribute, CUstreamCaptureStatus;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUfunc_st *CUfunction;
typedef struct CUmemPoolHandle_st *CUmemoryPool;
typedef struct CUmod_st *CUmodule;
typedef struct CUstream_st *CUstream;
typedef sk_launch_config CUlaunchConfig;
typedef sk_pool_properties CUmemPoolProps;
#endif

// X(symbol, parameters). Symbols are the exact exported names: without its suffix, cuMemAlloc is
// the 32-bit ABI. All return CUresult.
// clang-format off
#define SK_DRIVER_FUNCTIONS(X)                                                                     \
    X(cuInit, (unsigned))                                                                          \
    X(cuDriverGetVersion, (int *))                                                                 \
    X(cuGetErrorString, (CUresult, const char **))                                                 \
    X(cuDeviceGetCount, (int *))                                                                   \
    X(cuDeviceGet, (CUdevice *, int))                                                              \
    X(cuDeviceGetAttribute, (int *, CUdevice_attribute, CUdevice))                                 \
    X(cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice))                                           \
    X(cuCtxGetCurrent, (CUcontext *))                                                              \
    X(cuCtxSetCurrent, (CUcontext))                                                                \
    X(cuModuleLoadData, (CUmodule *, const void *))                                                \
    X(cuModuleGetFunction, (CUfunction *, CUmodule, const char *))                                 \
    X(cuFuncGetAttribute, (int *, CUfunction_attribute, CUfunction))                               \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *, CUfunction, int, size_t))               \
    X(cuLaunchKernelEx, (const CUlaunchConfig *, CUfunction, void **, void **))                    \
    X(cuMemAlloc_v2, (CUdeviceptr *, size_t))                                                      \
    X(cuMemFree_v2, (CUdeviceptr))                                                                 \
    X(cuMemHostAlloc, (void **, size_t, unsigned))                                                 \
    X(cuMemFreeHost, (void *))                                                                     \
    X(cuMemPoolCreate, (CUmemoryPool *, const CUmemPoolProps *))                                   \
    X(cuMemPoolDestroy, (CUmemoryPool))                                                            \
    X(cuMemPoolSetAttribute, (CUmemoryPool, CUmemPool_attribute, void *))                          \
    X(cuMemAllocFromPoolAsync, (CUdeviceptr *, size_t, CUmemoryPool, CUstream))                    \
    X(cuMemFreeAsync, (CUdeviceptr, CUstream))                                                     \
    X(cuMemcpyAsync, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                                 \
    X(cuMemsetD8Async, (CUdeviceptr, unsigned char, size_t, CUstream))                             \
    X(cuPointerGetAttributes, (unsigned, CUpointer_attribute *, void **, CUdeviceptr))             \
    X(cuStreamIsCapturing, (CUstream, CUstreamCaptureStatus *))                                    \
    X(cuStreamSynchronize, (CUstream))
// clang-format on
