// Creating lanes, and releasing them with their context.
#include "schedule/lanes.h"

#include "core/context.h"
#include "core/status.h"
#include "device/pinned.h"
#include "device/stream.h"

#include <stdlib.h>

struct sk_lanes {
    sk_lane *host[SK_MAX_THREADS], *gpus[SK_MAX_GPU_LANES];
};

void sk_empty_lane(sk_lane *lane) {
    for (sk_slot *slot = lane->slots; slot < lane->slots + SK_SLOTS; slot++) {
        sk_staging_release(&slot->staging);
        sk_pinned_return(&slot->bundle.results);
        sk_buffer_release(&slot->bundle.zeroed);
        skerry_context_destroy(slot->bundle.context);
        slot->bundle.context = NULL;
    }
}

static void destroy(sk_lane *lane) {
    if (!lane) return;
    sk_empty_lane(lane);
    for (int i = 0; i < SK_SLOTS; i++) sk_stream_destroy(lane->slots[i].stream);
    sk_pool_destroy(lane->packers);
    free(lane);
}

static void release(struct sk_lanes *lanes) {
    for (size_t i = 0; i < SK_MAX_THREADS; i++) destroy(lanes->host[i]);
    for (size_t i = 0; i < SK_MAX_GPU_LANES; i++) destroy(lanes->gpus[i]);
    free(lanes);
}

static skerry_status attach(skerry_context *context) {
    if (!context->lanes) context->lanes = sk_allocate(1, sizeof *context->lanes);
    context->release_lanes = release;
    return context->lanes ? SKERRY_OK : SKERRY_ERROR_MEMORY;
}

static skerry_status provide(sk_lane **place, int gpu, int repeat, sk_lane **lane) {
    *lane = *place;
    if (*lane) return SKERRY_OK;
    *lane = *place = sk_allocate(1, sizeof **lane);
    if (!*lane) return SKERRY_ERROR_MEMORY;
    (*lane)->gpu = gpu;
    (*lane)->repeat = repeat;
    for (int kind = 0; kind < SK_WORK_KINDS; kind++)
        for (int route = 0; route < SK_ROUTES; route++) (*lane)->corrections[kind][route] = 1;
    return SKERRY_OK;
}

skerry_status sk_host_lane(skerry_context *context, int thread, sk_lane **lane) {
    SK_TRY(attach(context));
    return provide(&context->lanes->host[thread], -1, 0, lane);
}

sk_lane *sk_existing_host_lane(const skerry_context *context, int thread) {
    return context->lanes->host[thread];
}

skerry_status sk_gpu_lane(skerry_context *context, int gpu, int repeat, sk_lane **lane) {
    SK_TRY(attach(context));
    sk_lane **lanes = context->lanes->gpus;
    for (int i = 0; i < SK_MAX_GPU_LANES; i++)
        if (!lanes[i] || (lanes[i]->gpu == gpu && lanes[i]->repeat == repeat))
            return provide(&lanes[i], gpu, repeat, lane);
    SK_REFUSE("a context has at most %d lanes on GPUs", SK_MAX_GPU_LANES);
}

skerry_status sk_prepare_slot(sk_slot *slot, const skerry_context *parent) {
    if (slot->bundle.context) return SKERRY_OK;
    SK_TRY(skerry_context_create(&slot->bundle.context));
    slot->bundle.context->isa = parent->isa;
    return SKERRY_OK;
}
