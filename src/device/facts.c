// Gathering a GPU's facts from the driver and NVML.
#include "device/facts.h"

#include "core/basics.h"
#include "core/status.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// A capability that is newer than this list is never guessed from its neighbours.
static int cores_by_capability(int major, int minor) {
    const int capability = 10 * major + minor;
    if (major < 1 || capability > 121) return SK_UNKNOWN;
    if (major == 1) return 8;
    if (major == 2) return minor ? 48 : 32;
    if (major == 3) return 192;
    return capability == 60 || major == 7 || capability == 80 ? 64 : 128;
}

double sk_pcie_peak(sk_pcie_link link) {
    // Bits a second on one lane, less the line code: 8b/10b, 128b/130b, then 242 of 256 bytes.
    static const double lane[] = {2.5e9 * 8 / 10,   5e9 * 8 / 10,     8e9 * 128 / 130,
                                  16e9 * 128 / 130, 32e9 * 128 / 130, 64e9 * 242 / 256};
    if (link.generation < 1 || link.generation > (int)SK_COUNT_OF(lane) || link.width < 1)
        return NAN;
    return lane[link.generation - 1] * link.width / 8;
}

double sk_peer_peak(const sk_gpu_facts *from, const sk_gpu_facts *to) {
    const int nvlinks = SK_MIN(from->nvml.active_nvlinks, to->nvml.active_nvlinks);
    if (nvlinks > 0 && from->peers >> to->gpu & 1) {
        const int rate = from->nvml.nvlink_megabytes_per_s;
        return rate > 0 ? 1e6 * rate * nvlinks : NAN;
    }
    return isnan(from->link_peak) ? NAN : SK_MIN(from->link_peak, to->link_peak);
}

static skerry_status read_attributes(CUdevice device, sk_gpu_facts *facts) {
#define VALUE(name, value) (value),
    static const unsigned names[] = {SK_DEVICE_ATTRIBUTES(VALUE)};
    for (size_t i = 0; i < SK_COUNT_OF(names); i++) {
        int *value = &facts->attributes[names[i]];
        const CUresult result = SK_DRIVER_RESULT(cuDeviceGetAttribute, value, names[i], device);
        if (result == SK_CUDA_ERROR_INVALID_VALUE || result == SK_CUDA_ERROR_NOT_SUPPORTED)
            *value = SK_UNKNOWN; // the attribute is newer than the driver
        else
            SK_TRY(sk_driver_status(result, "cuDeviceGetAttribute"));
    }
    return SKERRY_OK;
}

// Only the later function tells MIG instances apart. The oldest drivers have neither.
static skerry_status read_uuid(CUdevice device, sk_gpu_facts *facts) {
    sk_uuid uuid = {0};
    CUresult result = SK_DRIVER_RESULT(cuDeviceGetUuid_v2, &uuid, device);
    if (result == SK_CUDA_ERROR_NOT_SUPPORTED)
        result = SK_DRIVER_RESULT(cuDeviceGetUuid, &uuid, device);
    if (result == SK_CUDA_ERROR_NOT_SUPPORTED) return SKERRY_OK;
    SK_TRY(sk_driver_status(result, "cuDeviceGetUuid"));
    char *end = facts->uuid + sprintf(facts->uuid, "GPU-");
    for (int i = 0; i < 16; i++)
        end +=
            sprintf(end, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", uuid.bytes[i]);
    return SKERRY_OK;
}

static void read_peers(CUdevice device, sk_gpu_facts *facts) {
    for (int gpu = 0; gpu < sk_driver.gpu_count; gpu++) {
        if (gpu == facts->gpu) continue;
        CUdevice other = 0;
        int reachable = 0;
        // A faulty neighbour is out of reach, and no fault of this GPU.
        if (!SK_DRIVER_RESULT(cuDeviceGet, &other, gpu) &&
            !SK_DRIVER_RESULT(cuDeviceCanAccessPeer, &reachable, device, other) && reachable)
            facts->peers |= (uint64_t)1 << gpu;
    }
}

static void derive(sk_gpu_facts *facts) {
    const int multiprocessors = SK_ATTRIBUTE(facts, MULTIPROCESSOR_COUNT);
    facts->cores_per_multiprocessor =
        cores_by_capability(SK_ATTRIBUTE(facts, COMPUTE_CAPABILITY_MAJOR),
                            SK_ATTRIBUTE(facts, COMPUTE_CAPABILITY_MINOR));
    if (facts->cores_per_multiprocessor < 0 && facts->nvml.cores > 0 && multiprocessors > 0)
        facts->cores_per_multiprocessor = facts->nvml.cores / multiprocessors;

    const int node = SK_ATTRIBUTE(facts, HOST_NUMA_ID);
    facts->numa_node = node >= 0 ? node : facts->nvml.numa_node;

    const int kilohertz = SK_ATTRIBUTE(facts, MEMORY_CLOCK_RATE);
    const int bits = SK_ATTRIBUTE(facts, GLOBAL_MEMORY_BUS_WIDTH);
    const double transfers = 2e3 * kilohertz; // two a cycle
    // Some integrated GPUs give their memory's clock and others its rate of transfers, and all
    // share that memory with the host.
    const bool integrated = SK_ATTRIBUTE(facts, INTEGRATED) > 0;
    facts->memory_peak = kilohertz > 0 && bits > 0 && !integrated ? transfers * bits / 8 : NAN;

    // Tegra, Grace and POWER9 reach the host by a coherent link that is not the PCIe one.
    const bool coherent = integrated || SK_ATTRIBUTE(facts, HOST_NATIVE_ATOMIC_SUPPORTED) > 0;
    facts->link_peak = coherent ? NAN : sk_pcie_peak(facts->nvml.best);
}

skerry_status sk_read_gpu_facts(int gpu, sk_gpu_facts *facts) {
    *facts = (sk_gpu_facts){.gpu = gpu};
    snprintf(facts->id, sizeof facts->id, "cuda:%d", gpu);
    CUdevice device = 0;
    SK_TRY(SK_DRIVER(cuDeviceGet, &device, gpu));
    SK_TRY(SK_DRIVER(cuDeviceGetName, facts->name, sizeof facts->name - 1, device));
    SK_TRY(SK_DRIVER(cuDriverGetVersion, &facts->cuda_version));
    SK_TRY(SK_DRIVER(cuDeviceTotalMem_v2, &facts->memory_bytes, device));
    SK_TRY(read_attributes(device, facts));
    SK_TRY(read_uuid(device, facts));
    read_peers(device, facts);
    snprintf(facts->pci_address, sizeof facts->pci_address, "%04x:%02x:%02x.0",
             SK_MAX(SK_ATTRIBUTE(facts, PCI_DOMAIN_ID), 0), SK_ATTRIBUTE(facts, PCI_BUS_ID),
             SK_ATTRIBUTE(facts, PCI_DEVICE_ID));
    sk_nvml_read_facts(facts->uuid, facts->pci_address, &facts->nvml);
    if (facts->nvml.mig > 0 && facts->uuid[0]) memcpy(facts->uuid, "MIG", 3);
    derive(facts);
    return SKERRY_OK;
}
