// Asking the driver about addresses.
#include "device/pointers.h"

#include "core/array.h"
#include "core/basics.h"
#include "core/status.h"

skerry_status sk_find_allocation(sk_allocation_cache *cache, const void *address,
                                 sk_allocation *found) {
    for (size_t i = 0; cache && i < SK_COUNT_OF(cache->recent); i++) {
        *found = cache->recent[i];
        if ((CUdeviceptr)address - found->begin < found->size) return SKERRY_OK;
    }
    CUpointer_attribute names[] = {
        SK_CU_POINTER_ATTRIBUTE_MEMORY_TYPE, SK_CU_POINTER_ATTRIBUTE_IS_MANAGED,
        SK_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, SK_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        SK_CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    int type = 0, managed = 0; // an unknown address leaves the type 0
    *found = (sk_allocation){SK_PAGEABLE, -1};
    void *values[] = {&type, &managed, &found->gpu, &found->begin, &found->size};
    SK_TRY(SK_DRIVER(cuPointerGetAttributes, cache ? 5 : 3, names, values, (CUdeviceptr)address));
    if (type == SK_CU_MEMORYTYPE_HOST) found->kind = SK_PINNED;
    if (type == SK_CU_MEMORYTYPE_DEVICE) found->kind = SK_ON_GPU;
    if (managed) found->kind = SK_MANAGED;
    if (cache && found->kind != SK_PAGEABLE)
        cache->recent[cache->next++ % SK_COUNT_OF(cache->recent)] = *found;
    return SKERRY_OK;
}

skerry_status sk_is_pinned(sk_allocation_cache *cache, const skerry_array *array, bool *pinned) {
    *pinned = false;
    if (!sk_is_contiguous(array)) return SKERRY_OK;
    sk_allocation found;
    SK_TRY(sk_find_allocation(cache, array->data, &found));
    *pinned = found.kind == SK_PINNED &&
              (CUdeviceptr)array->data - found.begin + sk_array_bytes(array) <= found.size;
    return SKERRY_OK;
}
