// NPP's labelling functions, over Skerry's public API. Scratch comes from Skerry's pool, so
// the buffers that NPP asks its callers for go unused.
#include "current_stream.h"

#include <limits.h>
#include <pthread.h>

static pthread_key_t context_key;
static int key_error;

static void destroy_context(void *context) { skerry_context_destroy(context); }
static void create_key(void) { key_error = pthread_key_create(&context_key, destroy_context); }

static skerry_status thread_context(skerry_context **context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    if (key_error) return SKERRY_ERROR_MEMORY;
    *context = pthread_getspecific(context_key);
    if (*context) return SKERRY_OK;
    const skerry_status status = skerry_context_create(context);
    if (status || !pthread_setspecific(context_key, *context)) return status;
    skerry_context_destroy(*context);
    return SKERRY_ERROR_MEMORY;
}

static NppStatus translate(skerry_status status) {
    switch (status) {
    case SKERRY_OK: return NPP_SUCCESS;
    case SKERRY_ERROR_MEMORY: return NPP_MEMORY_ALLOCATION_ERR;
    case SKERRY_ERROR_OVERFLOW: return NPP_SIZE_ERROR;
    case SKERRY_ERROR_NO_DEVICE:
    case SKERRY_ERROR_DEVICE: return NPP_CUDA_KERNEL_EXECUTION_ERROR;
    default: return NPP_BAD_ARGUMENT_ERROR;
    }
}

// One image or a batch, as an array. It points into itself, so it is filled where it stays.
typedef struct {
    skerry_array array;
    int64_t shape[3], strides[2];
} operand;

static NppStatus check_size(const void *data, NppiSize size) {
    return !data                                 ? NPP_NULL_POINTER_ERROR
           : size.width <= 0 || size.height <= 0 ? NPP_SIZE_ERROR
                                                 : NPP_SUCCESS;
}

static NppStatus describe_image(operand *image, const void *data, int step, skerry_type type,
                                NppiSize size, const NppStreamContext *where) {
    const int element = (int)skerry_type_size(type);
    *image =
        (operand){{(void *)data, type, 2, image->shape, image->strides, SKERRY_CUDA(where->device)},
                  {size.height, size.width},
                  {step, element}};
    return check_size(data, size);
}

static NppStatus describe_labels(operand *labels, uint32_t *data, int step, NppiSize size,
                                 const NppStreamContext *where) {
    const NppStatus status = describe_image(labels, data, step, SKERRY_UINT32, size, where);
    return status || step / (int)sizeof *data >= size.width ? status : NPP_STEP_ERROR;
}

static NppStatus describe_batch(operand *batch, const NppiImageDescriptor *list, int count,
                                skerry_type type, NppiSize size, skerry_indirection kind,
                                const NppStreamContext *where) {
    *batch =
        (operand){{(void *)list, type, 3, batch->shape, NULL, SKERRY_CUDA(where->device), kind},
                  {count, size.height, size.width}};
    return list && count <= 0 ? NPP_SIZE_ERROR : check_size(list, size);
}

static NppStatus label(const operand *images, const operand *labels, NppiNorm norm,
                       const NppStreamContext *where) {
    if (norm != nppiNormInf && norm != nppiNormL1) return NPP_BAD_ARGUMENT_ERROR;
    const skerry_label_options options = {.execution.stream = where->stream,
                                          .ndim = 2,
                                          .connectivity = norm == nppiNormInf ? 8 : 4,
                                          .numbering = SKERRY_NUMBER_FIRST_PIXEL,
                                          .no_background = true};
    skerry_context *context;
    skerry_status status = thread_context(&context);
    if (!status) status = skerry_label(context, &images->array, &labels->array, 1, NULL, &options);
    return translate(status);
}

// NPP takes each value for the index of a pixel, and numbers the values in rising order.
static NppStatus compress(const operand *labels, bool as_indices, int64_t *counts,
                          uint32_t *counts32, const NppStreamContext *where) {
    const skerry_compress_options options = {.execution.stream = where->stream,
                                             .ndim = 2,
                                             .counts32 = counts32,
                                             .by_first_pixel = as_indices};
    skerry_context *context;
    skerry_status status = thread_context(&context);
    if (!status)
        status = skerry_compress(context, &labels->array, &labels->array, 1, counts, &options);
    return translate(status);
}

static NppStatus label_image(const void *source, int source_step, skerry_type type,
                             uint32_t *target, int target_step, NppiSize size, NppiNorm norm,
                             const void *buffer, const NppStreamContext *where) {
    operand image, labels;
    NppStatus status = buffer && target
                           ? describe_image(&image, source, source_step, type, size, where)
                           : NPP_NULL_POINTER_ERROR;
    if (!status) status = describe_labels(&labels, target, target_step, size, where);
    return status ? status : label(&image, &labels, norm, where);
}

static NppStatus label_batch(const NppiImageDescriptor *sources, skerry_type type,
                             NppiImageDescriptor *targets, int count, NppiSize size,
                             skerry_indirection kind, NppiNorm norm,
                             const NppStreamContext *where) {
    operand images, labels;
    NppStatus status = describe_batch(&images, sources, count, type, size, kind, where);
    if (!status) status = describe_batch(&labels, targets, count, SKERRY_UINT32, size, kind, where);
    return status ? status : label(&images, &labels, norm, where);
}

// The label 0 is kept, and Skerry does not count it.
static NppStatus compress_image(uint32_t *data, int step, NppiSize size, int pixels, int *regions,
                                const void *buffer, const NppStreamContext *where) {
    (void)pixels;
    operand labels;
    int64_t count = 0;
    NppStatus status = regions && buffer ? describe_labels(&labels, data, step, size, where)
                                         : NPP_NULL_POINTER_ERROR;
    if (!status) status = compress(&labels, true, &count, NULL, where);
    if (!status && count < 0) status = compress(&labels, false, &count, NULL, where);
    if (!status) *regions = (int)count + 1;
    return status;
}

// Unlike the single form, these report the highest label, which is one less.
static NppStatus compress_batch(NppiImageDescriptor *list, const void *buffers, uint32_t *regions,
                                int count, NppiSize size, int buffer_bytes, skerry_indirection kind,
                                const NppStreamContext *where) {
    (void)buffer_bytes;
    operand labels;
    const NppStatus status =
        regions && buffers ? describe_batch(&labels, list, count, SKERRY_UINT32, size, kind, where)
                           : NPP_NULL_POINTER_ERROR;
    return status ? status : compress(&labels, true, NULL, regions, where);
}

// Defines an exported function, with the prototype that NPP's header would give it.
#define EXPORT(name, ...)                                                                          \
    SKERRY_API NppStatus name(__VA_ARGS__);                                                        \
    NppStatus name(__VA_ARGS__)

// Defines a function with and without _Ctx. Its parameters come last. `call` does the work in
// `where`, and `data` is a parameter that points into the GPU's memory.
#define BOTH_FORMS(name, call, data, ...)                                                          \
    EXPORT(name##_Ctx, __VA_ARGS__, NppStreamContext where) { return call; }                       \
    EXPORT(name, __VA_ARGS__) {                                                                    \
        NppStreamContext where;                                                                    \
        const NppStatus status = skerry_npp_current_stream(data, &where);                          \
        return status ? status : (call);                                                           \
    }

#define LABEL_BATCH(name, type, kind)                                                              \
    BOTH_FORMS(name, label_batch(sources, type, targets, count, size, kind, norm, &where),         \
               targets, const NppiImageDescriptor *sources, NppiImageDescriptor *targets,          \
               int count, NppiSize size, NppiNorm norm)

#define LABEL_FUNCTIONS(types, type)                                                               \
    BOTH_FORMS(                                                                                    \
        nppiLabelMarkersUF_##types##_C1R,                                                          \
        label_image(source, source_step, type, target, target_step, size, norm, buffer, &where),   \
        target, void *source, int source_step, uint32_t *target, int target_step, NppiSize size,   \
        NppiNorm norm, uint8_t *buffer)                                                            \
    LABEL_BATCH(nppiLabelMarkersUFBatch_##types##_C1R, type, SKERRY_DESCRIBED_ALIKE)               \
    LABEL_BATCH(nppiLabelMarkersUFBatch_##types##_C1R_Advanced, type, SKERRY_DESCRIBED)

#define COMPRESS_BATCH(name, kind)                                                                 \
    BOTH_FORMS(name,                                                                               \
               compress_batch(list, buffers, regions, count, size, buffer_bytes, kind, &where),    \
               list, NppiImageDescriptor *list, void *buffers, uint32_t *regions, int count,       \
               NppiSize size, int buffer_bytes)

LABEL_FUNCTIONS(8u32u, SKERRY_UINT8)
LABEL_FUNCTIONS(16u32u, SKERRY_UINT16)
LABEL_FUNCTIONS(32u, SKERRY_UINT32)

BOTH_FORMS(nppiCompressMarkerLabelsUF_32u_C1IR,
           compress_image(data, step, size, pixels, regions, buffer, &where), data, uint32_t *data,
           int step, NppiSize size, int pixels, int *regions, uint8_t *buffer)
COMPRESS_BATCH(nppiCompressMarkerLabelsUFBatch_32u_C1IR, SKERRY_DESCRIBED_ALIKE)
COMPRESS_BATCH(nppiCompressMarkerLabelsUFBatch_32u_C1IR_Advanced, SKERRY_DESCRIBED)

// The sizes are those that NPP 12 and 13 give, because a program may hand the same buffer to a
// function of NPP's own, or use it itself.
static NppStatus report_size(NppiSize size, uint64_t needed, int *bytes) {
    const NppStatus status = check_size(bytes, size);
    if (!status) *bytes = needed < INT_MAX ? (int)needed : INT_MAX;
    return status;
}

EXPORT(nppiLabelMarkersUFGetBufferSize_32u_C1R, NppiSize size, int *bytes) {
    return report_size(size, 4 * (uint64_t)size.width * (uint64_t)size.height + 8, bytes);
}

EXPORT(nppiCompressMarkerLabelsGetBufferSize_32u_C1R, int pixels, int *bytes) {
    enum { PART_PIXELS = 1 << 26, BYTES_A_PART = 1 << 16 };
    const uint64_t parts = ((uint64_t)pixels + PART_PIXELS - 1) / PART_PIXELS;
    return report_size((NppiSize){pixels, 1}, 8 * (uint64_t)pixels + BYTES_A_PART * parts + 20,
                       bytes);
}
