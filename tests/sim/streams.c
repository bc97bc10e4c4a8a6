// Simulated streams, events and copies. Work is done as soon as it is queued, and a virtual clock
// says when it would have finished.
#include "core/basics.h"
#include "state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COPY_LATENCY 2e-6

enum { MAX_STREAMS = 128 };

typedef struct {
    CUdeviceptr to, from;
    size_t size;
} copy;

// The first SIM_MAX_CONTEXTS stand for the contexts' default streams, and for any handle that a
// test makes up.
static struct CUstream_st {
    bool created;
    CUcontext context;
    double idle_at;
    copy latest; // whose result is known to stand
} streams[MAX_STREAMS];

struct CUevent_st {
    CUcontext context;
    double time;
};

static double now, uplink_idle_at[2];
static _Atomic size_t waits;

size_t skerry_sim_waits(void) { return waits; }

bool skerry_sim_is_loaded(int gpu) {
    LOCKED();
    bool loaded = false;
    for (int i = 0; i < MAX_STREAMS; i++)
        loaded |= streams[i].idle_at > now && streams[i].context->gpu == gpu;
    return loaded;
}

static bool was_created(CUstream handle) {
    return handle && (uintptr_t)handle - (uintptr_t)streams < sizeof streams;
}

CUcontext sim_context_of(CUstream stream) {
    return was_created(stream) ? stream->context : sim_current_context();
}

// Replaces a handle by its stream, which must be usable in the current context.
static CUresult find_stream(CUstream *stream) {
    CUcontext context = sim_context_of(*stream);
    SIM_TRY(sim_use_stream(*stream));
    if (!sim_share_handles(context, sim_current_context())) return SK_CUDA_ERROR_INVALID_HANDLE;
    if (!was_created(*stream)) {
        *stream = &streams[context - sim_contexts];
        (*stream)->context = context;
    }
    (*stream)->idle_at = fmax((*stream)->idle_at, now);
    return SK_CUDA_SUCCESS;
}

#define ON_STREAM()                                                                                \
    NEEDS_CONTEXT();                                                                               \
    LOCKED();                                                                                      \
    SIM_TRY(find_stream(&stream))

// Benchmarks repeat a copy hundreds of times. Doing it again changes nothing until something else
// has written to these bytes, or the host has had the chance to.
static void forget_copies(CUdeviceptr begin, size_t size) {
    for (int i = 0; i < MAX_STREAMS; i++) {
        copy *latest = &streams[i].latest;
        const bool to = latest->to < begin + size && begin < latest->to + latest->size;
        const bool from = latest->from < begin + size && begin < latest->from + latest->size;
        if (to || from) *latest = (copy){0};
    }
}

CUresult sim_queue_kernel(CUstream stream) {
    forget_copies(0, SIZE_MAX);
    return find_stream(&stream);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    NEEDS_MEMORY();
    LOCKED();
    for (int i = SIM_MAX_CONTEXTS; i < MAX_STREAMS; i++) {
        if (streams[i].created) continue;
        streams[i] = (struct CUstream_st){true, sim_current_context()};
        *stream = &streams[i];
        sim_handles++;
        return SK_CUDA_SUCCESS;
    }
    return SK_CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuStreamDestroy_v2(CUstream stream) {
    LOCKED();
    *stream = (struct CUstream_st){0};
    sim_handles--;
    return SK_CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
    ANSWER(context, sim_context_of(stream));
}

CUresult cuStreamGetGreenCtx(CUstream stream, CUgreenCtx *green) {
    CUcontext context = sim_context_of(stream);
    ANSWER(green, context->share ? (CUgreenCtx)context : NULL);
}

static CUresult wait_until(double time) {
    SIM_TRY(sim_unsafe_call());
    now = fmax(now, time);
    sim_trim_pools();
    waits++;
    return SK_CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
    ON_STREAM();
    forget_copies(0, SIZE_MAX);
    return wait_until(stream->idle_at);
}

CUresult cuCtxSynchronize(void) {
    SIM_TRY(sim_break_capture());
    return cuStreamSynchronize(NULL);
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    NEEDS_MEMORY();
    *event = malloc(sizeof **event);
    **event = (struct CUevent_st){sim_current_context(), NAN};
    sim_handles++;
    return SK_CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent event) {
    free(event);
    sim_handles--;
    return SK_CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    ON_STREAM();
    if (!sim_share_handles(event->context, stream->context)) return SK_CUDA_ERROR_INVALID_HANDLE;
    event->time = stream->idle_at;
    return SK_CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
    NEEDS_CONTEXT();
    LOCKED();
    return wait_until(event->time);
}

CUresult cuEventQuery(CUevent event) {
    LOCKED();
    return event->time > now ? SIM_ERROR_NOT_READY : SK_CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    ON_STREAM();
    stream->idle_at = fmax(stream->idle_at, event->time);
    return SK_CUDA_SUCCESS;
}

// Both must have been recorded, and waited for.
CUresult cuEventElapsedTime(float *milliseconds, CUevent first, CUevent second) {
    LOCKED();
    if (first->context != second->context || !(first->time <= now && second->time <= now))
        return SK_CUDA_ERROR_INVALID_HANDLE;
    ANSWER(milliseconds, (float)((second->time - first->time) * 1e3));
}

static int place_of(const sim_allocation *record) {
    return record && record->kind == SIM_DEVICE ? record->gpu : SIM_HOST;
}

static bool overruns(const sim_allocation *record, CUdeviceptr address, size_t size) {
    return record && size > record->size - (address - (CUdeviceptr)record->data);
}

// In GB/s, for a copy that has its path to itself.
static double copy_speed(const sim_allocation *target, const sim_allocation *source, size_t size) {
    const int to = place_of(target), from = place_of(source);
    const bool cached = size <= (size_t)SIM.attributes[SK_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE];
    if (to == from) return SIM.local / 2 * (cached ? 4 : 1);
    if (to != SIM_HOST && from != SIM_HOST) {
        if (!sim_has_peer_access(from, to)) return SIM.up / 2; // through the host
        return SIM.nvlinks ? 21 * SIM.nvlinks : SIM.up;
    }
    const sim_allocation *host = to == SIM_HOST ? target : source;
    double speed = to == SIM_HOST ? SIM.down : SIM.up;
    if (sim_is_faulty(SK_MAX(to, from))) speed = fmin(speed, SIM.link);
    return host ? speed / (host->far ? 2 : 1) : fmin(speed, SIM.pageable);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    ON_STREAM();
    const sim_allocation *target = sim_find_allocation(to), *source = sim_find_allocation(from);
    const int here = stream->context->gpu, receiver = place_of(target), sender = place_of(source);
    const bool elsewhere =
        receiver != here && sender != here && SK_MAX(receiver, sender) != SIM_HOST;
    if (elsewhere || overruns(target, to, size) || overruns(source, from, size))
        return SK_CUDA_ERROR_INVALID_VALUE;

    const double start = stream->idle_at;
    stream->idle_at += COPY_LATENCY + (double)size / copy_speed(target, source, size) / 1e9;
    if ((receiver == SIM_HOST) != (sender == SIM_HOST)) {
        double *uplink = &uplink_idle_at[receiver == SIM_HOST];
        *uplink = fmax(*uplink, start) + (double)size / SIM.uplink / 1e9;
        if (SIM.uplink < SIM.gpus * SIM.up) stream->idle_at = fmax(stream->idle_at, *uplink);
    }

    const copy wanted = {to, from, size};
    if (!memcmp(&wanted, &stream->latest, sizeof wanted)) return SK_CUDA_SUCCESS;
    memcpy((void *)to, (const void *)from, size);
    if (sim_is_faulty(receiver) && sender == SIM.flip_from && SIM.flip_at < (double)size)
        ((char *)to)[(size_t)SIM.flip_at] ^= 0x10;
    forget_copies(to, size);
    if (stream->created && target && source) stream->latest = wanted;
    return SK_CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t size, CUstream stream) {
    ON_STREAM();
    const sim_allocation *target = sim_find_allocation(to);
    const int place = place_of(target);
    if ((place != SIM_HOST && place != stream->context->gpu) || overruns(target, to, size))
        return SK_CUDA_ERROR_INVALID_VALUE;
    forget_copies(to, size);
    memset((void *)to, byte, size);
    return SK_CUDA_SUCCESS;
}
