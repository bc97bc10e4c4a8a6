// The part of NVML that Skerry uses, declared here so that building needs no toolkit. Every
// function only reads. tests/device/test_nvml_api.c holds these declarations against nvml.h.
#pragma once

// X(name, value): each is SK_<name> here.
#define SK_NVML_CONSTANTS(X)                                                                       \
    X(NVML_SUCCESS, 0)                                                                             \
    X(NVML_ERROR_NOT_SUPPORTED, 3)                                                                 \
    X(NVML_ERROR_NOT_FOUND, 6)                                                                     \
    X(NVML_AFFINITY_SCOPE_NODE, 0)                                                                 \
    X(NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON, 90)                                                    \
    X(NVML_MEMORY_ERROR_TYPE_CORRECTED, 0)                                                         \
    X(NVML_MEMORY_ERROR_TYPE_UNCORRECTED, 1)                                                       \
    X(NVML_NVLINK_MAX_LINKS, 18)                                                                   \
    X(NVML_VALUE_TYPE_UNSIGNED_INT, 1)                                                             \
    X(NVML_VOLATILE_ECC, 0)

// X(name, value, NVIDIA's name after nvmlClocksThrottleReason): each is the bit
// SK_SLOWED_BY_<name>.
#define SK_NVML_SLOWDOWNS(X)                                                                       \
    X(POWER_LIMIT, 0x4, SwPowerCap)                                                                \
    X(HARDWARE, 0x8, HwSlowdown)                                                                   \
    X(WARMTH, 0x20, SwThermalSlowdown)                                                             \
    X(OVERHEATING, 0x40, HwThermalSlowdown)                                                        \
    X(POWER_BRAKE, 0x80, HwPowerBrakeSlowdown)

#define SK_DEFINE_NVML_CONSTANT(name, value) SK_##name = (value),
#define SK_DEFINE_SLOWDOWN(name, value, theirs) SK_SLOWED_BY_##name = (value),
enum { SK_NVML_CONSTANTS(SK_DEFINE_NVML_CONSTANT) };
enum { SK_NVML_SLOWDOWNS(SK_DEFINE_SLOWDOWN) };

typedef struct {
    unsigned long long total, free, used;
} sk_nvml_memory;

typedef struct {
    unsigned gpu, memory; // percent of the time
} sk_nvml_utilization;

typedef struct {
    unsigned id, scope;
    long long timestamp, latency;
    unsigned type, result;
    _Alignas(8) unsigned value;
} sk_nvml_field;

// With nvml.h included first, the table below is declared with NVIDIA's own types.
#ifndef NVML_API_VERSION
typedef unsigned nvmlReturn_t, nvmlEnableState_t, nvmlEccCounterType_t, nvmlMemoryErrorType_t;
typedef struct nvmlDevice_st *nvmlDevice_t;
typedef sk_nvml_field nvmlFieldValue_t;
typedef sk_nvml_memory nvmlMemory_t;
typedef sk_nvml_utilization nvmlUtilization_t;
#endif

// X(symbol, parameters). All return nvmlReturn_t.
// clang-format off
#define SK_NVML_FUNCTIONS(X)                                                                       \
    X(nvmlInit_v2, (void))                                                                         \
    X(nvmlSystemGetDriverVersion, (char *, unsigned))                                              \
    X(nvmlDeviceGetHandleByUUID, (const char *, nvmlDevice_t *))                                   \
    X(nvmlDeviceGetHandleByPciBusId_v2, (const char *, nvmlDevice_t *))                            \
    X(nvmlDeviceGetMigMode, (nvmlDevice_t, unsigned *, unsigned *))                                \
    X(nvmlDeviceGetNumGpuCores, (nvmlDevice_t, unsigned *))                                        \
    X(nvmlDeviceGetMemoryInfo, (nvmlDevice_t, nvmlMemory_t *))                                     \
    X(nvmlDeviceGetUtilizationRates, (nvmlDevice_t, nvmlUtilization_t *))                          \
    X(nvmlDeviceGetCpuAffinity, (nvmlDevice_t, unsigned, unsigned long *))                         \
    X(nvmlDeviceGetMemoryAffinity, (nvmlDevice_t, unsigned, unsigned long *, unsigned))            \
    X(nvmlDeviceGetCurrPcieLinkGeneration, (nvmlDevice_t, unsigned *))                             \
    X(nvmlDeviceGetCurrPcieLinkWidth, (nvmlDevice_t, unsigned *))                                  \
    X(nvmlDeviceGetMaxPcieLinkGeneration, (nvmlDevice_t, unsigned *))                              \
    X(nvmlDeviceGetMaxPcieLinkWidth, (nvmlDevice_t, unsigned *))                                   \
    X(nvmlDeviceGetGpuMaxPcieLinkGeneration, (nvmlDevice_t, unsigned *))                           \
    X(nvmlDeviceGetNvLinkState, (nvmlDevice_t, unsigned, nvmlEnableState_t *))                     \
    X(nvmlDeviceGetFieldValues, (nvmlDevice_t, int, nvmlFieldValue_t *))                           \
    X(nvmlDeviceGetTotalEccErrors,                                                                 \
      (nvmlDevice_t, nvmlMemoryErrorType_t, nvmlEccCounterType_t, unsigned long long *))           \
    X(nvmlDeviceGetRemappedRows, (nvmlDevice_t, unsigned *, unsigned *, unsigned *, unsigned *))   \
    X(nvmlDeviceGetRetiredPagesPendingStatus, (nvmlDevice_t, nvmlEnableState_t *))                 \
    X(nvmlDeviceGetCurrentClocksThrottleReasons, (nvmlDevice_t, unsigned long long *))
// clang-format on
