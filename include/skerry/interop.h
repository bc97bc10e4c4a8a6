/* Lending GPU memory to other libraries. */
#ifndef SKERRY_INTEROP_H
#define SKERRY_INTEROP_H

#include "core.h"

/* Where an address lies: on the GPU that owns device or managed memory, or else on the host. */
SKERRY_API skerry_status skerry_locate(const void *address, skerry_location *location);

/* Memory on a GPU, from the GPU's pool, for use on `stream` from now on. Unlike
 * skerry_memory_allocate, this is quick and does not wait. */
SKERRY_API skerry_status skerry_pool_allocate(skerry_context *context, skerry_location location,
                                              void *stream, size_t bytes, void **data);

/* Frees once `stream` has run what is queued on it. It may outlive the context. While a capture
 * elsewhere forbids using the default stream, freeing on that is refused with
 * SKERRY_ERROR_ARGUMENT, and can be tried again. */
SKERRY_API skerry_status skerry_pool_free_on(skerry_location location, void *stream, void *data);

/* Waits for all of that GPU's streams, which breaks any graph capture on it, and then frees. */
SKERRY_API skerry_status skerry_pool_free(skerry_location location, void *data);

/* The point that a stream has reached when the fence is created. */
typedef struct skerry_fence skerry_fence;

SKERRY_API skerry_status skerry_fence_create(skerry_location location, void *stream,
                                             skerry_fence **fence);
SKERRY_API void skerry_fence_destroy(skerry_fence *fence);

/* Makes later work on a stream of the same GPU wait for that point. */
SKERRY_API skerry_status skerry_fence_order(const skerry_fence *fence, void *stream);

/* Makes the calling thread wait for it. */
SKERRY_API skerry_status skerry_fence_wait(const skerry_fence *fence);

#endif
