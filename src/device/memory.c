// The public calls for memory in any location.
#include "core/basics.h"
#include "core/status.h"
#include "device/buffer.h"

#include <string.h>

static skerry_status check_location(skerry_location location) {
    if (location >= SKERRY_HOST) return SKERRY_OK;
    return sk_fail(SKERRY_ERROR_ARGUMENT, "%d is not a location", location);
}

skerry_status skerry_memory_allocate(skerry_location location, size_t bytes, void **data) {
    if (!data) return sk_fail(SKERRY_ERROR_ARGUMENT, "data is a null pointer");
    *data = NULL;
    SK_TRY(check_location(location));
    sk_buffer buffer;
    const skerry_status status =
        sk_buffer_allocate(&buffer, location ? SK_BUFFER_DEVICE : SK_BUFFER_PAGEABLE,
                           location - SKERRY_CUDA(0), SK_MAX(bytes, 1), NULL);
    *data = buffer.data;
    return status;
}

void skerry_memory_free(skerry_location location, void *data) {
    sk_buffer buffer = {data, 0, location ? SK_BUFFER_DEVICE : SK_BUFFER_PAGEABLE,
                        location - SKERRY_CUDA(0)};
    sk_buffer_release(&buffer);
}

skerry_status skerry_memory_copy(void *to, skerry_location to_location, const void *from,
                                 skerry_location from_location, size_t bytes) {
    SK_TRY(check_location(SK_MIN(to_location, from_location)));
    if (!bytes) return SKERRY_OK;
    if (!to || !from) return sk_fail(SKERRY_ERROR_ARGUMENT, "a copy was given a null pointer");
    if (to_location || from_location)
        return sk_copy_and_wait(SK_MAX(to_location, from_location) - SKERRY_CUDA(0), to, from,
                                bytes);
    memmove(to, from, bytes);
    return SKERRY_OK;
}
