// What a GPU is, and how fast its hardware is rated.
#pragma once

#include "device/driver.h"
#include "device/nvml.h"

// A whole number that is not known is SK_UNKNOWN, and a rate that is not known is NaN.
typedef struct {
    int gpu;
    char id[16], name[256], uuid[48], pci_address[32]; // `id` is "cuda:0"
    int cuda_version;                                  // the driver's: 12080 is 12.8
    size_t memory_bytes;
    int attributes[SK_ATTRIBUTE_LIMIT];
    uint64_t peers; // bit n is set if this GPU can reach the memory of GPU n
    int cores_per_multiprocessor, numa_node;
    double memory_peak; // bytes a second, reads plus writes
    double link_peak;   // bytes a second each way, to the host
    sk_nvml_facts nvml;
} sk_gpu_facts;

#define SK_ATTRIBUTE(facts, name) ((facts)->attributes[SK_CU_DEVICE_ATTRIBUTE_##name])

// Needs a started driver, and creates no CUDA context. `gpu` and `id` are set even on failure.
skerry_status sk_read_gpu_facts(int gpu, sk_gpu_facts *facts);

// Bytes a second each way.
double sk_pcie_peak(sk_pcie_link link);
double sk_peer_peak(const sk_gpu_facts *from, const sk_gpu_facts *to);
