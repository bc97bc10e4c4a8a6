// Simulated memory pools. What a pool keeps is counted, but stays free for any other allocation.
#include "core/basics.h"
#include "state.h"

#include <stdint.h>

enum { MAX_POOLS = 256 };

static struct CUmemPoolHandle_st {
    bool created;
    uint64_t used, reserved, threshold;
} pools[MAX_POOLS];

static void trim(CUmemoryPool pool, uint64_t kept) {
    pool->reserved = SK_MAX(pool->used, SK_MIN(pool->reserved, kept));
}

void sim_trim_pools(void) {
    for (CUmemoryPool pool = pools; pool < pools + MAX_POOLS; pool++) trim(pool, pool->threshold);
}

void sim_return_to_pool(CUmemoryPool pool, size_t size) { pool->used -= size; }

#define NEEDS_POOLS()                                                                              \
    if (!SIM_ATTRIBUTE(MEMORY_POOLS_SUPPORTED)) return SK_CUDA_ERROR_NOT_SUPPORTED

CUresult cuMemPoolCreate(CUmemoryPool *created, const CUmemPoolProps *properties) {
    NEEDS_POOLS();
    NEEDS_MEMORY();
    LOCKED();
    for (CUmemoryPool pool = pools; pool < pools + MAX_POOLS; pool++) {
        if (pool->created || pool->used) continue;
        *pool = (struct CUmemPoolHandle_st){true};
        *created = pool;
        sim_handles++;
        return SK_CUDA_SUCCESS;
    }
    return SK_CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
    LOCKED();
    pool->created = false;
    sim_handles--;
    return SK_CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute name, void *value) {
    LOCKED();
    ANSWER(&pool->threshold, *(uint64_t *)value);
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute name, void *value) {
    LOCKED();
    ANSWER((uint64_t *)value, pool->reserved);
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t kept) {
    MAY_FAIL();
    SIM_TRY(sim_unsafe_call());
    LOCKED();
    trim(pool, kept);
    return SK_CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool,
                                 CUstream stream) {
    SIM_TRY(sim_use_stream(stream));
    SIM_TRY(sim_allocate(address, size, SIM_DEVICE, pool));
    LOCKED();
    pool->used += size;
    pool->reserved = SK_MAX(pool->reserved, pool->used);
    return pool->created ? SK_CUDA_SUCCESS : SK_CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
    NEEDS_POOLS();
    SIM_TRY(sim_use_stream(stream));
    return cuMemFree_v2(address);
}
