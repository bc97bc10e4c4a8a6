// skerry devices: the host and every GPU.
#include "reports/output.h"

#include <stdio.h>
#include <stdlib.h>

static void print_value(const skerry_field *field) {
    switch (field->kind) {
    case SKERRY_FIELD_UNKNOWN: fputs("unknown", stdout); break;
    case SKERRY_FIELD_TEXT: fputs(field->text, stdout); break;
    case SKERRY_FIELD_FLAG: fputs(field->number ? "yes" : "no", stdout); break;
    case SKERRY_FIELD_INTEGER: printf("%.0f", field->number); break;
    case SKERRY_FIELD_REAL: printf("%.1f", field->number); break;
    case SKERRY_FIELD_LIST:
        if (!field->count) fputs("none", stdout);
        for (size_t i = 0; i < field->count; i++)
            printf("%s%lld", i ? ", " : "", (long long)field->items[i]);
    }
}

// Prints a field between two pieces of text, or nothing at all if it is unknown.
static void print_if_known(const skerry_record *device, const char *before, const char *key,
                           const char *after) {
    if (!is_known(device, key)) return;
    fputs(before, stdout);
    print_value(skerry_record_field(device, key));
    fputs(after, stdout);
}

static void print_memory(const skerry_record *device) {
    printf("\n  Memory   %s", rounded_size(number_of(device, "memory_bytes")).text);
    if (is_known(device, "free_memory_bytes"))
        printf(", %s free", rounded_size(number_of(device, "free_memory_bytes")).text);
    if (number_of(device, "cache_bytes") > 0)
        printf(", %s cache", rounded_size(number_of(device, "cache_bytes")).text);
    print_if_known(device, ", peak ", "memory_peak_gb_per_s", " GB/s");
    if (number_of(device, "ecc")) fputs(", ECC", stdout);
    if (number_of(device, "numa_nodes") > 1)
        print_if_known(device, ", ", "numa_nodes", " NUMA nodes");
}

static void summarise_host(const skerry_record *host) {
    print_if_known(host, "\n  Compute  ", "cores",
                   number_of(host, "cores") == 1 ? " core" : " cores");
    printf(", %s, %s", text_of(host, "architecture"), text_of(host, "isa"));
    print_memory(host);
}

static void summarise_gpu(const skerry_record *gpu) {
    printf("\n  Compute  capability %s, %.0f multiprocessors, ", text_of(gpu, "compute_capability"),
           number_of(gpu, "multiprocessors"));
    print_value(skerry_record_field(gpu, "cores"));
    printf(" cores, %.0f MHz%s", number_of(gpu, "clock_khz") / 1000,
           number_of(gpu, "mig") ? ", MIG" : "");
    print_memory(gpu);
    printf("\n  Link     %s", text_of(gpu, "pci_address"));
    print_if_known(gpu, ", PCIe ", "pcie_max_generation", "");
    print_if_known(gpu, " x", "pcie_max_width", "");
    if (number_of(gpu, "pcie_generation") != number_of(gpu, "pcie_max_generation") ||
        number_of(gpu, "pcie_width") != number_of(gpu, "pcie_max_width")) {
        if (is_known(gpu, "pcie_generation") && is_known(gpu, "pcie_width"))
            printf(" (now %.0f x%.0f)", number_of(gpu, "pcie_generation"),
                   number_of(gpu, "pcie_width"));
    }
    print_if_known(gpu, ", peak ", "pcie_peak_gb_per_s", " GB/s");
    print_if_known(gpu, ", NUMA node ", "numa_node", "");
    if (number_of(gpu, "nvlinks") > 0)
        printf("\n  NVLink   %.0f of %.0f links active", number_of(gpu, "nvlinks_active"),
               number_of(gpu, "nvlinks"));
    fputs("\n  Driver   ", stdout);
    print_if_known(gpu, "", "driver_version", ", ");
    printf("CUDA %s", text_of(gpu, "cuda_version"));
    print_if_known(gpu, "\n  UUID     ", "uuid", "");
}

static void print_peer_matrix(const skerry_record *gpus, size_t count) {
    printf("\nPeer access, from row to column\n%8s", "");
    for (size_t to = 0; to < count; to++) printf("%8s", text_of(&gpus[to], "id"));
    for (size_t from = 0; from < count; from++) {
        printf("\n%-8s", text_of(&gpus[from], "id"));
        for (size_t to = 0; to < count; to++)
            printf("%8s", from == to                                ? "-"
                          : has_peer_access(&gpus[from], &gpus[to]) ? "yes"
                                                                    : "no");
    }
    putchar('\n');
}

static void print_devices(const skerry_report *found, bool all) {
    for (size_t i = 0; i < found->row_count; i++) {
        const skerry_record *device = &found->rows[i];
        printf("%s%s: %s", i ? "\n" : "", text_of(device, "id"), text_of(device, "name"));
        for (size_t field = 0; all && field < device->count; field++) {
            printf("\n  %-34s", device->fields[field].key);
            print_value(&device->fields[field]);
        }
        if (!all) (i ? summarise_gpu : summarise_host)(device);
        putchar('\n');
    }
    if (found->row_count > 2) print_peer_matrix(found->rows + 1, found->row_count - 1);
    print_problems(found);
}

typedef struct {
    bool all, json;
} request;

static int run(int argc, char **argv) {
    request asked = {0};
    parse_options(argc, argv, &asked);
    skerry_report *found;
    require_report(skerry_devices(&found));
    if (asked.json)
        print_json(found, "devices", false);
    else
        print_devices(found, asked.all);
    skerry_report_destroy(found);
    return EXIT_SUCCESS;
}

static const option_row options[] = {
    {"all", NULL, "every property, not the summary", offsetof(request, all)},
    {"json", NULL, "every property, as {\"devices\": [...], \"problems\": [...]}",
     offsetof(request, json)},
    {0}};

const command devices_command = {
    "devices",
    "List the host and every GPU",
    "[--all | --json]",
    "Lists the host and every GPU. With no usable GPU, it says why and how to fix it.",
    (const option_group[]){{"Options", options}, {0}},
    "  skerry devices\n"
    "  skerry devices --json > machine.json\n",
    run};
