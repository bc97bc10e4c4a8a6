// Takes a site's memory from the heap, or from the GPU's pool.
#include "image/memory.h"

#include "core/status.h"
#include "device/memory.h"

#include <stdlib.h>
#include <string.h>

skerry_status sk_site_allocate(const sk_site *site, size_t bytes, void **data) {
    if (site->queue) return sk_queue_allocate(site->queue, bytes, data);
    return (*data = sk_allocate_table(bytes, 1)) ? SKERRY_OK : SKERRY_ERROR_MEMORY;
}

skerry_status sk_site_allocate_zeroed(const sk_site *site, size_t bytes, void **data) {
    SK_TRY(sk_site_allocate(site, bytes, data));
    return site->queue ? sk_queue_fill(site->queue, *data, 0, bytes) : SKERRY_OK;
}

skerry_status sk_site_free(const sk_site *site, void *data, skerry_status status) {
    if (site->queue) return sk_queue_free(site->queue, data, status);
    free(data);
    return status;
}

skerry_status sk_site_fetch(const sk_site *site, void *to, const void *from, size_t bytes) {
    if (!site->queue) return memcpy(to, from, bytes), SKERRY_OK;
    SK_TRY(sk_queue_copy(site->queue, to, from, bytes));
    return sk_queue_wait(site->queue);
}

skerry_status sk_upload(const sk_queue *queue, skerry_location location, void *to, const void *from,
                        size_t bytes) {
    const int owner = location - SKERRY_CUDA(0);
    return queue->gpu == owner ? sk_queue_copy(queue, to, from, bytes)
                               : sk_copy_and_wait(owner, to, from, bytes);
}
