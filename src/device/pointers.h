// What kind of memory an address is in.
#pragma once

#include "device/driver.h"

typedef struct {
    enum { SK_PAGEABLE, SK_PINNED, SK_ON_GPU, SK_MANAGED } kind;
    int gpu;
    CUdeviceptr begin;
    size_t size; // 0 if it is not known
} sk_allocation;

// The latest answers. Many arrays of a call tend to share few allocations, and asking the driver
// about each would cost more than the launch. It starts zeroed, and must not outlive the call.
typedef struct {
    sk_allocation recent[4];
    unsigned next;
} sk_allocation_cache;

// Needs a started driver. Without a `cache`, the allocation's extent is not asked for.
skerry_status sk_find_allocation(sk_allocation_cache *cache, const void *address,
                                 sk_allocation *found);

static inline bool sk_gpu_reaches(int gpu, const sk_allocation *memory) {
    return memory->kind != SK_PAGEABLE && (memory->kind != SK_ON_GPU || memory->gpu == gpu);
}

// Whether a GPU can copy the host array in one piece, with no help from the processor.
skerry_status sk_is_pinned(sk_allocation_cache *cache, const skerry_array *array, bool *pinned);
