// skerry deviceQuery: the device list in the words of NVIDIA's sample, which scripts parse.
#include "reports/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// In these lines {key} is a field, {key.1} an item of a list, and {?key} Yes or No.
static const char *const limits[] = {
    "  Memory Bus Width:                              {memory_bus_bits}-bit",
    "  L2 Cache Size:                                 {cache_bytes} bytes",
    ("  Maximum Texture Dimension Size (x,y,z)         1D=({max_texture_1d}), "
     "2D=({max_texture_2d}), 3D=({max_texture_3d})"),
    ("  Maximum Layered 1D Texture Size, (num) layers  1D=({max_layered_texture_1d.0}), "
     "{max_layered_texture_1d.1} layers"),
    ("  Maximum Layered 2D Texture Size, (num) layers  2D=({max_layered_texture_2d.0}, "
     "{max_layered_texture_2d.1}), {max_layered_texture_2d.2} layers"),
    "  Total amount of constant memory:               {constant_memory_bytes} bytes",
    "  Total amount of shared memory per block:       {shared_bytes_per_block} bytes",
    "  Total shared memory per multiprocessor:        {shared_bytes_per_multiprocessor} bytes",
    "  Total number of registers available per block: {registers_per_block}",
    "  Warp size:                                     {warp_size}",
    "  Maximum number of threads per multiprocessor:  {max_threads_per_multiprocessor}",
    "  Maximum number of threads per block:           {max_threads_per_block}",
    "  Max dimension size of a thread block (x,y,z): ({max_block})",
    "  Max dimension size of a grid size    (x,y,z): ({max_grid})",
    "  Maximum memory pitch:                          {max_pitch_bytes} bytes",
    "  Texture alignment:                             {texture_alignment_bytes} bytes",
    ("  Concurrent copy and kernel execution:          {?copies_overlap_kernels} with "
     "{copy_engines} copy engine(s)"),
    "  Run time limit on kernels:                     {?kernel_time_limit}",
    "  Integrated GPU sharing Host Memory:            {?integrated}",
    "  Support host page-locked memory mapping:       {?maps_host_memory}",
    "  Alignment requirement for Surfaces:            {?surface_alignment_bytes}",
    NULL};

static const char *const features[] = {
    "  Device supports Unified Addressing (UVA):      {?unified_addressing}",
    "  Device supports Managed Memory:                {?managed_memory}",
    "  Device supports Compute Preemption:            {?compute_preemption}",
    "  Supports Cooperative Kernel Launch:            {?cooperative_launch}", NULL};

static void print_placeholder(const skerry_record *gpu, const char *name) {
    char key[64];
    const bool question = *name == '?';
    size_t item = SIZE_MAX;
    sscanf(name + question, "%63[^.}].%zu", key, &item);
    const skerry_field *field = skerry_record_field(gpu, key);
    if (question)
        fputs(field->number ? "Yes" : "No", stdout);
    else if (field->kind != SKERRY_FIELD_LIST)
        printf("%.0f", field->number);
    for (size_t i = 0; i < field->count; i++)
        if (item == SIZE_MAX || item == i)
            printf("%s%lld", item == SIZE_MAX && i ? ", " : "", (long long)field->items[i]);
}

static void print_line(const skerry_record *gpu, const char *line) {
    for (; *line; line++) {
        if (*line != '{') {
            putchar(*line);
            continue;
        }
        print_placeholder(gpu, line + 1);
        line = strchr(line, '}');
    }
    putchar('\n');
}

static const char *describe_mode(const char *mode) {
    static const char *const modes[][2] = {
        {"default",
         "Default (multiple host threads can use ::cudaSetDevice() with device simultaneously)"},
        {"exclusive_thread", "Exclusive (only one host thread in one process is able to use "
                             "::cudaSetDevice() with this device)"},
        {"prohibited", "Prohibited (no host thread can use ::cudaSetDevice() with this device)"},
        {"exclusive_process", "Exclusive Process (many threads in one process is able to use "
                              "::cudaSetDevice() with this device)"}};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (!strcmp(mode, modes[i][0])) return modes[i][1];
    return "Unknown";
}

// The sample works in single precision, which shows: 1635 MHz is 1.63 GHz.
static void print_headline(const skerry_record *gpu) {
    const char *cuda = text_of(gpu, "cuda_version");
    const double bytes = number_of(gpu, "memory_bytes");
    const float kilohertz = (float)number_of(gpu, "clock_khz");
    printf("\nDevice %.0f: \"%s\"\n", number_of(gpu, "ordinal"), text_of(gpu, "name"));
    printf("  CUDA Driver Version / Runtime Version          %s / %s\n", cuda, cuda);
    printf("  CUDA Capability Major/Minor version number:    %s\n",
           text_of(gpu, "compute_capability"));
    printf("  Total amount of global memory:                 %.0f MBytes (%.0f bytes)\n",
           (float)bytes / 0x1p20f, bytes);
    printf("  (%03.0f) Multiprocessors, ", number_of(gpu, "multiprocessors"));
    if (is_known(gpu, "cores"))
        printf("(%03.0f) CUDA Cores/MP:    %.0f CUDA Cores\n",
               number_of(gpu, "cores_per_multiprocessor"), number_of(gpu, "cores"));
    else
        puts("(unknown) CUDA Cores/MP:    unknown CUDA Cores");
    printf("  GPU Max Clock rate:                            %.0f MHz (%.2f GHz)\n",
           kilohertz * 1e-3f, kilohertz * 1e-6f);
    printf("  Memory Clock rate:                             %.0f Mhz\n",
           (float)number_of(gpu, "memory_clock_khz") * 1e-3f);
}

static void print_gpu(const skerry_record *gpu) {
    print_headline(gpu);
    for (const char *const *line = limits; *line; line++)
        if (number_of(gpu, "cache_bytes") || !strstr(*line, "{cache_bytes}"))
            print_line(gpu, *line);
    printf("  Device has ECC support:                        %s\n",
           number_of(gpu, "ecc") ? "Enabled" : "Disabled");
    for (const char *const *line = features; *line; line++) print_line(gpu, *line);
    if (strtol(text_of(gpu, "cuda_version"), NULL, 10) < 13)
        print_line(gpu, "  Supports MultiDevice Co-op Kernel Launch:      "
                        "{?cooperative_multi_device_launch}");
    print_line(gpu, "  Device PCI Domain ID / Bus ID / location ID:   {pci_domain} / {pci_bus} / "
                    "{pci_device}");
    printf("  Compute Mode:\n     < %s >\n", describe_mode(text_of(gpu, "compute_mode")));
}

static void print_gpus(const skerry_record *gpus, size_t count) {
    printf("Detected %zu CUDA Capable device(s)\n", count);
    for (size_t i = 0; i < count; i++) print_gpu(&gpus[i]);
    for (size_t from = 0; from < count; from++)
        for (size_t to = 0; to < count; to++)
            if (from != to)
                printf("> Peer access from %s (GPU%zu) -> %s (GPU%zu) : %s\n",
                       text_of(&gpus[from], "name"), from, text_of(&gpus[to], "name"), to,
                       has_peer_access(&gpus[from], &gpus[to]) ? "Yes" : "No");
    const char *cuda = text_of(gpus, "cuda_version");
    printf("\ndeviceQuery, CUDA Driver = CUDART, CUDA Driver Version = %s, CUDA Runtime Version = "
           "%s, NumDevs = %zu\nResult = PASS\n",
           cuda, cuda, count);
}

static int run(int argc, char **argv) {
    parse_sample_flags(argc, argv, NULL);
    printf("%s Starting...\n\n", argv[0]);
    puts(" CUDA Device Query (Runtime API) version (CUDART static linking)\n");
    skerry_report *found;
    if (skerry_devices(&found)) refuse_like_sample("%s", skerry_error_message());
    if (found->problem_count) fail_like_sample(found);
    print_gpus(found->rows + 1, found->row_count - 1);
    skerry_report_destroy(found);
    return EXIT_SUCCESS;
}

const command device_query_command = {
    "deviceQuery",
    "List the GPUs in the format of NVIDIA's deviceQuery",
    "[--noprompt]",
    "Prints what NVIDIA's deviceQuery sample prints, for scripts that parse it. A link to skerry "
    "that is named deviceQuery does the same. The runtime version repeats the driver's.",
    (const option_group[]){{0}},
    "  skerry deviceQuery | grep Capability\n",
    run,
    .answers_to_program_name = true};
