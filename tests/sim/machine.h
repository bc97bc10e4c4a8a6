// The machine that the simulated driver and NVML present.
//
// SKERRY_SIM describes it in words, of which later ones win: a model from machine.c, SETTING=NUMBER
// for a setting below, or NUMBER=NUMBER for one of CUDA's device attributes. "h100 gpus=8 link=6"
// is eight H100s, of which the last has a slow link. SKERRY_SIM_NAME renames the GPUs.
#pragma once

#include "device/driver_api.h"

#include <stdbool.h>

enum { SIM_MAX_GPUS = 8 };

// X(setting, default). Sizes are in bytes and speeds in GB/s. -1 means none.
#define SIM_SETTINGS(X)                                                                            \
    X(gpus, 2)                                                                                     \
    X(cuda, 13000)                                                                                 \
    X(memory, 1 << 30)                                                                             \
    X(free, 1 << 30)                                                                               \
    X(peers, 1)                                                                                    \
    X(up, 26)      /* from pinned memory */                                                        \
    X(down, 26)    /* to pinned memory */                                                          \
    X(pageable, 9) /* caps both */                                                                 \
    X(uplink, 1e6) /* each way, shared by all GPUs */                                              \
    X(local, 800)  /* reads plus writes; four times that in the cache */                           \
    X(nvml, 1)     /* 0 fails to start, and 2 supports nothing but finding a GPU */                \
    X(generation, 4)                                                                               \
    X(card_generation, -1)                                                                         \
    X(nvlinks, 0)                                                                                  \
    X(cores, -1)                                                                                   \
    X(share, -1) /* the multiprocessors that MPS allows, whatever the attribute says */            \
    X(mig, 0)                                                                                      \
    X(near_cpu, -1)  /* memory that is pinned from any other processor is half as fast */          \
    X(init_error, 0) /* what cuInit returns */                                                     \
    X(fail_call, 0)  /* the number of the one call that fails */                                   \
    X(lag, 0)        /* each launch on GPU n takes n times this many real microseconds */          \
    /* The rest are faults of the last GPU. */                                                     \
    X(context_error, 0)                                                                            \
    X(launch_error, 0)                                                                             \
    X(link, 1e6) /* caps the speed to and from the host */                                         \
    X(lanes, 16)                                                                                   \
    X(busy, 0)      /* percent */                                                                  \
    X(slowdowns, 0) /* NVML's bits, under load */                                                  \
    X(corrected, 0)                                                                                \
    X(uncorrected, 0)                                                                              \
    X(repair_pending, 0)                                                                           \
    X(repair_failed, 0)                                                                            \
    X(bad_cell, -1)  /* each kernel flips the byte at this offset of every allocation */           \
    X(flip_from, -2) /* copies into it from this GPU, or from the host (-1), are damaged... */     \
    X(flip_at, 0)    /* ...at this offset */

#define SIM_SETTING_MEMBER(setting, value) double setting;

typedef struct {
    SIM_SETTINGS(SIM_SETTING_MEMBER)
    const char *name;
    int attributes[SK_ATTRIBUTE_LIMIT];
} sim_machine;

// NVML is a library of its own, and gets these from the driver.
#pragma GCC visibility push(default)
const sim_machine *skerry_sim_machine(void);
size_t skerry_sim_free_bytes(int gpu);
bool skerry_sim_is_loaded(int gpu); // whether it has work that nobody has waited for
#pragma GCC visibility pop

#define SIM (*skerry_sim_machine())
#define SIM_ATTRIBUTE(name) (SIM.attributes[SK_CU_DEVICE_ATTRIBUTE_##name])

static inline bool sim_is_faulty(int gpu) { return gpu == SIM.gpus - 1; }
