// Creates each GPU's memory pool on first need, and bounds what it keeps.
#include "device/memory_pool.h"

#include "core/status.h"
#include "os/threads.h"

#include <stdatomic.h>

typedef struct {
    CUmemoryPool handle;
    _Atomic enum { UNASKED, HAS_POOLS, LACKS_POOLS } support;
    atomic_bool ready; // the pool exists and keeps memory; this publishes `handle`
} gpu_pool;

static gpu_pool pools[SK_MAX_GPUS];
static sk_mutex lock = SK_MUTEX_INIT;

skerry_status sk_ask_for_pool(int gpu) {
    if (pools[gpu].support != UNASKED) return SKERRY_OK;
    CUdevice device = 0;
    int supported = 0;
    SK_TRY(SK_DRIVER(cuDeviceGet, &device, gpu));
    const CUresult result = SK_DRIVER_RESULT(cuDeviceGetAttribute, &supported,
                                             SK_CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, device);
    if (result != SK_CUDA_ERROR_INVALID_VALUE) // which a driver that is older than pools gives
        SK_TRY(sk_driver_status(result, "cuDeviceGetAttribute"));
    pools[gpu].support = supported ? HAS_POOLS : LACKS_POOLS;
    return SKERRY_OK;
}

bool sk_has_pool(int gpu) { return pools[gpu].support == HAS_POOLS; }

static skerry_status keep_at_most(CUmemoryPool pool, uint64_t bytes) {
    return SK_DRIVER(cuMemPoolSetAttribute, pool, SK_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &bytes);
}

// Needs the lock.
static skerry_status make_ready(int gpu) {
    gpu_pool *pool = &pools[gpu];
    if (!pool->handle) {
        const sk_pool_properties properties = {.allocation_type = SK_CU_MEM_ALLOCATION_TYPE_PINNED,
                                               .location_type = SK_CU_MEM_LOCATION_TYPE_DEVICE,
                                               .device = gpu};
        CUmemoryPool created = NULL;
        SK_TRY(SK_DRIVER(cuMemPoolCreate, &created, &properties));
        pool->handle = created;
    }
    SK_TRY(keep_at_most(pool->handle, SK_MOST_KEPT_ON_GPU));
    pool->ready = true;
    return SKERRY_OK;
}

skerry_status sk_allocate_from_pool(const sk_queue *queue, size_t bytes, CUdeviceptr *address) {
    const gpu_pool *pool = &pools[queue->gpu];
    if (!pool->ready) {
        sk_lock(&lock);
        const skerry_status status = make_ready(queue->gpu);
        sk_unlock(&lock);
        SK_TRY(status);
    }
    return SK_DRIVER(cuMemAllocFromPoolAsync, address, bytes, pool->handle, queue->stream);
}

// The pool keeps nothing from here until the next allocation.
static skerry_status trim(int gpu) {
    gpu_pool *pool = &pools[gpu];
    sk_queue queue;
    SK_TRY(sk_gpu_open(&queue, gpu));
    pool->ready = false;
    skerry_status status = keep_at_most(pool->handle, 0);
    if (!status) status = SK_DRIVER(cuMemPoolTrimTo, pool->handle, 0);
    return sk_queue_close(&queue, status);
}

skerry_status sk_trim_memory_pools(void) {
    skerry_status status = SKERRY_OK;
    sk_lock(&lock);
    for (int gpu = 0; gpu < SK_MAX_GPUS && !status; gpu++)
        if (pools[gpu].handle) status = sk_blame_gpu(gpu, trim(gpu));
    sk_unlock(&lock);
    return status;
}

void sk_destroy_memory_pools(void) {
    for (gpu_pool *pool = pools; pool < pools + SK_MAX_GPUS; pool++) {
        if (pool->handle) (void)SK_DRIVER_RESULT(cuMemPoolDestroy, pool->handle);
        pool->handle = NULL;
        pool->ready = false;
    }
}
