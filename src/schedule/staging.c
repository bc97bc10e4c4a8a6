// Staging. Copies are contiguous, except those of strided GPU arrays, which keep their strides.
#include "schedule/staging.h"

#include "core/array.h"
#include "core/basics.h"
#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>

enum { ALIGNMENT = 16 };

static bool needs_bounce(const skerry_array *array) {
    return array->location == SKERRY_HOST && !sk_is_contiguous(array);
}

static size_t copy_size(const skerry_array *array) {
    const sk_span span = sk_array_span(array);
    return needs_bounce(array) ? sk_element_count(array) * skerry_type_size(array->type)
                               : span.end - span.begin;
}

static skerry_array bounced(const sk_staging *staging, const skerry_array *array) {
    return (skerry_array){staging->bounce, array->type, array->ndim, array->shape};
}

static skerry_status allocate(sk_staging *staging, const sk_queue *queue, bool inputs) {
    size_t total = 0, bounce = 0;
    for (size_t i = 0; i < staging->count; i++) {
        const skerry_array *array = &staging->originals[i];
        if (array->indirect ||
            (!inputs && array->location != SKERRY_HOST && !sk_is_contiguous(array)))
            return sk_fail(
                SKERRY_ERROR_ARGUMENT,
                "an indirect array or a strided output on a GPU must be processed on that GPU");
        total += SK_ROUND_UP(copy_size(array), ALIGNMENT);
        if (needs_bounce(array)) bounce = SK_MAX(bounce, copy_size(array));
    }
    if (staging->location != SKERRY_HOST)
        SK_TRY(sk_queue_allocate(queue, total, &staging->memory));
    else
        staging->memory = sk_allocate(total, 1);
    staging->arrays = sk_allocate(staging->count, sizeof *staging->arrays);
    staging->bounce = sk_allocate(bounce, 1);
    return staging->memory && staging->arrays && staging->bounce ? SKERRY_OK : SKERRY_ERROR_MEMORY;
}

skerry_status sk_staging_create(sk_staging *staging, const sk_queue *queue,
                                const skerry_array *originals, size_t count,
                                skerry_location location, bool inputs) {
    *staging = (sk_staging){.originals = originals, .count = count, .location = location};
    if (!originals) return SKERRY_OK;
    SK_TRY(allocate(staging, queue, inputs));
    char *next = staging->memory;
    for (size_t i = 0; i < count; i++) {
        skerry_array source = originals[i];
        if (needs_bounce(&source)) {
            source = bounced(staging, &source);
            if (inputs) sk_copy_array(&source, &originals[i]);
        }
        const uintptr_t begin = sk_array_span(&source).begin;
        staging->arrays[i] = source;
        staging->arrays[i].data = next + ((uintptr_t)source.data - begin);
        staging->arrays[i].location = location;
        // A copy from pageable memory has read it by the time that it returns.
        if (inputs) SK_TRY(sk_queue_copy(queue, next, (const void *)begin, copy_size(&source)));
        next += SK_ROUND_UP(copy_size(&source), ALIGNMENT);
    }
    return location == SKERRY_HOST ? sk_queue_wait(queue) : SKERRY_OK;
}

skerry_status sk_staging_return(const sk_staging *staging, const sk_queue *queue) {
    for (size_t i = 0; staging->arrays && i < staging->count; i++) {
        const skerry_array *original = &staging->originals[i];
        const skerry_array target = needs_bounce(original) ? bounced(staging, original) : *original;
        SK_TRY(sk_queue_copy(queue, target.data, staging->arrays[i].data, copy_size(original)));
        if (!needs_bounce(original)) continue;
        SK_TRY(sk_queue_wait(queue));
        sk_copy_array(original, &target);
    }
    return sk_queue_wait(queue);
}

skerry_status sk_staging_release(sk_staging *staging, const sk_queue *queue, skerry_status status) {
    free(staging->arrays);
    free(staging->bounce);
    if (staging->location != SKERRY_HOST) return sk_queue_free(queue, staging->memory, status);
    free(staging->memory);
    return status;
}
