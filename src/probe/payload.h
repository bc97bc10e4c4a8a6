// The data that transfers carry: writing it, and finding where it was damaged. The host does the
// comparing, so that copies are verified on GPUs that cannot run Skerry's kernels.
#pragma once

#include "device/buffer.h"

#define SK_INTACT UINT64_MAX

typedef struct {
    skerry_context *context; // for its threads
    sk_buffer staging;       // pinned; device memory is written and read through it
    sk_buffer bounce;        // on a GPU; write-combined memory is read through it
} sk_payload_tools;

// The size of both buffers. They are allocated on first need.
enum { SK_STAGING_BYTES = 16 << 20 };

void sk_payload_release(sk_payload_tools *tools);

skerry_status sk_payload_write(sk_payload_tools *tools, const sk_buffer *buffer, uint64_t seed);

// These two act on the buffer's first `size` bytes.
skerry_status sk_payload_erase(sk_payload_tools *tools, const sk_buffer *buffer, size_t size);

// Sets `damage` to the offset of the first wrong byte, or to SK_INTACT.
skerry_status sk_payload_verify(sk_payload_tools *tools, const sk_buffer *buffer, size_t size,
                                uint64_t seed, uint64_t *damage);

// Copies host memory with all threads.
void sk_copy_on_host(skerry_context *context, char *to, const char *from, size_t size);
