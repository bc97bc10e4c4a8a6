// skerry bandwidthTest: copy speeds with the flags and output of NVIDIA's sample.
#include "reports/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { HTOD, DTOH, DTOD, DIRECTIONS };
enum { QUICK, RANGE, SHMOO };

static const struct direction {
    const char *route, *title, *tag;
} directions[] = {[HTOD] = {"host_to_device", "Host to Device", "H2D"},
                  [DTOH] = {"device_to_host", "Device to Host", "D2H"},
                  [DTOD] = {"within_device", "Device to Device", "D2D"}};

typedef struct {
    int32_t mode, pageable;
    uint64_t start, end, increment;
    const char *device;
    bool write_combined, wanted[DIRECTIONS], csv, host_clock;
    uint64_t *sizes;
    size_t size_count, first_gpu, gpu_count;
} request;

static const char *const mode_names[] = {"Quick", "Range", "Shmoo"};

static void add_sizes(request *asked, uint64_t start, uint64_t end, uint64_t increment) {
    for (uint64_t size = start; size <= end; size += increment)
        asked->sizes[asked->size_count++] = size;
}

static void read_range(request *asked) {
    if (!asked->start || !asked->end || !asked->increment)
        refuse_like_sample("range mode needs --start, --end and --increment");
    if (asked->start > asked->end) refuse_like_sample("--start is greater than --end");
    if ((asked->end - asked->start) / asked->increment >= SKERRY_MAX_SIZES)
        refuse_like_sample("the range has more than %d sizes; raise --increment", SKERRY_MAX_SIZES);
    add_sizes(asked, asked->start, asked->end, asked->increment);
}

static void choose_sizes(request *asked) {
    // The shmoo's stretches, in kB: the first size, the last, and the step.
    static const uint64_t shmoo[][3] = {
        {1, 20, 1},          {22, 50, 2},          {60, 100, 10},       {200, 1000, 100},
        {2000, 16000, 1000}, {18000, 32000, 2000}, {36000, 68000, 4000}};
    if (asked->mode == RANGE) read_range(asked);
    if (asked->mode == QUICK) add_sizes(asked, 32000000, 32000000, 1);
    for (size_t i = 0; asked->mode == SHMOO && i < sizeof shmoo / sizeof *shmoo; i++)
        add_sizes(asked, 1000 * shmoo[i][0], 1000 * shmoo[i][1], 1000 * shmoo[i][2]);
}

static void choose_gpus(request *asked, const skerry_report *found) {
    const char *device = asked->device;
    const bool all = !strcasecmp(device, "all");
    if (found->problem_count && (all || found->row_count == 1)) fail_like_sample(found);
    if (all) puts("\n!!!!!Cumulative Bandwidth to be computed from all the devices !!!!!!\n");
    for (size_t i = 1; i < found->row_count; i++) {
        const double ordinal = number_of(&found->rows[i], "ordinal");
        if (!all && strcmp(device, format_phrase("%.0f", ordinal).text) != 0) continue;
        if (!asked->gpu_count++) puts("Running on...\n");
        asked->first_gpu = all ? 0 : (size_t)ordinal;
        printf(" Device %.0f: %s\n", ordinal, text_of(&found->rows[i], "name"));
    }
    if (asked->gpu_count) return;
    print_problems(found);
    refuse_like_sample("there is no device '%s'; use all, or a number from 0 to %.0f", device,
                       number_of(&found->rows[found->row_count - 1], "ordinal"));
}

static void print_table(const request *asked, const struct direction *direction,
                        const skerry_report *measured) {
    printf(" %s Bandwidth, %zu Device(s)\n", direction->title, asked->gpu_count);
    printf(" %s Memory Transfers\n", asked->pageable ? "PAGEABLE" : "PINNED");
    if (asked->write_combined)
        fputs(" Write-Combined Memory Writes are Enabled", stdout); // no newline
    puts("   Transfer Size (Bytes)\tBandwidth(GB/s)");
    for (size_t i = 0; i < measured->row_count; i++) {
        const double bytes = number_of(&measured->rows[i], "bytes");
        printf("   %.0f\t\t\t%s%.1f\n", bytes, bytes < 10000 ? "\t" : "",
               number_of(&measured->rows[i], "gb_per_s"));
    }
    putchar('\n');
}

// The sample's time is the size over the bandwidth, even where that counts each byte twice.
static void print_lines(const request *asked, const struct direction *direction,
                        const skerry_report *measured) {
    const char *memory = asked->write_combined ? "-Pinned-WriteCombined" : "-Pinned";
    if (asked->pageable) memory = "-Paged";
    if (direction == &directions[DTOD]) memory = "";
    for (size_t i = 0; i < measured->row_count; i++) {
        const double bytes = number_of(&measured->rows[i], "bytes");
        const double speed = number_of(&measured->rows[i], "gb_per_s");
        printf("bandwidthTest-%s%s, Bandwidth = %.1f GB/s, Time = %.5f s, Size = %.0f bytes, "
               "NumDevsUsed = %zu\n",
               direction->tag, memory, speed, speed ? bytes / speed / 1e9 : 0, bytes,
               asked->gpu_count);
    }
}

static bool print_dot(void *data, size_t done, size_t total) {
    (void)data;
    fputs(done < total ? "." : ".\n", stdout);
    fflush(stdout);
    return true;
}

// A direction that fails prints no figures, so that no script takes them for good ones.
static int measure(const request *asked, skerry_context *context) {
    const bool *wanted = asked->wanted;
    const phrase device = format_phrase("cuda:%zu", asked->first_gpu);
    skerry_bandwidth_options options = {.device = asked->gpu_count > 1 ? "cuda" : device.text,
                                        .memory = asked->pageable         ? "pageable"
                                                  : asked->write_combined ? "write_combined"
                                                                          : "pinned",
                                        .sizes = asked->sizes,
                                        .size_count = asked->size_count,
                                        .only_together = true,
                                        .host_clock = asked->host_clock,
                                        .progress = asked->mode == SHMOO ? print_dot : NULL};
    printf(" %s Mode\n\n", mode_names[asked->mode]);
    bool failed = false;
    for (const struct direction *direction = directions; direction < directions + 3; direction++) {
        if (!wanted[direction - directions] && (wanted[HTOD] || wanted[DTOH] || wanted[DTOD]))
            continue;
        options.routes = direction->route;
        skerry_report *measured;
        if (skerry_bandwidth(context, &options, &measured))
            refuse_like_sample("%s", skerry_error_message());
        if (!measured->failed) (asked->csv ? print_lines : print_table)(asked, direction, measured);
        print_problems(measured);
        failed |= measured->failed;
        skerry_report_destroy(measured);
    }
    printf("Result = %s\n\nNOTE: Measured by Skerry, which checks the copied data. Each figure is "
           "the median of five samples.\n",
           failed ? "FAIL" : "PASS");
    return failed ? EXIT_WORK_FAILED : EXIT_SUCCESS;
}

// The sample accepts these, so scripts that pass them go on.
static void note_idle_flags(const request *asked) {
    if (asked->mode != RANGE && (asked->start || asked->end || asked->increment))
        report("note: --start, --end and --increment have no effect without --mode=range");
    if (asked->pageable && asked->write_combined)
        report("note: --wc has no effect on pageable memory");
}

static int run(int argc, char **argv) {
    static uint64_t sizes[SKERRY_MAX_SIZES];
    request asked = {.device = "0", .sizes = sizes};
    parse_sample_flags(argc, argv, &asked);
    note_idle_flags(&asked);
    puts("[CUDA Bandwidth Test] - Starting...");
    choose_sizes(&asked);

    skerry_report *found;
    skerry_context *context;
    if (skerry_devices(&found) || skerry_context_create(&context))
        refuse_like_sample("%s", skerry_error_message());
    choose_gpus(&asked, found);
    const int status = measure(&asked, context);
    skerry_context_destroy(context);
    skerry_report_destroy(found);
    return status;
}

static const option_row flags[] = {
    {"mode", "MODE", "quick (32 MB, the default), range, or shmoo (81 sizes from 1 kB to 68 MB)",
     offsetof(request, mode),
     &(const value_kind){NULL, "quick, range or shmoo", "quick range shmoo"}},
    {"start", "BYTES", "the range's first size", offsetof(request, start), &size_value},
    {"end", "BYTES", "its last", offsetof(request, end), &size_value},
    {"increment", "BYTES", "its step", offsetof(request, increment), &size_value},
    {"memory", "KIND", "the host's memory: pinned (default) or pageable",
     offsetof(request, pageable),
     &(const value_kind){NULL, "pinned or pageable", "pinned pageable"}},
    {"wc", NULL, "make pinned memory write-combined", offsetof(request, write_combined)},
    {"htod", NULL, "from host to device (default: all three directions)",
     offsetof(request, wanted[HTOD])},
    {"dtoh", NULL, "from device to host", offsetof(request, wanted[DTOH])},
    {"dtod", NULL, "within the device", offsetof(request, wanted[DTOD])},
    {"device", "N|all", "one GPU (default: 0), or all at once", offsetof(request, device),
     &(const value_kind){parse_text, "a number or all", "all"}},
    {"csv", NULL, "one line for each figure", offsetof(request, csv)},
    {"cputiming", NULL, "time with the host's clock", offsetof(request, host_clock)},
    {0}};

const command bandwidth_test_command = {
    "bandwidthTest",
    "Measure copies with the flags and format of NVIDIA's bandwidthTest",
    "[FLAGS]",
    "Stands in for NVIDIA's bandwidthTest sample. A link to skerry that is named bandwidthTest "
    "does the same. Flags may have two dashes, one or none, in any letter case.",
    (const option_group[]){{"Flags", flags}, {0}},
    "  skerry bandwidthTest --memory=pageable\n"
    "  skerry bandwidthTest --mode=shmoo --htod --csv\n",
    run,
    .answers_to_program_name = true};
