// Allocating pageable, pinned and device buffers.
#include "device/buffer.h"

#include "core/memory.h"
#include "core/status.h"

#include <string.h>

static skerry_status allocate_pageable(sk_buffer *buffer) {
    sk_scratch memory = {0};
    SK_TRY(sk_scratch_reserve(&memory, buffer->size));
    buffer->data = memset(memory.data, 0, buffer->size); // a page is placed when first touched
    return SKERRY_OK;
}

static skerry_status allocate_through_driver(sk_buffer *buffer) {
    sk_queue queue;
    SK_TRY(sk_gpu_open(&queue, buffer->gpu));
    skerry_status status;
    void *data = NULL;
    if (buffer->kind == SK_BUFFER_DEVICE) {
        CUdeviceptr address = 0;
        status = SK_DRIVER(cuMemAlloc_v2, &address, buffer->size);
        data = (void *)address;
    } else {
        const bool combined = buffer->kind == SK_BUFFER_WRITE_COMBINED;
        status = SK_DRIVER(cuMemHostAlloc, &data, buffer->size,
                           SK_CU_MEMHOSTALLOC_PORTABLE |
                               (combined ? SK_CU_MEMHOSTALLOC_WRITECOMBINED : 0));
    }
    if (status == SKERRY_OK) buffer->data = data;
    if (status == SKERRY_ERROR_MEMORY)
        sk_set_message("out of %s memory for cuda:%d: could not allocate %zu bytes",
                       buffer->kind == SK_BUFFER_DEVICE ? "device" : "pinned host", buffer->gpu,
                       buffer->size);
    status = sk_queue_close(&queue, status);
    if (status) sk_buffer_release(buffer);
    return status;
}

skerry_status sk_buffer_allocate(sk_buffer *buffer, sk_buffer_kind kind, int gpu, size_t size,
                                 const sk_cpus *near) {
    *buffer = (sk_buffer){NULL, size, kind, gpu};
    // Linux takes pages from the node of the thread that asks for them.
    sk_cpus callers;
    const bool moved =
        near && kind != SK_BUFFER_DEVICE && sk_get_affinity(&callers) && sk_set_affinity(near);
    const skerry_status status =
        kind == SK_BUFFER_PAGEABLE ? allocate_pageable(buffer) : allocate_through_driver(buffer);
    if (moved) sk_set_affinity(&callers);
    return status;
}

void sk_buffer_release(sk_buffer *buffer) {
    char *data = buffer->data;
    buffer->data = NULL;
    if (!data || buffer->kind == SK_BUFFER_PAGEABLE) {
        sk_free_aligned(data);
        return;
    }
    // The address names its GPU, so freeing is worth trying even if the context cannot be entered.
    const sk_message earlier = sk_save_message();
    sk_queue queue;
    const bool opened = sk_gpu_open(&queue, buffer->gpu) == SKERRY_OK;
    if (buffer->kind == SK_BUFFER_DEVICE)
        (void)SK_DRIVER_RESULT(cuMemFree_v2, (CUdeviceptr)data);
    else
        (void)SK_DRIVER_RESULT(cuMemFreeHost, data);
    if (opened) sk_queue_close(&queue, SKERRY_OK);
    sk_set_message("%s", earlier.text);
}

skerry_status sk_free_memory(int gpu, size_t *bytes) {
    sk_queue queue;
    size_t total = 0;
    SK_TRY(sk_gpu_open(&queue, gpu));
    return sk_queue_close(&queue, SK_DRIVER(cuMemGetInfo_v2, bytes, &total));
}
