// A test-only libnvidia-ml.so.1, which describes the simulated driver's machine.
#include "device/nvml_api.h"
#include "machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(symbol, parameters)                                                                \
    __attribute__((visibility("default"))) nvmlReturn_t symbol parameters;
SK_NVML_FUNCTIONS(DECLARE)

static struct nvmlDevice_st { char unused; } gpus[SIM_MAX_GPUS];

#define ORDINAL ((int)(gpu - gpus))
#define FAULT(setting, healthy) (sim_is_faulty(ORDINAL) ? SIM.setting : (healthy))
#define ANSWER_IF(supported, result, value)                                                        \
    if (SIM.nvml != 1 || !(supported)) return SK_NVML_ERROR_NOT_SUPPORTED;                         \
    *(result) = (value);                                                                           \
    return SK_NVML_SUCCESS
#define ANSWER(result, value) ANSWER_IF(true, result, value)

nvmlReturn_t nvmlInit_v2(void) { return SIM.nvml ? SK_NVML_SUCCESS : SK_NVML_ERROR_NOT_FOUND; }

nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned size) {
    snprintf(version, size, "%s", SIM.cuda < 13000 ? "465.89" : "580.1");
    return SK_NVML_SUCCESS;
}

static nvmlReturn_t find(long ordinal, nvmlDevice_t *gpu) {
    if (ordinal < 0 || ordinal >= (long)SIM.gpus) return SK_NVML_ERROR_NOT_FOUND;
    *gpu = &gpus[ordinal];
    return SK_NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *gpu) {
    static const char start[] = "GPU-ab000000-0000-0000-0000-";
    const size_t length = sizeof start - 1;
    return find(strncmp(uuid, start, length) ? -1 : strtol(uuid + length, NULL, 16), gpu);
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *address, nvmlDevice_t *gpu) {
    const long bus = strtol(strchr(address, ':') + 1, NULL, 16);
    return find(SIM.mig ? bus - SIM.attributes[SK_CU_DEVICE_ATTRIBUTE_PCI_BUS_ID] : -1, gpu);
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t gpu, unsigned *mode, unsigned *next) {
    ANSWER(mode, *next = SIM.mig);
}

nvmlReturn_t nvmlDeviceGetNumGpuCores(nvmlDevice_t gpu, unsigned *cores) {
    ANSWER_IF(SIM.cores > 0, cores, SIM.cores);
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t gpu, nvmlMemory_t *memory) {
    ANSWER(&memory->free, skerry_sim_free_bytes(ORDINAL));
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t gpu, nvmlUtilization_t *use) {
    ANSWER(&use->gpu, FAULT(busy, 0));
}

nvmlReturn_t nvmlDeviceGetCpuAffinity(nvmlDevice_t gpu, unsigned words, unsigned long *cpus) {
    const int cpu = (int)SIM.near_cpu;
    memset(cpus, 0, words * sizeof *cpus);
    ANSWER_IF(cpu >= 0, &cpus[cpu / 64], 1ul << cpu % 64);
}

nvmlReturn_t nvmlDeviceGetMemoryAffinity(nvmlDevice_t gpu, unsigned words, unsigned long *nodes,
                                         unsigned scope) {
    ANSWER(nodes, 1ul << ORDINAL / 4);
}

// An idle link drops to the first generation.
nvmlReturn_t nvmlDeviceGetCurrPcieLinkGeneration(nvmlDevice_t gpu, unsigned *generation) {
    ANSWER(generation, skerry_sim_is_loaded(ORDINAL) ? SIM.generation : 1);
}

nvmlReturn_t nvmlDeviceGetMaxPcieLinkGeneration(nvmlDevice_t gpu, unsigned *generation) {
    ANSWER(generation, SIM.generation);
}

nvmlReturn_t nvmlDeviceGetGpuMaxPcieLinkGeneration(nvmlDevice_t gpu, unsigned *generation) {
    ANSWER_IF(SIM.card_generation > 0, generation, SIM.card_generation);
}

nvmlReturn_t nvmlDeviceGetCurrPcieLinkWidth(nvmlDevice_t gpu, unsigned *width) {
    ANSWER(width, FAULT(lanes, 16));
}

nvmlReturn_t nvmlDeviceGetMaxPcieLinkWidth(nvmlDevice_t gpu, unsigned *width) { ANSWER(width, 16); }

nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t gpu, unsigned link, nvmlEnableState_t *active) {
    ANSWER_IF(link<SIM.nvlinks, active, SIM.gpus> 1);
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t gpu, int count, nvmlFieldValue_t *fields) {
    ANSWER_IF(count == 1 && fields->id == SK_NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON, fields,
              ((sk_nvml_field){.type = SK_NVML_VALUE_TYPE_UNSIGNED_INT, .value = 25000}));
}

nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t gpu, nvmlMemoryErrorType_t type,
                                         nvmlEccCounterType_t counter, unsigned long long *count) {
    ANSWER_IF(SIM.attributes[SK_CU_DEVICE_ATTRIBUTE_ECC_ENABLED], count,
              type == SK_NVML_MEMORY_ERROR_TYPE_CORRECTED ? FAULT(corrected, 0)
                                                          : FAULT(uncorrected, 0));
}

nvmlReturn_t nvmlDeviceGetRemappedRows(nvmlDevice_t gpu, unsigned *corrected, unsigned *uncorrected,
                                       unsigned *pending, unsigned *failed) {
    *pending = FAULT(repair_pending, 0);
    ANSWER_IF(SIM.attributes[SK_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] >= 8, failed,
              FAULT(repair_failed, 0));
}

nvmlReturn_t nvmlDeviceGetRetiredPagesPendingStatus(nvmlDevice_t gpu, nvmlEnableState_t *pending) {
    ANSWER(pending, FAULT(repair_pending, 0));
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t gpu, unsigned long long *bits) {
    enum { IDLE = 1 };
    ANSWER(bits, skerry_sim_is_loaded(ORDINAL) ? FAULT(slowdowns, 0) : IDLE);
}
