// Loading and querying libnvidia-ml.
#include "device/nvml.h"

#include "os/library.h"
#include "os/threads.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define MEMBER(symbol, parameters) nvmlReturn_t(*symbol) parameters;
static struct { SK_NVML_FUNCTIONS(MEMBER) } nvml;
static bool started;

// Both evaluate to whether NVML answered.
#define CALL(symbol, ...) (nvml.symbol && nvml.symbol(__VA_ARGS__) == SK_NVML_SUCCESS)
#define ASK(symbol, handle, ...) ((handle) && CALL(symbol, handle, __VA_ARGS__))

static void start(void) {
    void *library = sk_open_library(SK_NVML_LIBRARY);
    if (!library) library = sk_open_library(SK_WSL_LIBRARIES "/" SK_NVML_LIBRARY);
    if (!library) return;
#define LOOK_UP(symbol, parameters) *(void **)&nvml.symbol = sk_find_symbol(library, #symbol);
    SK_NVML_FUNCTIONS(LOOK_UP)
    started = nvml.nvmlInit_v2 && nvml.nvmlInit_v2() == SK_NVML_SUCCESS;
}

static nvmlDevice_t find_gpu(const char *uuid, const char *pci_address) {
    static sk_once once = SK_ONCE_INIT;
    sk_call_once(&once, start);
    nvmlDevice_t handle = NULL;
    const bool found = started && (CALL(nvmlDeviceGetHandleByUUID, uuid, &handle) ||
                                   CALL(nvmlDeviceGetHandleByPciBusId_v2, pci_address, &handle));
    return found ? handle : NULL;
}

// For quantities that cannot be 0, which virtual GPUs report all the same.
static int positive(nvmlReturn_t (*query)(nvmlDevice_t, unsigned *), nvmlDevice_t handle) {
    unsigned value = 0;
    const bool known = query && handle && query(handle, &value) == SK_NVML_SUCCESS;
    return known && (int)value > 0 ? (int)value : SK_UNKNOWN;
}

sk_pcie_link sk_nvml_link(nvmlDevice_t handle) {
    return (sk_pcie_link){positive(nvml.nvmlDeviceGetCurrPcieLinkGeneration, handle),
                          positive(nvml.nvmlDeviceGetCurrPcieLinkWidth, handle)};
}

static void read_nvlinks(nvmlDevice_t handle, sk_nvml_facts *facts) {
    facts->nvlinks = facts->active_nvlinks = handle ? 0 : SK_UNKNOWN;
    for (unsigned link = 0; link < SK_NVML_NVLINK_MAX_LINKS; link++) {
        nvmlEnableState_t active = 0;
        if (!ASK(nvmlDeviceGetNvLinkState, handle, link, &active)) continue;
        facts->nvlinks++;
        facts->active_nvlinks += active != 0;
    }
    sk_nvml_field speed = {.id = SK_NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON};
    const bool known = facts->active_nvlinks > 0 &&
                       ASK(nvmlDeviceGetFieldValues, handle, 1, &speed) && !speed.result &&
                       speed.type == SK_NVML_VALUE_TYPE_UNSIGNED_INT && (int)speed.value > 0;
    facts->nvlink_megabytes_per_s = known ? (int)speed.value : SK_UNKNOWN;
}

static void read_placement(nvmlDevice_t handle, sk_nvml_facts *facts) {
    unsigned long nodes = 0;
    const bool known =
        ASK(nvmlDeviceGetMemoryAffinity, handle, 1, &nodes, SK_NVML_AFFINITY_SCOPE_NODE);
    facts->numa_node =
        known && __builtin_popcountl(nodes) == 1 ? __builtin_ctzl(nodes) : SK_UNKNOWN;
    sk_cpus *cpus = &facts->near_cpus; // an array of words, as NVML's is
    if (!ASK(nvmlDeviceGetCpuAffinity, handle, sizeof *cpus / sizeof(long), (unsigned long *)cpus))
        *cpus = (sk_cpus){0};
}

void sk_nvml_read_facts(const char *uuid, const char *pci_address, sk_nvml_facts *facts) {
    nvmlDevice_t handle = facts->handle = find_gpu(uuid, pci_address);
    if (!started ||
        !CALL(nvmlSystemGetDriverVersion, facts->driver_version, sizeof facts->driver_version))
        facts->driver_version[0] = '\0';

    unsigned mig = 0, next_mig = 0;
    facts->mig = handle ? ASK(nvmlDeviceGetMigMode, handle, &mig, &next_mig) && mig : SK_UNKNOWN;
    // The whole card's figures would be wrong for a MIG instance.
    nvmlDevice_t unshared = facts->mig ? NULL : handle;
    sk_nvml_memory memory = {0};
    sk_nvml_utilization use = {0};
    facts->cores = positive(nvml.nvmlDeviceGetNumGpuCores, unshared);
    facts->free_bytes =
        ASK(nvmlDeviceGetMemoryInfo, unshared, &memory) ? (int64_t)memory.free : SK_UNKNOWN;
    facts->busy_percent =
        ASK(nvmlDeviceGetUtilizationRates, unshared, &use) ? (int)use.gpu : SK_UNKNOWN;

    facts->link = sk_nvml_link(handle);
    facts->best = (sk_pcie_link){positive(nvml.nvmlDeviceGetMaxPcieLinkGeneration, handle),
                                 positive(nvml.nvmlDeviceGetMaxPcieLinkWidth, handle)};
    facts->card_generation = positive(nvml.nvmlDeviceGetGpuMaxPcieLinkGeneration, handle);
    read_nvlinks(handle, facts);
    read_placement(handle, facts);
}

static int64_t error_count(nvmlDevice_t handle, nvmlMemoryErrorType_t type) {
    unsigned long long count = 0;
    const bool known = ASK(nvmlDeviceGetTotalEccErrors, handle, type, SK_NVML_VOLATILE_ECC, &count);
    return known ? (int64_t)count : SK_UNKNOWN;
}

sk_memory_errors sk_nvml_memory_errors(nvmlDevice_t handle) {
    // Ampere and later remap rows. Earlier GPUs retire pages.
    unsigned corrected_rows = 0, uncorrected_rows = 0, pending = 0, failed = 0;
    const bool remaps = ASK(nvmlDeviceGetRemappedRows, handle, &corrected_rows, &uncorrected_rows,
                            &pending, &failed);
    const bool repairs = remaps || ASK(nvmlDeviceGetRetiredPagesPendingStatus, handle, &pending);
    return (sk_memory_errors){error_count(handle, SK_NVML_MEMORY_ERROR_TYPE_CORRECTED),
                              error_count(handle, SK_NVML_MEMORY_ERROR_TYPE_UNCORRECTED),
                              repairs ? pending != 0 : SK_UNKNOWN,
                              remaps ? failed != 0 : SK_UNKNOWN};
}

int64_t sk_nvml_slowdowns(nvmlDevice_t handle) {
    unsigned long long reasons = 0;
    const bool known = ASK(nvmlDeviceGetCurrentClocksThrottleReasons, handle, &reasons);
    return known ? (int64_t)reasons : SK_UNKNOWN;
}
