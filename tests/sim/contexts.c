// Simulated contexts: each GPU's primary one, and the ordinary and green ones that tests create.
#include "state.h"

#include <stdint.h>

struct CUctx_st sim_contexts[SIM_MAX_CONTEXTS];

static _Thread_local CUcontext current;
static _Atomic size_t peer_grants;

size_t skerry_sim_peer_grants(void) { return peer_grants; }

CUcontext sim_current_context(void) { return current; }
int sim_current_gpu(void) { return current ? current->gpu : SIM_HOST; }
bool sim_has_peer_access(int gpu, int peer) { return sim_contexts[gpu].reaches[peer]; }

bool sim_share_handles(CUcontext a, CUcontext b) {
    return (a->share ? &sim_contexts[a->gpu] : a) == (b->share ? &sim_contexts[b->gpu] : b);
}

__attribute__((constructor)) static void number_primary_contexts(void) {
    for (int gpu = 0; gpu < SIM_MAX_GPUS; gpu++) sim_contexts[gpu].gpu = gpu;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice gpu) {
    if (sim_is_faulty(gpu) && SIM.context_error) return (CUresult)SIM.context_error;
    sim_contexts[gpu].active = true;
    ANSWER(context, &sim_contexts[gpu]);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice gpu, unsigned *flags, int *active) {
    ANSWER(active, sim_contexts[gpu].active);
}

CUresult cuCtxGetCurrent(CUcontext *context) { ANSWER(context, current); }
CUresult cuCtxSetCurrent(CUcontext context) { ANSWER(&current, context); }

CUresult cuCtxGetDevice(CUdevice *gpu) {
    if (!current) return SK_CUDA_ERROR_INVALID_CONTEXT;
    ANSWER(gpu, current->gpu);
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
    NEEDS_CONTEXT();
    if (!SIM.peers || peer == current) return SK_CUDA_ERROR_INVALID_DEVICE;
    if (current->reaches[peer->gpu]) return SK_CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    current->reaches[peer->gpu] = true;
    peer_grants++;
    return SK_CUDA_SUCCESS;
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
    if (!current || !current->reaches[peer->gpu]) return SK_CUDA_ERROR_INVALID_VALUE;
    current->reaches[peer->gpu] = false;
    peer_grants--;
    return SK_CUDA_SUCCESS;
}

static CUresult create(CUcontext *context, CUdevice gpu, unsigned share) {
    LOCKED();
    for (int i = SIM_MAX_GPUS; i < SIM_MAX_CONTEXTS; i++) {
        if (sim_contexts[i].active) continue;
        sim_contexts[i] = (struct CUctx_st){gpu, share, .active = true};
        ANSWER(context, &sim_contexts[i]);
    }
    return SK_CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice gpu) {
    const CUresult result = create(context, gpu, 0);
    return result ? result : cuCtxSetCurrent(*context);
}

CUresult cuCtxDestroy_v2(CUcontext context) {
    context->active = false;
    if (current == context) current = NULL;
    return SK_CUDA_SUCCESS;
}

// A green context's handle is its context, and a description is a number of multiprocessors.

CUresult cuDeviceGetDevResource(CUdevice gpu, CUdevResource *whole, CUdevResourceType type) {
    ANSWER(&whole->multiprocessors, SIM_ATTRIBUTE(MULTIPROCESSOR_COUNT));
}

CUresult cuDevSmResourceSplitByCount(CUdevResource *parts, unsigned *count,
                                     const CUdevResource *whole, CUdevResource *rest,
                                     unsigned flags, unsigned multiprocessors) {
    if (multiprocessors > whole->multiprocessors) return SK_CUDA_ERROR_INVALID_VALUE;
    *count = 1;
    ANSWER(&parts->multiprocessors, multiprocessors);
}

CUresult cuDevResourceGenerateDesc(void **description, CUdevResource *parts, unsigned count) {
    ANSWER(description, (void *)(uintptr_t)parts->multiprocessors);
}

CUresult cuGreenCtxCreate(CUgreenCtx *green, void *description, CUdevice gpu, unsigned flags) {
    CUcontext context = NULL;
    const CUresult result = create(&context, gpu, (unsigned)(uintptr_t)description);
    *green = (CUgreenCtx)context;
    return result;
}

CUresult cuGreenCtxDestroy(CUgreenCtx green) { return cuCtxDestroy_v2((CUcontext)green); }

CUresult cuCtxFromGreenCtx(CUcontext *context, CUgreenCtx green) {
    ANSWER(context, (CUcontext)green);
}

CUresult cuGreenCtxGetDevResource(CUgreenCtx green, CUdevResource *share, CUdevResourceType type) {
    ANSWER(&share->multiprocessors, ((CUcontext)green)->share);
}
