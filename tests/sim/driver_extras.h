// Functions of the driver that tests call and the library does not. Tests find them with dlsym, in
// the simulated driver or a real one.
#pragma once

#include "device/driver_api.h"

enum {
    SIM_ERROR_NOT_READY = 600,
    SIM_GREEN_CTX_DEFAULT_STREAM = 1,
    SIM_MEMPOOL_ATTR_RESERVED_MEM_CURRENT = 5,
    SIM_POINTER_ATTRIBUTE_MEMPOOL_HANDLE = 17
};

#pragma GCC visibility push(default)

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice gpu);
CUresult cuCtxDestroy_v2(CUcontext context);

CUresult cuDeviceGetDevResource(CUdevice gpu, CUdevResource *whole, CUdevResourceType type);
CUresult cuDevSmResourceSplitByCount(CUdevResource *parts, unsigned *count,
                                     const CUdevResource *whole, CUdevResource *rest,
                                     unsigned flags, unsigned multiprocessors);
CUresult cuDevResourceGenerateDesc(void **description, CUdevResource *parts, unsigned count);
CUresult cuGreenCtxCreate(CUgreenCtx *green, void *description, CUdevice gpu, unsigned flags);
CUresult cuGreenCtxDestroy(CUgreenCtx green);
CUresult cuCtxFromGreenCtx(CUcontext *context, CUgreenCtx green);

CUresult cuEventQuery(CUevent event);
CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute name, void *value);

#pragma GCC visibility pop
