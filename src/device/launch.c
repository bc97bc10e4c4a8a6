// Kernel loading and launches.
#include "device/launch.h"

#include "core/status.h"
#include "device/memory.h"
#include "os/threads.h"

static skerry_status load_module(sk_module *module, int gpu) {
    if (module->loaded[gpu]) return SKERRY_OK;
    if (!module->image)
        return sk_fail(SKERRY_ERROR_NO_DEVICE, "this build of Skerry has no GPU kernels, because "
                                               "nvcc was not found: install it and build again");
    CUmodule loaded = NULL;
    const skerry_status status = SK_DRIVER(cuModuleLoadData, &loaded, module->image);
    if (status == SKERRY_ERROR_DEVICE)
        return sk_fail(SKERRY_ERROR_NO_DEVICE,
                       "Skerry's kernels do not load on cuda:%d. Usually the GPU or its driver is "
                       "older than the nvcc that built them: %s",
                       gpu, skerry_error_message());
    if (status == SKERRY_OK) module->loaded[gpu] = loaded;
    return status;
}

static skerry_status load_kernel(sk_kernel *kernel, int gpu) {
    struct sk_loaded_kernel *loaded = &kernel->loaded[gpu];
    if (loaded->function) return SKERRY_OK;
    SK_TRY(load_module(kernel->module, gpu));

    CUfunction function = NULL;
    CUdevice device = 0;
    int architecture = 0, cooperative = 0, multiprocessors = 0, blocks = 0, version = 0;
    SK_TRY(SK_DRIVER(cuDriverGetVersion, &version));
    SK_TRY(SK_DRIVER(cuModuleGetFunction, &function, kernel->module->loaded[gpu], kernel->name));
    SK_TRY(
        SK_DRIVER(cuFuncGetAttribute, &architecture, SK_CU_FUNC_ATTRIBUTE_PTX_VERSION, function));
    SK_TRY(SK_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function,
                     (int)kernel->threads, kernel->shared_bytes));
    SK_TRY(SK_DRIVER(cuDeviceGet, &device, gpu));
    SK_TRY(SK_DRIVER(cuDeviceGetAttribute, &cooperative, SK_CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH,
                     device));
    SK_TRY(SK_DRIVER(cuDeviceGetAttribute, &multiprocessors,
                     SK_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device));
    // What counts is the architecture that the code was compiled for, not the GPU's: older PTX
    // lacks the instructions behind both features.
    loaded->can_start_early = architecture >= 90 && version >= 12030; // graphs take it from 12.3
    loaded->multiprocessors = multiprocessors;
    loaded->blocks_a_multiprocessor = blocks;
    loaded->most_together = cooperative && architecture >= 60 ? blocks * multiprocessors : 0;
    loaded->function = function; // last, because it publishes the other members
    return SKERRY_OK;
}

static skerry_status ensure_loaded(sk_kernel *kernel, int gpu) {
    static sk_mutex lock = SK_MUTEX_INIT;
    if (kernel->loaded[gpu].function) return SKERRY_OK;
    sk_lock(&lock);
    const skerry_status status = load_kernel(kernel, gpu);
    sk_unlock(&lock);
    return status;
}

skerry_status sk_resident_blocks(const sk_queue *queue, sk_kernel *kernel, unsigned *blocks) {
    SK_TRY(ensure_loaded(kernel, queue->gpu));
    const struct sk_loaded_kernel *loaded = &kernel->loaded[queue->gpu];
    *blocks = loaded->blocks_a_multiprocessor *
              (queue->multiprocessors ? queue->multiprocessors : loaded->multiprocessors);
    return SKERRY_OK;
}

// `attribute` is the one to turn on, or 0.
static CUresult launch(const sk_queue *queue, const sk_kernel *kernel, unsigned attribute,
                       unsigned blocks, const void *argument) {
    const sk_launch_config config = {.grid = {blocks, 1, 1},
                                     .block = {kernel->threads, 1, 1},
                                     .shared_bytes = kernel->shared_bytes,
                                     .stream = queue->stream,
                                     .attributes =
                                         &(sk_launch_attribute){.id = attribute, .value = 1},
                                     .attribute_count = attribute != 0};
    void *arguments[] = {(void *)argument};
    return SK_DRIVER_RESULT(cuLaunchKernelEx, &config, kernel->loaded[queue->gpu].function,
                            arguments, NULL);
}

skerry_status sk_launch(const sk_queue *queue, sk_kernel *kernel, sk_launch_mode mode,
                        unsigned blocks, const void *argument) {
    SK_TRY(ensure_loaded(kernel, queue->gpu));
    const bool early = mode == SK_LAUNCH_EARLY && kernel->loaded[queue->gpu].can_start_early;
    const unsigned attribute = early ? SK_CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION : 0;
    return sk_driver_status(launch(queue, kernel, attribute, blocks, argument), "cuLaunchKernelEx");
}

skerry_status sk_launch_together(const sk_queue *queue, sk_kernel *kernel, unsigned blocks,
                                 const void *argument, bool *launched) {
    *launched = false;
    unsigned resident;
    SK_TRY(sk_resident_blocks(queue, kernel, &resident));
    struct sk_loaded_kernel *loaded = &kernel->loaded[queue->gpu];
    if (blocks > resident || blocks > loaded->most_together) return SKERRY_OK;
    const CUresult result =
        launch(queue, kernel, SK_CU_LAUNCH_ATTRIBUTE_COOPERATIVE, blocks, argument);
    *launched = result == SK_CUDA_SUCCESS;
    if (result != SK_CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE)
        return sk_driver_status(result, "cuLaunchKernelEx");
    // A share that MPS has set may show only in this refusal. It holds for the whole process.
    if (!queue->multiprocessors) loaded->most_together = blocks - 1;
    return SKERRY_OK;
}

skerry_status sk_launch_with_list(const sk_queue *queue, sk_kernel *kernel, unsigned blocks,
                                  const void *argument, const void **pointer, size_t bytes) {
    if (!*pointer) return sk_launch(queue, kernel, SK_LAUNCH_PLAIN, blocks, argument);
    bool capturing;
    SK_TRY(sk_queue_is_capturing(queue, &capturing));
    if (capturing) // a replay would copy from memory that is gone by then
        SK_REFUSE("so long a list cannot be captured in a graph");
    void *copy;
    SK_TRY(sk_queue_allocate(queue, bytes, &copy));
    skerry_status status = sk_queue_copy(queue, copy, *pointer, bytes);
    *pointer = copy;
    if (!status) status = sk_launch(queue, kernel, SK_LAUNCH_PLAIN, blocks, argument);
    return sk_queue_free(queue, copy, status);
}
