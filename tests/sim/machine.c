// The models of GPU, and reading SKERRY_SIM.
#include "machine.h"

#include "core/basics.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-macro-parentheses): these make designators
#define A(name, value) [SK_CU_DEVICE_ATTRIBUTE_##name] = (value)
#define DEFAULT(setting, value) .setting = (value),
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
// The default GPU is small, so that tests are quick: one multiprocessor, and memory of 896 GB/s.
static sim_machine machine = {SIM_SETTINGS(DEFAULT) .name = "Simulated GPU", .attributes = {
    A(COMPUTE_CAPABILITY_MAJOR, 9), A(MULTIPROCESSOR_COUNT, 1), A(CLOCK_RATE, 1000000),
    A(MEMORY_CLOCK_RATE, 7000000), A(GLOBAL_MEMORY_BUS_WIDTH, 512), A(L2_CACHE_SIZE, 1 << 20),
    A(MAXIMUM_TEXTURE1D_WIDTH, 131072), A(MAXIMUM_TEXTURE2D_WIDTH, 131072),
    A(MAXIMUM_TEXTURE2D_HEIGHT, 65536), A(MAXIMUM_TEXTURE3D_WIDTH, 16384),
    A(MAXIMUM_TEXTURE3D_HEIGHT, 16384), A(MAXIMUM_TEXTURE3D_DEPTH, 16384),
    A(MAXIMUM_TEXTURE1D_LAYERED_WIDTH, 32768), A(MAXIMUM_TEXTURE1D_LAYERED_LAYERS, 2048),
    A(MAXIMUM_TEXTURE2D_LAYERED_WIDTH, 32768), A(MAXIMUM_TEXTURE2D_LAYERED_HEIGHT, 32768),
    A(MAXIMUM_TEXTURE2D_LAYERED_LAYERS, 2048), A(TOTAL_CONSTANT_MEMORY, 65536),
    A(MAX_SHARED_MEMORY_PER_BLOCK, 49152), A(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 233472),
    A(MAX_REGISTERS_PER_BLOCK, 65536), A(WARP_SIZE, 32), A(MAX_THREADS_PER_MULTIPROCESSOR, 2048),
    A(MAX_THREADS_PER_BLOCK, 1024), A(MAX_BLOCK_DIM_X, 1024), A(MAX_BLOCK_DIM_Y, 1024),
    A(MAX_BLOCK_DIM_Z, 64), A(MAX_GRID_DIM_X, INT32_MAX), A(MAX_GRID_DIM_Y, 65535),
    A(MAX_GRID_DIM_Z, 65535), A(MAX_PITCH, INT32_MAX), A(TEXTURE_ALIGNMENT, 512),
    A(SURFACE_ALIGNMENT, 512), A(GPU_OVERLAP, 1), A(ASYNC_ENGINE_COUNT, 3),
    A(CAN_MAP_HOST_MEMORY, 1), A(ECC_ENABLED, 1), A(UNIFIED_ADDRESSING, 1), A(MANAGED_MEMORY, 1),
    A(COMPUTE_PREEMPTION_SUPPORTED, 1), A(COOPERATIVE_LAUNCH, 1), A(HOST_NUMA_ID, -1),
    A(MEMORY_POOLS_SUPPORTED, 1)}};

// A model lists what differs from the default. NONE stands for 0, since 0 means no difference.
enum { NONE = -1 };
static const struct {
    const char *word, *name, *settings;
    int attributes[SK_ATTRIBUTE_LIMIT];
} models[] = {
    {"h100", "NVIDIA H100 80GB HBM3",
     "gpus=1 memory=85017493504 generation=5 up=53.7 down=54.4 local=2995 nvlinks=18",
     {A(MULTIPROCESSOR_COUNT, 132), A(CLOCK_RATE, 1980000), A(MEMORY_CLOCK_RATE, 2619000),
      A(GLOBAL_MEMORY_BUS_WIDTH, 5120), A(L2_CACHE_SIZE, 52428800), A(PCI_DEVICE_ID, 6)}},
    {"rtx2080ti", "NVIDIA GeForce RTX 2080 Ti",
     "gpus=2 cuda=11030 memory=11811160064 peers=0 generation=3 up=12 down=13 local=520",
     {A(COMPUTE_CAPABILITY_MAJOR, 7), A(COMPUTE_CAPABILITY_MINOR, 5), A(MULTIPROCESSOR_COUNT, 68),
      A(CLOCK_RATE, 1635000), A(GLOBAL_MEMORY_BUS_WIDTH, 352), A(L2_CACHE_SIZE, 5767168),
      A(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 65536), A(MAX_THREADS_PER_MULTIPROCESSOR, 1024),
      A(ASYNC_ENGINE_COUNT, 2), A(KERNEL_EXEC_TIMEOUT, 1), A(ECC_ENABLED, NONE),
      A(PCI_BUS_ID, 129)}},
    {"gtx260", "GeForce GTX 260",
     "gpus=1 cuda=6050 memory=939196416 free=8e8 nvml=0 pageable=1.91 down=1.77 local=105",
     {A(COMPUTE_CAPABILITY_MAJOR, 1), A(COMPUTE_CAPABILITY_MINOR, 3), A(MULTIPROCESSOR_COUNT, 24),
      A(CLOCK_RATE, 1296000), A(MEMORY_CLOCK_RATE, 999000), A(GLOBAL_MEMORY_BUS_WIDTH, 448),
      A(L2_CACHE_SIZE, NONE), A(MAX_SHARED_MEMORY_PER_BLOCK, 16384),
      A(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 16384), A(MAX_REGISTERS_PER_BLOCK, 16384),
      A(MAX_THREADS_PER_BLOCK, 512), A(MAX_BLOCK_DIM_X, 512), A(MAX_BLOCK_DIM_Y, 512),
      A(MAX_GRID_DIM_X, 65535), A(MAX_GRID_DIM_Z, 1), A(MAX_PITCH, 262144),
      A(TEXTURE_ALIGNMENT, 256), A(ASYNC_ENGINE_COUNT, 1), A(ECC_ENABLED, NONE),
      A(MANAGED_MEMORY, NONE)}},
    {"spark", "NVIDIA GB10", "gpus=1 memory=128e9 generation=1 up=59 down=59 local=215",
     {A(COMPUTE_CAPABILITY_MAJOR, 12), A(COMPUTE_CAPABILITY_MINOR, 1), A(MULTIPROCESSOR_COUNT, 48),
      A(MEMORY_CLOCK_RATE, 8533000), A(GLOBAL_MEMORY_BUS_WIDTH, 256), A(INTEGRATED, 1),
      A(HOST_NATIVE_ATOMIC_SUPPORTED, 1), A(ECC_ENABLED, NONE)}},
    {"vgpu", "Simulated fractional GPU", "",
     {A(MEMORY_POOLS_SUPPORTED, NONE), A(MANAGED_MEMORY, NONE)}},
    {"mps", "Simulated GPU under MPS", "share=1", {A(MULTIPROCESSOR_COUNT, 4)}},
};
// clang-format on

static void describe(const char *words);

static bool apply_model(const char *word) {
    for (size_t i = 0; i < SK_COUNT_OF(models); i++) {
        if (strcmp(word, models[i].word) != 0) continue;
        machine.name = models[i].name;
        for (int name = 0; name < SK_ATTRIBUTE_LIMIT; name++) {
            const int value = models[i].attributes[name];
            if (value) machine.attributes[name] = value == NONE ? 0 : value;
        }
        describe(models[i].settings);
        return true;
    }
    return false;
}

static bool apply_setting(const char *word) {
    char name[32];
    double value;
    if (sscanf(word, "%31[^=]=%lf", name, &value) != 2) return false;
    double *setting = NULL;
#define MATCH(known, unused)                                                                       \
    if (!strcmp(name, #known)) setting = &machine.known;
    SIM_SETTINGS(MATCH)
    const long attribute = strtol(name, NULL, 10);
    const bool is_attribute = attribute > 0 && attribute < SK_ATTRIBUTE_LIMIT;
    if (setting) *setting = value;
    if (is_attribute) machine.attributes[attribute] = (int)value;
    return setting || is_attribute;
}

// A misspelt word would make a test pass on the wrong machine.
static void describe(const char *words) {
    char word[64];
    for (int used; sscanf(words, "%63s%n", word, &used) == 1; words += used) {
        if (apply_model(word) || apply_setting(word)) continue;
        fprintf(stderr, "SKERRY_SIM: unknown word '%s'\n", word);
        abort();
    }
}

static void read_variables(void) {
    const char *words = getenv("SKERRY_SIM"), *name = getenv("SKERRY_SIM_NAME");
    if (words) describe(words);
    if (name) machine.name = name;
}

const sim_machine *skerry_sim_machine(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_variables);
    return &machine;
}
