// A test-only libcuda.so.1. Device memory is host memory of the exact size, so ASan checks kernels,
// and work runs as soon as it is queued.
#include "device/driver_api.h"
#include "fibers.h"
#include "sim.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(symbol, parameters)                                                                \
    __attribute__((visibility("default"))) CUresult symbol parameters;
SK_DRIVER_FUNCTIONS(DECLARE)

enum { GPUS = 2, MEMORY_BYTES = 1 << 30 };

static struct CUctx_st { char unused; } contexts[GPUS];

typedef struct allocation {
    char *data;
    size_t size;
    int gpu;
    enum memory_kind { DEVICE, PINNED, MANAGED } kind;
    struct allocation *next;
} allocation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local CUcontext current;
static allocation *allocations;
static _Atomic size_t live_allocations, launches, waits;
static _Atomic long calls_until_failure;
static CUresult planned_failure;
static bool capture;

void skerry_sim_set_capturing(bool capturing) { capture = capturing; }

bool skerry_sim_fail_call(long calls, unsigned result) {
    const bool pending = calls_until_failure > 0;
    calls_until_failure = calls;
    planned_failure = result;
    return pending;
}

size_t skerry_sim_live_allocations(void) { return live_allocations; }
size_t skerry_sim_launches(void) { return launches; }
size_t skerry_sim_waits(void) { return waits; }

#define MAY_FAIL()                                                                                 \
    if (calls_until_failure > 0 && --calls_until_failure == 0) return planned_failure
#define NEEDS_CONTEXT()                                                                            \
    MAY_FAIL();                                                                                    \
    if (!current) return SK_CUDA_ERROR_INVALID_CONTEXT
#define ANSWER(result, value)                                                                      \
    MAY_FAIL();                                                                                    \
    *(result) = (value);                                                                           \
    return SK_CUDA_SUCCESS

CUresult cuInit(unsigned flags) { return SK_CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int *version) { ANSWER(version, 13000); }
CUresult cuGetErrorString(CUresult result, const char **text) { ANSWER(text, "simulated"); }
CUresult cuDeviceGetCount(int *count) { ANSWER(count, GPUS); }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { ANSWER(device, ordinal); }

// One multiprocessor, with cooperative launches.
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute name, CUdevice gpu) {
    ANSWER(value, 1);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice gpu) {
    ANSWER(context, &contexts[gpu]);
}

CUresult cuCtxGetCurrent(CUcontext *context) { ANSWER(context, current); }
CUresult cuCtxSetCurrent(CUcontext context) { ANSWER(&current, context); }

// The kernels are compiled into this library, so a module is the library itself.
CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    NEEDS_CONTEXT();
    *module = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    return SK_CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    NEEDS_CONTEXT();
    *function = dlsym(module, name);
    return *function ? SK_CUDA_SUCCESS : SK_CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute name, CUfunction function) {
    ANSWER(value, 90);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
    ANSWER(blocks, SIM_RESIDENT_BLOCKS);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
                          void **extra) {
    NEEDS_CONTEXT();
    if (!config->grid[0] || config->grid[0] > INT32_MAX ||
        config->block[0] > SIM_MAX_BLOCK_THREADS || config->shared_bytes > 48 * 1024)
        return SK_CUDA_ERROR_INVALID_VALUE;
    if (config->attribute_count && config->attributes->id == SK_CU_LAUNCH_ATTRIBUTE_COOPERATIVE &&
        config->grid[0] > SIM_RESIDENT_BLOCKS)
        return SK_CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    launches++;
    pthread_mutex_lock(&lock);
    const bool finished = sim_run_kernel((sim_kernel *)function, arguments[0], config->grid[0],
                                         config->block[0], config->shared_bytes);
    pthread_mutex_unlock(&lock);
    return finished ? SK_CUDA_SUCCESS : SK_CUDA_ERROR_LAUNCH_FAILED;
}

static CUresult allocate(CUdeviceptr *address, size_t size, enum memory_kind kind) {
    NEEDS_CONTEXT();
    void *data;
    if (size > MEMORY_BYTES || posix_memalign(&data, 256, size)) return SK_CUDA_ERROR_OUT_OF_MEMORY;
    memset(data, 0xa5, size);
    allocation *record = malloc(sizeof *record);
    pthread_mutex_lock(&lock);
    *record = (allocation){data, size, (int)(current - contexts), kind, allocations};
    allocations = record;
    pthread_mutex_unlock(&lock);
    live_allocations++;
    *address = (CUdeviceptr)data;
    return SK_CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    return allocate(address, size, DEVICE);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    return allocate(address, size, MANAGED);
}

CUresult cuMemHostAlloc(void **data, size_t size, unsigned flags) {
    CUdeviceptr address = 0;
    const CUresult result = allocate(&address, size, PINNED);
    *data = (void *)address;
    return result;
}

CUresult cuMemFreeHost(void *data) { return cuMemFree_v2((CUdeviceptr)data); }

// The link that leads to the allocation around `address`, or the null link at the list's end.
static allocation **find_allocation(CUdeviceptr address) {
    allocation **link = &allocations;
    while (*link && address - (CUdeviceptr)(*link)->data >= (*link)->size) link = &(*link)->next;
    return link;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    pthread_mutex_lock(&lock);
    allocation **link = find_allocation(address), *record = *link;
    if (record) *link = record->next;
    pthread_mutex_unlock(&lock);
    if (!record) return SK_CUDA_ERROR_INVALID_VALUE;
    live_allocations--;
    free(record->data);
    free(record);
    return SK_CUDA_SUCCESS;
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
    ANSWER(pool, malloc(1));
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
    free(pool);
    return SK_CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute name, void *value) {
    MAY_FAIL();
    return SK_CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool,
                                 CUstream stream) {
    return cuMemAlloc_v2(address, size);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) { return cuMemFree_v2(address); }

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    NEEDS_CONTEXT();
    memcpy((void *)to, (const void *)from, size);
    return SK_CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t size, CUstream stream) {
    NEEDS_CONTEXT();
    memset((void *)to, byte, size);
    return SK_CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *names, void **values,
                                CUdeviceptr address) {
    MAY_FAIL();
    pthread_mutex_lock(&lock);
    const allocation *record = *find_allocation(address);
    for (unsigned i = 0; i < count; i++) {
        int *value = values[i];
        *value = 0;
        if (record && names[i] == SK_CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *value = record->kind == PINNED ? SK_CU_MEMORYTYPE_HOST : SK_CU_MEMORYTYPE_DEVICE;
        if (record && names[i] == SK_CU_POINTER_ATTRIBUTE_IS_MANAGED)
            *value = record->kind == MANAGED;
        if (record && names[i] == SK_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) *value = record->gpu;
    }
    pthread_mutex_unlock(&lock);
    return SK_CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *state) {
    ANSWER(state, capture);
}

CUresult cuStreamSynchronize(CUstream stream) {
    NEEDS_CONTEXT();
    waits++;
    return SK_CUDA_SUCCESS;
}
