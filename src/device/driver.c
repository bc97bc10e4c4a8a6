// Loading libcuda.
#include "device/driver.h"

#include "core/basics.h"
#include "core/status.h"
#include "os/clock.h"
#include "os/library.h"
#include "os/threads.h"

#include <stdatomic.h>

struct sk_driver sk_driver;

static sk_problem start_problem; // its code is 0 while the driver is usable
static sk_problem fork_problem;
static atomic_bool start_tried;
static _Thread_local CUresult latest_failure;

// The stub library leaves the text unset.
static const char *driver_text(CUresult result) {
    const char *text = NULL;
    (void)SK_DRIVER_RESULT(cuGetErrorString, result, &text);
    return text ? text : "unknown";
}

skerry_status sk_driver_status(CUresult result, const char *function) {
    if (result == SK_CUDA_SUCCESS) return SKERRY_OK;
    latest_failure = result;
    if (result == SK_CUDA_ERROR_OUT_OF_MEMORY)
        return sk_fail(SKERRY_ERROR_MEMORY, "out of GPU memory in %s", function);
    return sk_fail(SKERRY_ERROR_DEVICE, "%s failed with CUDA error %u (%s)", function, result,
                   driver_text(result));
}

void sk_explain_failure(skerry_status status, sk_problem *problem) {
    const CUresult code = status == SKERRY_ERROR_DEVICE ? latest_failure : SK_CUDA_SUCCESS;
    sk_diagnose_fault(problem, status, code, code ? driver_text(code) : NULL);
}

// CUDA does not survive fork. A child may only copy what its parent has prepared.
static void refuse_in_child(void) { start_problem = fork_problem; }

static void start(void) {
    start_tried = true;
    void *library = sk_open_library(SK_CUDA_LIBRARY);
    if (!library) {
        sk_diagnose_missing_library(&start_problem, sk_library_error());
        library = sk_open_library(SK_WSL_LIBRARIES "/" SK_CUDA_LIBRARY);
        if (!library) return;
        start_problem.code = 0;
    }
#define LOOK_UP(symbol, parameters) *(void **)&sk_driver.symbol = sk_find_symbol(library, #symbol);
    SK_DRIVER_FUNCTIONS(LOOK_UP)
    SK_DRIVER_EARLIER_FUNCTIONS(LOOK_UP)

    int count = 0;
    CUresult result = SK_DRIVER_RESULT(cuInit, 0);
    if (!result) result = SK_DRIVER_RESULT(cuDeviceGetCount, &count);
    if (!result && !count) result = SK_CUDA_ERROR_NO_DEVICE;
    if (result) {
        const char *path = sk_library_path(sk_find_symbol(library, "cuInit"), SK_CUDA_LIBRARY);
        sk_diagnose_start(&start_problem, result, driver_text(result), path);
        return;
    }
    sk_driver.gpu_count = SK_MIN(count, SK_MAX_GPUS);
    sk_diagnose_start(&fork_problem, SK_CUDA_ERROR_NOT_INITIALIZED,
                      driver_text(SK_CUDA_ERROR_NOT_INITIALIZED), SK_CUDA_LIBRARY);
    sk_on_fork(NULL, NULL, refuse_in_child);
}

skerry_status sk_driver_start(void) {
    static sk_once once = SK_ONCE_INIT;
    sk_call_once(&once, start);
    if (!start_problem.code) return SKERRY_OK;
    return sk_fail(SKERRY_ERROR_NO_DEVICE, "no usable GPU: %s. %s", start_problem.cause,
                   start_problem.fix);
}

const sk_problem *sk_driver_problem(void) { return &start_problem; }

// A child that is forked while a thread is inside the dynamic loader inherits its locks, or its
// work half done. So a fork waits until no thread is looking for the driver.
static sk_mutex looking = SK_MUTEX_INIT;
static void begin_looking(void) { sk_lock(&looking); }
static void end_looking(void) { sk_unlock(&looking); }
static void guard_forks(void) { sk_on_fork(begin_looking, end_looking, end_looking); }

typedef CUresult device_counter(int *);

// NULL until the library is loaded. Looking for it searches the disk, so that is not done more
// often than anyone could load and start it. dl_iterate_phdr is quicker, but hangs in a child whose
// parent had any thread inside it.
static device_counter *find_loaded_driver(void) {
    static const double PAUSE_SECONDS = 0.02;
    static device_counter *_Atomic found;
    static _Atomic double next_look;
    static sk_once once = SK_ONCE_INIT;
    if (found || sk_seconds() < next_look) return found;
    next_look = sk_seconds() + PAUSE_SECONDS;
    sk_call_once(&once, guard_forks);
    begin_looking();
    void *library = sk_find_loaded(SK_CUDA_LIBRARY);
    if (library) found = (device_counter *)sk_find_symbol(library, "cuDeviceGetCount");
    end_looking();
    return found;
}

// Frameworks load the library when they are imported, long before they initialise it.
static bool started_by_others(void) {
    device_counter *count_devices = find_loaded_driver();
    int count = 0;
    return count_devices && count_devices(&count) == SK_CUDA_SUCCESS;
}

uint64_t sk_gpus_in_use(void) {
    if (!(start_tried || started_by_others()) || sk_driver_start()) return 0;
    uint64_t gpus = 0;
    for (int gpu = 0; gpu < sk_driver.gpu_count; gpu++) {
        CUdevice device = 0;
        unsigned flags = 0;
        int active = 0;
        if (!SK_DRIVER_RESULT(cuDeviceGet, &device, gpu) &&
            !SK_DRIVER_RESULT(cuDevicePrimaryCtxGetState, device, &flags, &active) && active)
            gpus |= (uint64_t)1 << gpu;
    }
    return gpus;
}
