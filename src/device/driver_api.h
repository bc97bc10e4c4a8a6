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
    X(ERROR_STUB_LIBRARY, 34)                                                                      \
    X(ERROR_DEVICE_UNAVAILABLE, 46)                                                                \
    X(ERROR_NO_DEVICE, 100)                                                                        \
    X(ERROR_INVALID_DEVICE, 101)                                                                   \
    X(ERROR_INVALID_CONTEXT, 201)                                                                  \
    X(ERROR_NO_BINARY_FOR_GPU, 209)                                                                \
    X(ERROR_ECC_UNCORRECTABLE, 214)                                                                \
    X(ERROR_INVALID_HANDLE, 400)                                                                   \
    X(ERROR_NOT_FOUND, 500)                                                                        \
    X(ERROR_PEER_ACCESS_ALREADY_ENABLED, 704)                                                      \
    X(ERROR_LAUNCH_FAILED, 719)                                                                    \
    X(ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, 720)                                                     \
    X(ERROR_NOT_SUPPORTED, 801)                                                                    \
    X(ERROR_SYSTEM_NOT_READY, 802)                                                                 \
    X(ERROR_SYSTEM_DRIVER_MISMATCH, 803)                                                           \
    X(ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, 804)                                                   \
    X(ERROR_STREAM_CAPTURE_UNSUPPORTED, 900)                                                       \
    X(ERROR_STREAM_CAPTURE_IMPLICIT, 906)                                                          \
    X(ERROR_UNKNOWN, 999)

// X(name, value): each is SK_CU_<name> here, and CU_<name> in cuda.h.
#define SK_DRIVER_CONSTANTS(X)                                                                     \
    X(COMPUTEMODE_PROHIBITED, 2)                                                                   \
    X(DEV_RESOURCE_TYPE_SM, 1)                                                                     \
    X(EVENT_DEFAULT, 0)                                                                            \
    X(EVENT_DISABLE_TIMING, 2)                                                                     \
    X(FUNC_ATTRIBUTE_PTX_VERSION, 5)                                                               \
    X(LAUNCH_ATTRIBUTE_COOPERATIVE, 2)                                                             \
    X(LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6)                                       \
    X(MEM_ALLOCATION_TYPE_PINNED, 1)                                                               \
    X(MEM_LOCATION_TYPE_DEVICE, 1)                                                                 \
    X(MEMHOSTALLOC_PORTABLE, 1)                                                                    \
    X(MEMHOSTALLOC_WRITECOMBINED, 4)                                                               \
    X(MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)                                                           \
    X(MEMORYTYPE_HOST, 1)                                                                          \
    X(MEMORYTYPE_DEVICE, 2)                                                                        \
    X(POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                            \
    X(POINTER_ATTRIBUTE_IS_MANAGED, 8)                                                             \
    X(POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                                         \
    X(POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                                                      \
    X(POINTER_ATTRIBUTE_RANGE_SIZE, 12)                                                            \
    X(STREAM_CAPTURE_MODE_RELAXED, 2)                                                              \
    X(STREAM_NON_BLOCKING, 1)

// X(name, value): each is SK_CU_DEVICE_ATTRIBUTE_<name> here, and lacks the SK_ in cuda.h.
#define SK_DEVICE_ATTRIBUTES(X)                                                                    \
    X(MAX_THREADS_PER_BLOCK, 1)                                                                    \
    X(MAX_BLOCK_DIM_X, 2)                                                                          \
    X(MAX_BLOCK_DIM_Y, 3)                                                                          \
    X(MAX_BLOCK_DIM_Z, 4)                                                                          \
    X(MAX_GRID_DIM_X, 5)                                                                           \
    X(MAX_GRID_DIM_Y, 6)                                                                           \
    X(MAX_GRID_DIM_Z, 7)                                                                           \
    X(MAX_SHARED_MEMORY_PER_BLOCK, 8)                                                              \
    X(TOTAL_CONSTANT_MEMORY, 9)                                                                    \
    X(WARP_SIZE, 10)                                                                               \
    X(MAX_PITCH, 11)                                                                               \
    X(MAX_REGISTERS_PER_BLOCK, 12)                                                                 \
    X(CLOCK_RATE, 13)                                                                              \
    X(TEXTURE_ALIGNMENT, 14)                                                                       \
    X(GPU_OVERLAP, 15)                                                                             \
    X(MULTIPROCESSOR_COUNT, 16)                                                                    \
    X(KERNEL_EXEC_TIMEOUT, 17)                                                                     \
    X(INTEGRATED, 18)                                                                              \
    X(CAN_MAP_HOST_MEMORY, 19)                                                                     \
    X(COMPUTE_MODE, 20)                                                                            \
    X(MAXIMUM_TEXTURE1D_WIDTH, 21)                                                                 \
    X(MAXIMUM_TEXTURE2D_WIDTH, 22)                                                                 \
    X(MAXIMUM_TEXTURE2D_HEIGHT, 23)                                                                \
    X(MAXIMUM_TEXTURE3D_WIDTH, 24)                                                                 \
    X(MAXIMUM_TEXTURE3D_HEIGHT, 25)                                                                \
    X(MAXIMUM_TEXTURE3D_DEPTH, 26)                                                                 \
    X(MAXIMUM_TEXTURE2D_LAYERED_WIDTH, 27)                                                         \
    X(MAXIMUM_TEXTURE2D_LAYERED_HEIGHT, 28)                                                        \
    X(MAXIMUM_TEXTURE2D_LAYERED_LAYERS, 29)                                                        \
    X(SURFACE_ALIGNMENT, 30)                                                                       \
    X(ECC_ENABLED, 32)                                                                             \
    X(PCI_BUS_ID, 33)                                                                              \
    X(PCI_DEVICE_ID, 34)                                                                           \
    X(MEMORY_CLOCK_RATE, 36)                                                                       \
    X(GLOBAL_MEMORY_BUS_WIDTH, 37)                                                                 \
    X(L2_CACHE_SIZE, 38)                                                                           \
    X(MAX_THREADS_PER_MULTIPROCESSOR, 39)                                                          \
    X(ASYNC_ENGINE_COUNT, 40)                                                                      \
    X(UNIFIED_ADDRESSING, 41)                                                                      \
    X(MAXIMUM_TEXTURE1D_LAYERED_WIDTH, 42)                                                         \
    X(MAXIMUM_TEXTURE1D_LAYERED_LAYERS, 43)                                                        \
    X(PCI_DOMAIN_ID, 50)                                                                           \
    X(COMPUTE_CAPABILITY_MAJOR, 75)                                                                \
    X(COMPUTE_CAPABILITY_MINOR, 76)                                                                \
    X(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81)                                                    \
    X(MANAGED_MEMORY, 83)                                                                          \
    X(HOST_NATIVE_ATOMIC_SUPPORTED, 86)                                                            \
    X(COMPUTE_PREEMPTION_SUPPORTED, 90)                                                            \
    X(COOPERATIVE_LAUNCH, 95)                                                                      \
    X(COOPERATIVE_MULTI_DEVICE_LAUNCH, 96)                                                         \
    X(MEMORY_POOLS_SUPPORTED, 115)                                                                 \
    X(HOST_NUMA_ID, 134)

#define SK_DEFINE_RESULT(name, value) SK_CUDA_##name = (value),
#define SK_DEFINE_CONSTANT(name, value) SK_CU_##name = (value),
#define SK_DEFINE_ATTRIBUTE(name, value) SK_CU_DEVICE_ATTRIBUTE_##name = (value),
enum { SK_DEVICE_ATTRIBUTES(SK_DEFINE_ATTRIBUTE) SK_ATTRIBUTE_LIMIT };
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

typedef struct {
    unsigned char bytes[16];
} sk_uuid;

typedef struct {
    unsigned type;
    char private_to_driver[92];
    unsigned multiprocessors;
    char padding[44];
} sk_device_resource;

// With cuda.h included first, the table below is declared with NVIDIA's own types.
#ifndef CUDA_VERSION
typedef unsigned CUresult, CUdevice_attribute, CUdevResourceType, CUfunction_attribute,
    CUmemPool_attribute, CUpointer_attribute, CUstreamCaptureMode, CUstreamCaptureStatus;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUevent_st *CUevent;
typedef struct CUfunc_st *CUfunction;
typedef struct CUgreenCtx_st *CUgreenCtx;
typedef struct CUmemPoolHandle_st *CUmemoryPool;
typedef struct CUmod_st *CUmodule;
typedef struct CUstream_st *CUstream;
typedef sk_device_resource CUdevResource;
typedef sk_launch_config CUlaunchConfig;
typedef sk_pool_properties CUmemPoolProps;
typedef sk_uuid CUuuid;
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
    X(cuDeviceGetName, (char *, int, CUdevice))                                                    \
    X(cuDeviceGetUuid_v2, (CUuuid *, CUdevice))                                                    \
    X(cuDeviceTotalMem_v2, (size_t *, CUdevice))                                                   \
    X(cuDeviceCanAccessPeer, (int *, CUdevice, CUdevice))                                          \
    X(cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice))                                           \
    X(cuDevicePrimaryCtxGetState, (CUdevice, unsigned *, int *))                                   \
    X(cuCtxSynchronize, (void))                                                                    \
    X(cuCtxGetCurrent, (CUcontext *))                                                              \
    X(cuCtxSetCurrent, (CUcontext))                                                                \
    X(cuCtxGetDevice, (CUdevice *))                                                                \
    X(cuGreenCtxGetDevResource, (CUgreenCtx, CUdevResource *, CUdevResourceType))                  \
    X(cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *))                                  \
    X(cuCtxEnablePeerAccess, (CUcontext, unsigned))                                                \
    X(cuCtxDisablePeerAccess, (CUcontext))                                                         \
    X(cuModuleLoadData, (CUmodule *, const void *))                                                \
    X(cuModuleGetFunction, (CUfunction *, CUmodule, const char *))                                 \
    X(cuFuncGetAttribute, (int *, CUfunction_attribute, CUfunction))                               \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, (int *, CUfunction, int, size_t))               \
    X(cuLaunchKernelEx, (const CUlaunchConfig *, CUfunction, void **, void **))                    \
    X(cuMemGetInfo_v2, (size_t *, size_t *))                                                       \
    X(cuMemAlloc_v2, (CUdeviceptr *, size_t))                                                      \
    X(cuMemFree_v2, (CUdeviceptr))                                                                 \
    X(cuMemHostAlloc, (void **, size_t, unsigned))                                                 \
    X(cuMemFreeHost, (void *))                                                                     \
    X(cuMemPoolCreate, (CUmemoryPool *, const CUmemPoolProps *))                                   \
    X(cuMemPoolDestroy, (CUmemoryPool))                                                            \
    X(cuMemPoolSetAttribute, (CUmemoryPool, CUmemPool_attribute, void *))                          \
    X(cuMemPoolTrimTo, (CUmemoryPool, size_t))                                                     \
    X(cuMemAllocFromPoolAsync, (CUdeviceptr *, size_t, CUmemoryPool, CUstream))                    \
    X(cuMemFreeAsync, (CUdeviceptr, CUstream))                                                     \
    X(cuMemcpyAsync, (CUdeviceptr, CUdeviceptr, size_t, CUstream))                                 \
    X(cuMemsetD8Async, (CUdeviceptr, unsigned char, size_t, CUstream))                             \
    X(cuPointerGetAttributes, (unsigned, CUpointer_attribute *, void **, CUdeviceptr))             \
    X(cuEventCreate, (CUevent *, unsigned))                                                        \
    X(cuEventDestroy_v2, (CUevent))                                                                \
    X(cuEventRecord, (CUevent, CUstream))                                                          \
    X(cuEventSynchronize, (CUevent))                                                               \
    X(cuStreamCreate, (CUstream *, unsigned))                                                      \
    X(cuStreamDestroy_v2, (CUstream))                                                              \
    X(cuStreamGetCtx, (CUstream, CUcontext *))                                                     \
    X(cuStreamGetGreenCtx, (CUstream, CUgreenCtx *))                                               \
    X(cuStreamWaitEvent, (CUstream, CUevent, unsigned))                                            \
    X(cuStreamIsCapturing, (CUstream, CUstreamCaptureStatus *))                                    \
    X(cuStreamSynchronize, (CUstream))

// CUDA 13's header redirects these to _v2 names, which drivers before 11.4 and 12.8 lack.
#define SK_DRIVER_EARLIER_FUNCTIONS(X)                                                             \
    X(cuDeviceGetUuid, (CUuuid *, CUdevice))                                                       \
    X(cuEventElapsedTime, (float *, CUevent, CUevent))
// clang-format on
