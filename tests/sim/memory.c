// Simulated memory. It is host memory of the exact size, so ASan checks kernels.
#include "state.h"

#include <sanitizer/asan_interface.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, LARGE = 4 << 20, HUGE = 128 << 20 };

static sim_allocation *allocations;
static _Atomic size_t live_allocations, pinned_bytes, used_bytes[SIM_MAX_GPUS];

size_t skerry_sim_live_allocations(void) { return live_allocations; }
size_t skerry_sim_pinned_bytes(void) { return pinned_bytes; }
size_t skerry_sim_free_bytes(int gpu) { return (size_t)SIM.free - used_bytes[gpu]; }

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total) {
    NEEDS_CONTEXT();
    *free_bytes = skerry_sim_free_bytes(sim_current_gpu());
    *total = (size_t)SIM.memory;
    return SK_CUDA_SUCCESS;
}

static bool runs_far_away(void) {
    cpu_set_t allowed;
    if (SIM.near_cpu < 0 || sched_getaffinity(0, sizeof allowed, &allowed)) return false;
    return CPU_COUNT(&allowed) > 1 || !CPU_ISSET((int)SIM.near_cpu, &allowed);
}

CUresult sim_allocate(CUdeviceptr *address, size_t size, enum sim_memory_kind kind,
                      CUmemoryPool pool) {
    NEEDS_MEMORY();
    SIM_TRY(sim_unsafe_call());
    LOCKED();
    const int gpu = sim_current_gpu();
    void *data;
    if (!size) return SK_CUDA_ERROR_INVALID_VALUE;
    if ((kind != SIM_PINNED && size > skerry_sim_free_bytes(gpu)) ||
        posix_memalign(&data, 256, size))
        return SK_CUDA_ERROR_OUT_OF_MEMORY;
    if (size >= LARGE) madvise((void *)((uintptr_t)data / PAGE * PAGE), size, MADV_HUGEPAGE);
    memset(data, 0xa5, size < HUGE ? size : PAGE); // so that tests can afford to allocate much
    sim_allocation *record = malloc(sizeof *record);
    *record = (sim_allocation){data, size,       gpu, kind, kind == SIM_PINNED && runs_far_away(),
                               pool, allocations};
    allocations = record;
    *(kind == SIM_PINNED ? &pinned_bytes : &used_bytes[gpu]) += size;
    live_allocations++;
    *address = (CUdeviceptr)data;
    return SK_CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    return sim_allocate(address, size, SIM_DEVICE, NULL);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    return sim_allocate(address, size, SIM_MANAGED, NULL);
}

CUresult cuMemHostAlloc(void **data, size_t size, unsigned flags) {
    CUdeviceptr address = 0;
    const CUresult result = sim_allocate(&address, size, SIM_PINNED, NULL);
    *data = (void *)address;
    return result;
}

CUresult cuMemFreeHost(void *data) { return cuMemFree_v2((CUdeviceptr)data); }

// The link that leads to the allocation around `address`, or the null link at the list's end.
static sim_allocation **find_link(CUdeviceptr address) {
    sim_allocation **link = &allocations;
    while (*link && address - (CUdeviceptr)(*link)->data >= (*link)->size) link = &(*link)->next;
    return link;
}

const sim_allocation *sim_find_allocation(CUdeviceptr address) { return *find_link(address); }

CUresult cuMemFree_v2(CUdeviceptr address) {
    SIM_TRY(sim_unsafe_call());
    LOCKED();
    sim_allocation **link = find_link(address), *record = *link;
    if (!record) return SK_CUDA_ERROR_INVALID_VALUE;
    *link = record->next;
    *(record->kind == SIM_PINNED ? &pinned_bytes : &used_bytes[record->gpu]) -= record->size;
    if (record->pool) sim_return_to_pool(record->pool, record->size);
    live_allocations--;
    free(record->data);
    free(record);
    return SK_CUDA_SUCCESS;
}

// Under ASan, a kernel that touches another GPU's memory without peer access is stopped.
void sim_fence_memory(bool fenced) {
    const int gpu = sim_current_gpu();
    for (const sim_allocation *record = allocations; record; record = record->next) {
        if (record->kind != SIM_DEVICE) continue;
        const bool foreign = record->gpu != gpu && !sim_has_peer_access(gpu, record->gpu);
        if (foreign && fenced) ASAN_POISON_MEMORY_REGION(record->data, record->size);
        if (foreign && !fenced) ASAN_UNPOISON_MEMORY_REGION(record->data, record->size);
        if (!fenced && record->gpu == gpu && sim_is_faulty(gpu) && SIM.bad_cell >= 0 &&
            SIM.bad_cell < (double)record->size)
            record->data[(size_t)SIM.bad_cell] ^= 0x10;
    }
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *names, void **values,
                                CUdeviceptr address) {
    MAY_FAIL();
    LOCKED();
    const sim_allocation *record = sim_find_allocation(address);
    for (unsigned i = 0; i < count; i++) {
        if (names[i] == SK_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR && record)
            *(CUdeviceptr *)values[i] = (CUdeviceptr)record->data;
        if (names[i] == SK_CU_POINTER_ATTRIBUTE_RANGE_SIZE && record)
            *(size_t *)values[i] = record->size;
        if (names[i] == SIM_POINTER_ATTRIBUTE_MEMPOOL_HANDLE && record)
            *(CUmemoryPool *)values[i] = record->pool;
        if (names[i] >= SK_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR) continue;
        int *value = values[i];
        *value = 0;
        if (!record) continue;
        if (names[i] == SK_CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *value = record->kind == SIM_PINNED ? SK_CU_MEMORYTYPE_HOST : SK_CU_MEMORYTYPE_DEVICE;
        if (names[i] == SK_CU_POINTER_ATTRIBUTE_IS_MANAGED) *value = record->kind == SIM_MANAGED;
        if (names[i] == SK_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) *value = record->gpu;
    }
    return SK_CUDA_SUCCESS;
}
