// What the files of the simulated driver share.
#pragma once

#include "driver_extras.h"
#include "machine.h"
#include "sim.h"

#include <pthread.h>

#define SIM_DECLARE(symbol, parameters)                                                            \
    __attribute__((visibility("default"))) CUresult symbol parameters;
SK_DRIVER_FUNCTIONS(SIM_DECLARE)
SK_DRIVER_EARLIER_FUNCTIONS(SIM_DECLARE)

enum { SIM_HOST = -1, SIM_MAX_CONTEXTS = SIM_MAX_GPUS + 4 };

// The first SIM_MAX_GPUS are the primary contexts.
extern struct CUctx_st {
    int gpu;
    unsigned share; // of the multiprocessors, in a green context; 0 in any other
    _Atomic bool active, reaches[SIM_MAX_GPUS];
} sim_contexts[SIM_MAX_CONTEXTS];

typedef struct sim_allocation {
    char *data;
    size_t size;
    int gpu;
    enum sim_memory_kind { SIM_DEVICE, SIM_PINNED, SIM_MANAGED } kind;
    bool far; // pinned on the wrong NUMA node
    CUmemoryPool pool;
    struct sim_allocation *next;
} sim_allocation;

// Guards the allocations, the streams and the running of kernels.
extern pthread_mutex_t sim_lock;
extern _Atomic size_t sim_handles;

// The GPU whose context is current, or SIM_HOST.
int sim_current_gpu(void);
CUcontext sim_current_context(void);
CUcontext sim_context_of(CUstream stream);
bool sim_share_handles(CUcontext a, CUcontext b); // as a green context and its primary one do
bool sim_has_peer_access(int gpu, int peer);

// What this call should return before doing anything: usually success.
CUresult sim_planned_result(bool allocates);

// Each gives the error with which it has broken another library's capture, or success.
CUresult sim_break_capture(void);
CUresult sim_unsafe_call(void); // unless the thread's capture mode is relaxed
CUresult sim_use_stream(CUstream stream);

CUresult sim_allocate(CUdeviceptr *address, size_t size, enum sim_memory_kind kind,
                      CUmemoryPool pool);

// These need the lock. Pageable memory has no allocation.
const sim_allocation *sim_find_allocation(CUdeviceptr address);
void sim_fence_memory(bool fenced); // around a kernel
CUresult sim_queue_kernel(CUstream stream);
void sim_return_to_pool(CUmemoryPool pool, size_t size);
void sim_trim_pools(void); // to their thresholds, as every wait does

#define SIM_TRY(call)                                                                              \
    do {                                                                                           \
        const CUresult tried = (call);                                                             \
        if (tried) return tried;                                                                   \
    } while (0)
#define MAY_FAIL_AS(allocates) SIM_TRY(sim_planned_result(allocates))
#define MAY_FAIL() MAY_FAIL_AS(false)
#define IN_CONTEXT(allocates)                                                                      \
    MAY_FAIL_AS(allocates);                                                                        \
    if (sim_current_gpu() == SIM_HOST) return SK_CUDA_ERROR_INVALID_CONTEXT
#define NEEDS_CONTEXT() IN_CONTEXT(false)
#define NEEDS_MEMORY() IN_CONTEXT(true)
#define ANSWER(result, value)                                                                      \
    MAY_FAIL();                                                                                    \
    *(result) = (value);                                                                           \
    return SK_CUDA_SUCCESS

// Holds the lock until the end of the enclosing block.
static inline void sim_unlock(const int *held) {
    (void)held;
    pthread_mutex_unlock(&sim_lock);
}
#define LOCKED()                                                                                   \
    __attribute__((cleanup(sim_unlock), unused)) const int held = pthread_mutex_lock(&sim_lock)
