// What NVML, the driver's management library, knows of a GPU. The library is optional and any of
// its calls may be unsupported, so nothing here fails: a number that is not known is SK_UNKNOWN.
#pragma once

#include "device/nvml_api.h"
#include "os/host.h"
#include "os/threads.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int generation, width;
} sk_pcie_link;

typedef struct {
    nvmlDevice_t handle;     // NULL without NVML. Under MIG, the whole card's.
    char driver_version[80]; // empty if unknown
    int mig, cores, numa_node, busy_percent;
    int64_t free_bytes;
    sk_pcie_link link;   // now; an idle link slows down
    sk_pcie_link best;   // the most that the card and its slot allow together
    int card_generation; // the most that the card allows
    int nvlinks, active_nvlinks, nvlink_megabytes_per_s; // the rate of one link, each way
    sk_cpus near_cpus;                                   // empty if unknown
} sk_nvml_facts;

typedef struct {
    int64_t corrected, uncorrected; // since the driver was loaded
    int repair_pending, repair_failed;
} sk_memory_errors;

// CUDA and NVML order GPUs differently, so a GPU is found by its UUID, or else by its address.
void sk_nvml_read_facts(const char *uuid, const char *pci_address, sk_nvml_facts *facts);

sk_pcie_link sk_nvml_link(nvmlDevice_t handle);
sk_memory_errors sk_nvml_memory_errors(nvmlDevice_t handle);

// Why the clocks are reduced now, as SK_SLOWED_BY_ bits among others.
int64_t sk_nvml_slowdowns(nvmlDevice_t handle);
