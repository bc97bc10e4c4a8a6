// The scenarios for NPP's functions. Those for other element types are made by the same macros.
#include "core/status.h"
#include "interop/npp_functions.h"
#include "scenario.h"

static const NppiSize size = {WIDTH, HEIGHT};
static const NppStreamContext where;

static skerry_status status_of(NppStatus status) {
    switch (status) {
    case NPP_SUCCESS: return SKERRY_OK;
    case NPP_MEMORY_ALLOCATION_ERR: return sk_fail(SKERRY_ERROR_MEMORY, "out of memory");
    case NPP_CUDA_KERNEL_EXECUTION_ERROR: return SKERRY_ERROR_DEVICE;
    default: return sk_fail(SKERRY_ERROR_ARGUMENT, "NPP's status is %d", status);
    }
}

static skerry_status npp_image(scene *s) {
    void *labels = s->out->labels, *unused = s->in;
    SK_TRY(status_of(nppiLabelMarkersUF_16u32u_C1R_Ctx(s->in->images, 2 * WIDTH, labels, 4 * WIDTH,
                                                       size, nppiNormInf, unused, where)));
    return status_of(nppiCompressMarkerLabelsUF_32u_C1IR_Ctx(
        labels, 4 * WIDTH, size, WIDTH * HEIGHT, (int *)s->answer->numbers, unused, where));
}

static skerry_status npp_batch(scene *s) {
    const NppiImageDescriptor lists[] = {{s->in->images, 2 * WIDTH}, {s->out->labels, 4 * WIDTH}};
    NppiImageDescriptor *copy = s->in->descriptors;
    SK_TRY(skerry_memory_copy(copy, s->where, lists, SKERRY_HOST, sizeof lists));
    SK_TRY(status_of(
        nppiLabelMarkersUFBatch_16u32u_C1R_Ctx(copy, copy + 1, 1, size, nppiNormL1, where)));
    return status_of(nppiCompressMarkerLabelsUFBatch_32u_C1IR_Ctx(copy + 1, s->in, s->out->counts,
                                                                  1, size, 256, where));
}

const scenario npp_scenarios[] = {SCENARIO(npp_image, GPU, ""), SCENARIO(npp_batch, GPU, ""), {0}};
