// Loading libcuda.
#include "device/driver.h"

#include "core/basics.h"
#include "core/status.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

struct sk_driver sk_driver;

static skerry_status start_status;
static char start_message[512];

skerry_status sk_driver_status(CUresult result, const char *function) {
    if (result == SK_CUDA_SUCCESS) return SKERRY_OK;
    if (result == SK_CUDA_ERROR_OUT_OF_MEMORY)
        return sk_fail(SKERRY_ERROR_MEMORY, "out of GPU memory in %s", function);
    const char *text = NULL;
    (void)SK_DRIVER_RESULT(cuGetErrorString, result, &text);
    return sk_fail(SKERRY_ERROR_DEVICE, "%s failed with CUDA error %u (%s)", function, result,
                   text ? text : "unknown");
}

static skerry_status load(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return sk_fail(SKERRY_ERROR_NO_DEVICE, "no NVIDIA driver was found (%s)", dlerror());
#define LOOK_UP(symbol, parameters) *(void **)&sk_driver.symbol = dlsym(library, #symbol);
    SK_DRIVER_FUNCTIONS(LOOK_UP)
    int count = 0;
    if (SK_DRIVER(cuInit, 0) || SK_DRIVER(cuDeviceGetCount, &count))
        return sk_fail(SKERRY_ERROR_NO_DEVICE, "no usable GPU: %s", skerry_error_message());
    sk_driver.gpu_count = SK_MIN(count, SK_MAX_GPUS);
    return SKERRY_OK;
}

static void start(void) {
    start_status = load();
    snprintf(start_message, sizeof start_message, "%s", skerry_error_message());
}

skerry_status sk_driver_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return start_status ? sk_fail(start_status, "%s", start_message) : SKERRY_OK;
}
