// The device list. Every view of it, from JSON to deviceQuery, shows these fields.
#include "core/basics.h"
#include "core/cpu.h"
#include "core/status.h"
#include "device/buffer.h"
#include "device/facts.h"
#include "os/host.h"
#include "probe/report.h"

#include <stdio.h>

#define A(name) SK_CU_DEVICE_ATTRIBUTE_##name

// The fields that come straight from the driver. Those with several attributes are lists.
static const struct {
    const char *key;
    int attributes[3];
    bool is_flag;
} properties[] = {
    {"multiprocessors", {A(MULTIPROCESSOR_COUNT)}},
    {"clock_khz", {A(CLOCK_RATE)}},
    {"memory_clock_khz", {A(MEMORY_CLOCK_RATE)}},
    {"memory_bus_bits", {A(GLOBAL_MEMORY_BUS_WIDTH)}},
    {"cache_bytes", {A(L2_CACHE_SIZE)}},
    {"constant_memory_bytes", {A(TOTAL_CONSTANT_MEMORY)}},
    {"shared_bytes_per_block", {A(MAX_SHARED_MEMORY_PER_BLOCK)}},
    {"shared_bytes_per_multiprocessor", {A(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)}},
    {"registers_per_block", {A(MAX_REGISTERS_PER_BLOCK)}},
    {"warp_size", {A(WARP_SIZE)}},
    {"max_threads_per_multiprocessor", {A(MAX_THREADS_PER_MULTIPROCESSOR)}},
    {"max_threads_per_block", {A(MAX_THREADS_PER_BLOCK)}},
    {"max_block", {A(MAX_BLOCK_DIM_X), A(MAX_BLOCK_DIM_Y), A(MAX_BLOCK_DIM_Z)}},
    {"max_grid", {A(MAX_GRID_DIM_X), A(MAX_GRID_DIM_Y), A(MAX_GRID_DIM_Z)}},
    {"max_pitch_bytes", {A(MAX_PITCH)}},
    {"max_texture_1d", {A(MAXIMUM_TEXTURE1D_WIDTH)}},
    {"max_texture_2d", {A(MAXIMUM_TEXTURE2D_WIDTH), A(MAXIMUM_TEXTURE2D_HEIGHT)}},
    {"max_texture_3d",
     {A(MAXIMUM_TEXTURE3D_WIDTH), A(MAXIMUM_TEXTURE3D_HEIGHT), A(MAXIMUM_TEXTURE3D_DEPTH)}},
    {"max_layered_texture_1d",
     {A(MAXIMUM_TEXTURE1D_LAYERED_WIDTH), A(MAXIMUM_TEXTURE1D_LAYERED_LAYERS)}},
    {"max_layered_texture_2d",
     {A(MAXIMUM_TEXTURE2D_LAYERED_WIDTH), A(MAXIMUM_TEXTURE2D_LAYERED_HEIGHT),
      A(MAXIMUM_TEXTURE2D_LAYERED_LAYERS)}},
    {"texture_alignment_bytes", {A(TEXTURE_ALIGNMENT)}},
    {"surface_alignment_bytes", {A(SURFACE_ALIGNMENT)}},
    {"copy_engines", {A(ASYNC_ENGINE_COUNT)}},
    {"copies_overlap_kernels", {A(GPU_OVERLAP)}, .is_flag = true},
    {"kernel_time_limit", {A(KERNEL_EXEC_TIMEOUT)}, .is_flag = true},
    {"integrated", {A(INTEGRATED)}, .is_flag = true},
    {"maps_host_memory", {A(CAN_MAP_HOST_MEMORY)}, .is_flag = true},
    {"ecc", {A(ECC_ENABLED)}, .is_flag = true},
    {"unified_addressing", {A(UNIFIED_ADDRESSING)}, .is_flag = true},
    {"managed_memory", {A(MANAGED_MEMORY)}, .is_flag = true},
    {"compute_preemption", {A(COMPUTE_PREEMPTION_SUPPORTED)}, .is_flag = true},
    {"cooperative_launch", {A(COOPERATIVE_LAUNCH)}, .is_flag = true},
    {"cooperative_multi_device_launch", {A(COOPERATIVE_MULTI_DEVICE_LAUNCH)}, .is_flag = true},
    {"pci_domain", {A(PCI_DOMAIN_ID)}},
    {"pci_bus", {A(PCI_BUS_ID)}},
    {"pci_device", {A(PCI_DEVICE_ID)}},
};

static void put_properties(sk_record *row, const sk_gpu_facts *facts) {
    for (size_t i = 0; i < SK_COUNT_OF(properties); i++) {
        int64_t values[3] = {0};
        size_t count = 0;
        for (; count < 3 && properties[i].attributes[count]; count++)
            values[count] = facts->attributes[properties[i].attributes[count]];
        if (count > 1)
            sk_put_list(row, properties[i].key, values, count);
        else if (properties[i].is_flag)
            sk_put_flag(row, properties[i].key, (int)values[0]);
        else
            sk_put_integer(row, properties[i].key, values[0]);
    }
}

static void put_links(sk_record *row, const sk_gpu_facts *facts) {
    sk_put_text(row, "pci_address", facts->pci_address);
    sk_put_integer(row, "pcie_generation", facts->nvml.link.generation);
    sk_put_integer(row, "pcie_width", facts->nvml.link.width);
    sk_put_integer(row, "pcie_max_generation", facts->nvml.best.generation);
    sk_put_integer(row, "pcie_max_width", facts->nvml.best.width);
    sk_put_real(row, "pcie_peak_gb_per_s", facts->link_peak / 1e9);
    sk_put_integer(row, "nvlinks", facts->nvml.nvlinks);
    sk_put_integer(row, "nvlinks_active", facts->nvml.active_nvlinks);
    sk_put_integer(row, "numa_node", facts->numa_node);
    int64_t peers[SK_MAX_GPUS];
    size_t count = 0;
    for (int gpu = 0; gpu < SK_MAX_GPUS; gpu++)
        if (facts->peers >> gpu & 1) peers[count++] = gpu;
    sk_put_list(row, "peers", peers, count);
}

// The driver answers only inside a context, which takes time and memory on the GPU.
static int64_t free_bytes(const sk_gpu_facts *facts) {
    size_t bytes = 0;
    if (facts->nvml.free_bytes >= 0) return facts->nvml.free_bytes;
    return sk_free_memory(facts->gpu, &bytes) == SKERRY_OK ? (int64_t)bytes : SK_UNKNOWN;
}

static skerry_status add_gpu(skerry_report *report, int gpu) {
    static const char *const modes[] = {"default", "exclusive_thread", "prohibited",
                                        "exclusive_process"};
    sk_gpu_facts facts;
    const skerry_status status = sk_read_gpu_facts(gpu, &facts);
    if (status) return sk_report_add_failure(report, facts.id, status);

    char capability[32], cuda[32];
    snprintf(capability, sizeof capability, "%d.%d", SK_ATTRIBUTE(&facts, COMPUTE_CAPABILITY_MAJOR),
             SK_ATTRIBUTE(&facts, COMPUTE_CAPABILITY_MINOR));
    snprintf(cuda, sizeof cuda, "%d.%d", facts.cuda_version / 1000, facts.cuda_version % 1000 / 10);
    const int cores = facts.cores_per_multiprocessor;
    const size_t mode = SK_ATTRIBUTE(&facts, COMPUTE_MODE);

    sk_record row = {0};
    sk_put_text(&row, "id", facts.id);
    sk_put_text(&row, "name", facts.name);
    sk_put_integer(&row, "ordinal", gpu);
    sk_put_text(&row, "uuid", facts.uuid);
    sk_put_text(&row, "driver_version", facts.nvml.driver_version);
    sk_put_text(&row, "cuda_version", cuda);
    sk_put_text(&row, "compute_capability", capability);
    sk_put_text(&row, "compute_mode", mode < SK_COUNT_OF(modes) ? modes[mode] : NULL);
    sk_put_flag(&row, "mig", facts.nvml.mig);
    sk_put_integer(&row, "memory_bytes", (int64_t)facts.memory_bytes);
    sk_put_integer(&row, "free_memory_bytes", free_bytes(&facts));
    sk_put_real(&row, "memory_peak_gb_per_s", facts.memory_peak / 1e9);
    sk_put_integer(&row, "cores",
                   cores > 0 ? cores * SK_ATTRIBUTE(&facts, MULTIPROCESSOR_COUNT) : SK_UNKNOWN);
    sk_put_integer(&row, "cores_per_multiprocessor", cores);
    put_properties(&row, &facts);
    put_links(&row, &facts);
    return sk_report_add_row(report, &row);
}

static skerry_status add_host(skerry_report *report) {
    sk_host_facts host;
    sk_read_host_facts(&host);
    sk_isa isa;
    SK_TRY(sk_choose_isa(&isa));
    sk_record row = {0};
    sk_put_text(&row, "id", "cpu");
    sk_put_text(&row, "name", host.name);
    sk_put_text(&row, "architecture", host.architecture);
    sk_put_text(&row, "kernel", host.kernel);
    sk_put_text(&row, "isa", sk_isa_name(isa));
    sk_put_integer(&row, "cores", host.cores);
    sk_put_integer(&row, "numa_nodes", host.numa_nodes);
    sk_put_integer(&row, "memory_bytes", host.memory_bytes);
    sk_put_integer(&row, "free_memory_bytes", host.free_bytes);
    sk_put_integer(&row, "cache_bytes", host.cache_bytes);
    return sk_report_add_row(report, &row);
}

static skerry_status list_devices(skerry_report *report) {
    SK_TRY(add_host(report));
    if (sk_driver_start()) return sk_report_add_problem(report, NULL, sk_driver_problem());
    for (int gpu = 0; gpu < sk_driver.gpu_count; gpu++) SK_TRY(add_gpu(report, gpu));
    return SKERRY_OK;
}

skerry_status skerry_devices(skerry_report **report) {
    SK_TRY(sk_report_create(report));
    return sk_report_finish(report, list_devices(*report));
}
