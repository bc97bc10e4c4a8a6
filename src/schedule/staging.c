// Staging. Copies are contiguous, except those of strided GPU arrays, which keep their strides.
#include "schedule/staging.h"

#include "core/array.h"
#include "core/basics.h"
#include "core/scratch.h"
#include "core/status.h"
#include "device/memory.h"
#include "device/pinned.h"
#include "device/pointers.h"

#include <string.h>

enum {
    ALIGNMENT = 64,
    LEAST_DIRECT = 32 << 10, // below this, packing an array costs less than a copy of its own
    MOST_PINNED = 128 << 20,
    PACKING_GRAIN = 128 << 10
};

// The copies lie in zones. The first three mirror the bounce buffer, in an order that lets one
// transfer carry all that is read, and one all that is written.
enum { READ_ZONE, READ_WRITE_ZONE, WRITE_ZONE, DIRECT_ZONE, IN_PLACE };

typedef struct sk_passage {
    int zone;
    size_t offset, bytes;
} passage;

skerry_status sk_staging_begin(sk_staging *staging, size_t count) {
    staging->count = 0;
    staging->grew = false;
    memset(staging->zones, 0, sizeof staging->zones);
    const size_t each = sizeof(skerry_operand) + sizeof(skerry_array) + sizeof(passage);
    SK_TRY(sk_scratch_reserve(&staging->lists, SK_MAX(count, 1) * each));
    staging->operands = staging->lists.data;
    staging->arrays = (skerry_array *)(staging->operands + count);
    staging->passages = (passage *)(staging->arrays + count);
    staging->count = count;
    return SKERRY_OK;
}

static skerry_status choose_passage(const sk_staging *staging, const skerry_operand *operand,
                                    sk_allocation_cache *cache, passage *way) {
    const skerry_array *array = &operand->array;
    *way = (passage){IN_PLACE};
    if (array->location == staging->location) return SKERRY_OK;
    const bool contiguous = sk_is_contiguous(array) || !sk_element_count(array);
    if (array->indirect || (array->location && operand->access & SKERRY_WRITE && !contiguous))
        SK_REFUSE("an indirect array or a strided output on a GPU must be processed on that GPU");
    if (array->location != SKERRY_HOST) {
        const sk_span span = sk_array_span(array);
        *way = (passage){DIRECT_ZONE, 0, span.end - span.begin};
        return SKERRY_OK;
    }
    *way = (passage){DIRECT_ZONE, 0, sk_array_bytes(array)};
    bool direct = contiguous && (!staging->threads || way->bytes > MOST_PINNED / 2);
    if (!direct && way->bytes >= LEAST_DIRECT) SK_TRY(sk_is_pinned(cache, array, &direct));
    if (!direct)
        way->zone = operand->access == SKERRY_READ    ? READ_ZONE
                    : operand->access == SKERRY_WRITE ? WRITE_ZONE
                                                      : READ_WRITE_ZONE;
    return SKERRY_OK;
}

// Leaves in zones[n] where zone n begins.
static skerry_status lay_out(sk_staging *staging, bool *moves) {
    sk_allocation_cache cache = {0};
    size_t *zones = staging->zones;
    for (size_t i = 0; i < staging->count; i++) {
        passage *way = &staging->passages[i];
        staging->arrays[i] = staging->operands[i].array;
        SK_TRY(choose_passage(staging, &staging->operands[i], &cache, way));
        if (way->zone == IN_PLACE) continue;
        *moves = true;
        way->offset = zones[way->zone + 1];
        zones[way->zone + 1] += SK_ROUND_UP(way->bytes, ALIGNMENT);
    }
    for (int zone = 1; zone <= IN_PLACE; zone++) zones[zone] += zones[zone - 1];
    for (size_t i = 0; *moves && i < staging->count; i++)
        staging->passages[i].offset += zones[staging->passages[i].zone];
    return SKERRY_OK;
}

// `gpu` is one that the memory is copied to or from.
static skerry_status reserve_on_host(sk_staging *staging, size_t bytes, int gpu, char **data) {
    if (!staging->threads || bytes > MOST_PINNED) {
        SK_TRY(sk_scratch_reserve(&staging->pageable, SK_MAX(bytes, 1)));
        *data = staging->pageable.data;
        return SKERRY_OK;
    }
    SK_TRY(sk_blame_gpu(gpu, sk_pinned_borrow(&staging->pinned, gpu, bytes, &staging->grew)));
    *data = staging->pinned.data;
    return SKERRY_OK;
}

static skerry_status allocate(sk_staging *staging) {
    const size_t bounced = staging->zones[DIRECT_ZONE], total = staging->zones[IN_PLACE];
    if (staging->location == SKERRY_HOST) {
        const skerry_array *away = staging->arrays;
        while (away->location == SKERRY_HOST) away++;
        return reserve_on_host(staging, total, away->location - SKERRY_CUDA(0), &staging->memory);
    }
    SK_TRY(sk_queue_allocate(staging->queue, total, (void **)&staging->memory));
    // The write zone is fetched in one copy, with the gaps between its arrays.
    const size_t written = staging->zones[WRITE_ZONE];
    if (bounced > written)
        SK_TRY(sk_queue_fill(staging->queue, staging->memory + written, 0, bounced - written));
    return bounced ? reserve_on_host(staging, bounced, staging->queue->gpu, &staging->bounce)
                   : SKERRY_OK;
}

typedef struct {
    const sk_staging *staging;
    skerry_access access;
    size_t begin, end;
} packing;

// Fills or empties one grain of the bounce buffer. A strided array goes with its first byte.
static void pack_grain(void *argument, size_t index, int worker) {
    (void)worker;
    const packing *job = argument;
    const sk_staging *staging = job->staging;
    const bool inward = job->access == SKERRY_READ;
    const size_t begin = job->begin + index * PACKING_GRAIN;
    const size_t end = SK_MIN(begin + PACKING_GRAIN, job->end);
    for (size_t i = 0; i < staging->count; i++) {
        const passage *way = &staging->passages[i];
        const size_t from = SK_MAX(begin, way->offset), to = SK_MIN(end, way->offset + way->bytes);
        if (from >= to) continue;
        const skerry_array *array = &staging->operands[i].array;
        char *packed = staging->bounce + from;
        if (sk_is_contiguous(array)) {
            char *own = (char *)array->data + (from - way->offset);
            memcpy(inward ? packed : own, inward ? own : packed, to - from);
        } else if (from == way->offset) {
            const skerry_array dense = {packed, array->type, array->ndim, array->shape};
            sk_copy_array(inward ? &dense : array, inward ? array : &dense);
        }
    }
}

static packing packing_for(const sk_staging *staging, skerry_access access) {
    const int first = access == SKERRY_READ ? READ_ZONE : READ_WRITE_ZONE;
    return (packing){staging, access, staging->zones[first], staging->zones[first + 2]};
}

static void pack(packing job) {
    if (job.begin == job.end) return;
    sk_pool_run(job.staging->packers, SK_MAX(job.staging->threads, 1),
                SK_CEIL_DIV(job.end - job.begin, PACKING_GRAIN), pack_grain, &job);
}

static skerry_status transfer(const sk_staging *staging, skerry_access access) {
    const bool inward = access == SKERRY_READ;
    for (size_t i = 0; i < staging->count; i++) {
        const passage *way = &staging->passages[i];
        const skerry_operand *operand = &staging->operands[i];
        if (way->zone != DIRECT_ZONE || !(operand->access & access)) continue;
        char *own = (char *)sk_array_span(&operand->array).begin;
        char *copy = staging->memory + way->offset;
        char *to = inward ? copy : own, *from = inward ? own : copy;
        SK_TRY(staging->queue ? sk_queue_copy(staging->queue, to, from, way->bytes)
                              : sk_copy_and_wait(operand->array.location - SKERRY_CUDA(0), to, from,
                                                 way->bytes));
    }
    const packing job = packing_for(staging, access);
    if (job.begin == job.end) return SKERRY_OK;
    if (inward) pack(job);
    char *copy = staging->memory + job.begin, *packed = staging->bounce + job.begin;
    return sk_queue_copy(staging->queue, inward ? copy : packed, inward ? packed : copy,
                         job.end - job.begin);
}

skerry_status sk_staging_send(sk_staging *staging) {
    bool moves = false;
    SK_TRY(lay_out(staging, &moves));
    if (!moves) return SKERRY_OK;
    SK_TRY(allocate(staging));
    for (size_t i = 0; i < staging->count; i++) {
        const passage *way = &staging->passages[i];
        skerry_array *array = &staging->arrays[i];
        if (way->zone == IN_PLACE) continue;
        if (array->location == SKERRY_HOST) array->strides = NULL;
        const size_t before_first = (uintptr_t)array->data - sk_array_span(array).begin;
        array->data = staging->memory + way->offset + before_first;
        array->location = staging->location;
    }
    SK_TRY(transfer(staging, SKERRY_READ));
    return staging->location == SKERRY_HOST && staging->queue ? sk_queue_wait(staging->queue)
                                                              : SKERRY_OK;
}

skerry_status sk_staging_fetch(sk_staging *staging) {
    return staging->memory ? transfer(staging, SKERRY_WRITE) : SKERRY_OK;
}

skerry_status sk_staging_end(sk_staging *staging, skerry_status status) {
    const sk_queue *queue = staging->queue;
    if (staging->location != SKERRY_HOST) status = sk_queue_free(queue, staging->memory, status);
    staging->memory = NULL;
    if (queue) {
        if (!status) status = sk_queue_wait(queue);
        if (status) // copies to or from the caller's pinned arrays may still be under way
            (void)SK_DRIVER_RESULT(cuStreamSynchronize, queue->stream);
        else
            pack(packing_for(staging, SKERRY_WRITE));
    }
    sk_pinned_return(&staging->pinned);
    sk_scratch_release(&staging->pageable);
    if (staging->lists.size > SK_MOST_OWN_BYTES) sk_scratch_release(&staging->lists);
    return status;
}

void sk_staging_release(sk_staging *staging) { sk_scratch_release(&staging->lists); }
