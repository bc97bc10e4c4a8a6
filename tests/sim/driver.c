// A test-only libcuda.so.1: its devices and kernels, and its planned failures.
#include "core/basics.h"
#include "fibers.h"
#include "state.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

pthread_mutex_t sim_lock = PTHREAD_MUTEX_INITIALIZER;
_Atomic size_t sim_handles;

static _Atomic size_t launches, refused_launches;
static _Atomic long calls_until_failure;
static CUresult planned_failure;
static pid_t started_in;

bool skerry_sim_fail_call(long calls, unsigned result) {
    const bool pending = calls_until_failure > 0;
    calls_until_failure = calls;
    planned_failure = result;
    return pending;
}

CUresult sim_planned_result(bool allocates) {
    if (planned_failure == SK_CUDA_ERROR_OUT_OF_MEMORY && !allocates) return SK_CUDA_SUCCESS;
    const bool now = calls_until_failure > 0 && --calls_until_failure == 0;
    return now ? planned_failure : SK_CUDA_SUCCESS;
}

size_t skerry_sim_live_handles(void) { return sim_handles; }
size_t skerry_sim_launches(void) { return launches; }
size_t skerry_sim_refused_launches(void) { return refused_launches; }

CUresult cuInit(unsigned flags) {
    if (!started_in) started_in = getpid();
    if (SIM.fail_call) skerry_sim_fail_call((long)SIM.fail_call, SK_CUDA_ERROR_UNKNOWN);
    return started_in == getpid() ? (CUresult)SIM.init_error : SK_CUDA_ERROR_NOT_INITIALIZED;
}

// Like the toolkit's stub library, it may leave the text unset.
CUresult cuGetErrorString(CUresult result, const char **text) {
    if (SIM.init_error == SK_CUDA_ERROR_STUB_LIBRARY) return SK_CUDA_ERROR_STUB_LIBRARY;
    ANSWER(text,
           result == SK_CUDA_ERROR_NO_DEVICE ? "no CUDA-capable device is detected" : "simulated");
}

CUresult cuDriverGetVersion(int *version) { ANSWER(version, (int)SIM.cuda); }
CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice gpu) { ANSWER(bytes, (size_t)SIM.memory); }

CUresult cuDeviceGetCount(int *count) {
    if (started_in != getpid()) return SK_CUDA_ERROR_NOT_INITIALIZED;
    ANSWER(count, (int)SIM.gpus);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    if (ordinal < 0 || ordinal >= SIM.gpus) return SK_CUDA_ERROR_INVALID_DEVICE;
    ANSWER(device, ordinal);
}

CUresult cuDeviceGetName(char *name, int size, CUdevice gpu) {
    MAY_FAIL();
    snprintf(name, size, "%s", SIM.name);
    return SK_CUDA_SUCCESS;
}

// A UUID ends with the GPU's ordinal, and a MIG instance's starts with a byte of its own.
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice gpu) {
    if (SIM.cuda < 9020) return SK_CUDA_ERROR_NOT_SUPPORTED;
    ANSWER(uuid, ((CUuuid){{[0] = 0xab, [15] = gpu}}));
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice gpu) {
    if (SIM.cuda < 11040) return SK_CUDA_ERROR_NOT_SUPPORTED;
    ANSWER(uuid, ((CUuuid){{[0] = SIM.mig ? 0xcd : 0xab, [15] = gpu}}));
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute name, CUdevice gpu) {
    const unsigned newest = SIM.cuda < 9000    ? SK_CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY
                            : SIM.cuda < 12020 ? SK_CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID - 1
                                               : SK_ATTRIBUTE_LIMIT - 1;
    if (name > newest) return SK_CUDA_ERROR_INVALID_VALUE;
    ANSWER(value, SIM.attributes[name] + (name == SK_CU_DEVICE_ATTRIBUTE_PCI_BUS_ID ? gpu : 0));
}

CUresult cuDeviceCanAccessPeer(int *reachable, CUdevice gpu, CUdevice peer) {
    ANSWER(reachable, SIM.peers && gpu != peer);
}

// The kernels are compiled into this library, so a module is the library itself.
CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    NEEDS_MEMORY();
    if (SIM.cuda < 12000) return SK_CUDA_ERROR_NO_BINARY_FOR_GPU;
    *module = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    return SK_CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    NEEDS_CONTEXT();
    *function = dlsym(module, name);
    return *function ? SK_CUDA_SUCCESS : SK_CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute name, CUfunction function) {
    ANSWER(value, 90);
}

static unsigned blocks_a_multiprocessor(void) {
    return SK_MAX(SIM_RESIDENT_BLOCKS / SIM_ATTRIBUTE(MULTIPROCESSOR_COUNT), 1);
}

static unsigned most_cooperative_blocks(CUcontext context) {
    const unsigned multiprocessors = context->share ? context->share
                                     : SIM.share > 0
                                         ? (unsigned)SIM.share
                                         : (unsigned)SIM_ATTRIBUTE(MULTIPROCESSOR_COUNT);
    return SK_MIN(multiprocessors * blocks_a_multiprocessor(), SIM_RESIDENT_BLOCKS);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
    ANSWER(blocks, (int)blocks_a_multiprocessor());
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
                          void **extra) {
    NEEDS_MEMORY();
    if (!config->grid[0] || config->grid[0] > INT32_MAX ||
        config->block[0] > SIM_MAX_BLOCK_THREADS || config->shared_bytes > 48 * 1024)
        return SK_CUDA_ERROR_INVALID_VALUE;
    if (config->attribute_count && config->attributes->id == SK_CU_LAUNCH_ATTRIBUTE_COOPERATIVE &&
        config->grid[0] > most_cooperative_blocks(sim_context_of(config->stream))) {
        refused_launches++;
        return SK_CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    }
    if (sim_is_faulty(sim_current_gpu()) && SIM.launch_error) return (CUresult)SIM.launch_error;
    if (SIM.lag) usleep((useconds_t)(SIM.lag * sim_current_gpu()));
    LOCKED();
    SIM_TRY(sim_queue_kernel(config->stream));
    launches++;
    sim_fence_memory(true);
    const bool finished = sim_run_kernel((sim_kernel *)function, arguments[0], config->grid[0],
                                         config->block[0], config->shared_bytes);
    sim_fence_memory(false);
    return finished ? SK_CUDA_SUCCESS : SK_CUDA_ERROR_LAUNCH_FAILED;
}
