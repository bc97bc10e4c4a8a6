// Host allocation.
#include "core/memory.h"

#include "core/basics.h"
#include "core/status.h"

#include <stdlib.h>

static skerry_status out_of_memory(double bytes) {
    return sk_fail(SKERRY_ERROR_MEMORY, "out of host memory: could not allocate %.0f bytes", bytes);
}

void *sk_allocate(size_t count, size_t size) {
    void *data = calloc(SK_MAX(count, 1), size);
    if (!data) out_of_memory((double)count * (double)size);
    return data;
}

skerry_status sk_scratch_reserve(sk_scratch *scratch, size_t size) {
    if (size <= scratch->size) return SKERRY_OK;
    sk_scratch_release(scratch);
    scratch->data = sk_allocate_aligned(size, 64);
    if (!scratch->data) return out_of_memory((double)size);
    scratch->size = size;
    sk_prefer_huge_pages(scratch->data, size);
    return SKERRY_OK;
}

void sk_scratch_release(sk_scratch *scratch) {
    sk_free_aligned(scratch->data);
    *scratch = (sk_scratch){0};
}
