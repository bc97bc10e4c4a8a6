// skerry bandwidthTest: copy speeds with the flags and output of NVIDIA's sample.
#include "commands.h"
#include "sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MODE,
    MEMORY,
    DEVICE,
    START,
    END,
    INCREMENT, // these take a value
    HTOD,
    DTOH,
    DTOD,
    WC,
    CSV,
    CPUTIMING,
    NOPROMPT,
    HELP,
    H,
    FLAGS
};

static const char *const flag_names[FLAGS] = {"mode",      "memory",    "device",   "start", "end",
                                              "increment", "htod",      "dtoh",     "dtod",  "wc",
                                              "csv",       "cputiming", "noprompt", "help",  "h"};

static const struct direction {
    int flag;
    const char *route, *title, *tag;
} directions[] = {{HTOD, "host_to_device", "Host to Device", "H2D"},
                  {DTOH, "device_to_host", "Device to Host", "D2H"},
                  {DTOD, "within_device", "Device to Device", "D2D"}};

typedef struct {
    const char *flags[FLAGS]; // the value of each flag that was given
    const char *mode;
    bool pageable;
    uint64_t *sizes;
    size_t size_count, first_gpu, gpu_count;
} request;

static bool is(const char *value, const char *word) { return value && !strcasecmp(value, word); }

static int read_flags(request *asked, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        int flag = 0;
        const char *rest = NULL;
        while (flag < FLAGS && !(rest = match_sample_flag(argv[i], flag_names[flag]))) flag++;
        if (!rest || (flag > INCREMENT && *rest))
            return refuse_like_sample("unknown flag '%s'; --help lists the flags", argv[i]);
        if (flag <= INCREMENT && !*rest && i + 1 == argc)
            return refuse_like_sample("%s needs a value", argv[i]);
        asked->flags[flag] = flag > INCREMENT ? "" : *rest ? rest + 1 : argv[++i];
    }
    const char *memory = asked->flags[MEMORY];
    asked->pageable = is(memory, "pageable");
    if (memory && !asked->pageable && !is(memory, "pinned"))
        return refuse_like_sample("memory is '%s'; use pinned or pageable", memory);
    return EXIT_SUCCESS;
}

static void add_sizes(request *asked, uint64_t start, uint64_t end, uint64_t increment) {
    for (uint64_t size = start; size <= end; size += increment)
        asked->sizes[asked->size_count++] = size;
}

static int read_range(request *asked) {
    uint64_t values[INCREMENT + 1] = {0};
    for (int flag = START; flag <= INCREMENT; flag++)
        if (!asked->flags[flag] || !parse_size(asked->flags[flag], &values[flag]))
            return refuse_like_sample("range mode needs --%s, as a positive number of bytes",
                                      flag_names[flag]);
    if (values[START] > values[END]) return refuse_like_sample("--start is greater than --end");
    if ((values[END] - values[START]) / values[INCREMENT] >= SKERRY_MAX_SIZES)
        return refuse_like_sample("the range has more than %d sizes; raise --increment",
                                  SKERRY_MAX_SIZES);
    add_sizes(asked, values[START], values[END], values[INCREMENT]);
    return EXIT_SUCCESS;
}

static int choose_sizes(request *asked) {
    // The shmoo's stretches, in kB: the first size, the last, and the step.
    static const uint64_t shmoo[][3] = {
        {1, 20, 1},          {22, 50, 2},          {60, 100, 10},       {200, 1000, 100},
        {2000, 16000, 1000}, {18000, 32000, 2000}, {36000, 68000, 4000}};
    const char *mode = asked->flags[MODE];
    if (!mode || is(mode, "quick")) {
        asked->mode = "Quick";
        add_sizes(asked, 32000000, 32000000, 1);
    } else if (is(mode, "shmoo")) {
        asked->mode = "Shmoo";
        for (size_t i = 0; i < sizeof shmoo / sizeof *shmoo; i++)
            add_sizes(asked, 1000 * shmoo[i][0], 1000 * shmoo[i][1], 1000 * shmoo[i][2]);
    } else if (is(mode, "range")) {
        asked->mode = "Range";
        return read_range(asked);
    } else {
        return refuse_like_sample("mode is '%s'; use quick, range or shmoo", mode);
    }
    return EXIT_SUCCESS;
}

static int choose_gpus(request *asked, const skerry_report *found) {
    const char *device = asked->flags[DEVICE] ? asked->flags[DEVICE] : "0";
    const bool all = is(device, "all");
    if (found->problem_count && (all || found->row_count == 1)) return fail_like_sample(found);
    if (all) puts("\n!!!!!Cumulative Bandwidth to be computed from all the devices !!!!!!\n");
    for (size_t i = 1; i < found->row_count; i++) {
        const double ordinal = number_of(&found->rows[i], "ordinal");
        if (!all && strcmp(device, format_phrase("%.0f", ordinal).text) != 0) continue;
        if (!asked->gpu_count++) puts("Running on...\n");
        asked->first_gpu = all ? 0 : (size_t)ordinal;
        printf(" Device %.0f: %s\n", ordinal, text_of(&found->rows[i], "name"));
    }
    if (asked->gpu_count) return EXIT_SUCCESS;
    print_problems(found);
    return refuse_like_sample("there is no device '%s'; use all, or a number from 0 to %.0f",
                              device, number_of(&found->rows[found->row_count - 1], "ordinal"));
}

static void print_table(const request *asked, const struct direction *direction,
                        const skerry_report *measured) {
    printf(" %s Bandwidth, %zu Device(s)\n", direction->title, asked->gpu_count);
    printf(" %s Memory Transfers\n", asked->pageable ? "PAGEABLE" : "PINNED");
    if (asked->flags[WC]) fputs(" Write-Combined Memory Writes are Enabled", stdout); // no newline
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
    const char *memory = asked->flags[WC] ? "-Pinned-WriteCombined" : "-Pinned";
    if (asked->pageable) memory = "-Paged";
    if (direction->flag == DTOD) memory = "";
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
    const char *const *flags = asked->flags;
    const phrase device = format_phrase("cuda:%zu", asked->first_gpu);
    skerry_bandwidth_options options = {.device = asked->gpu_count > 1 ? "cuda" : device.text,
                                        .memory = asked->pageable ? "pageable"
                                                  : flags[WC]     ? "write_combined"
                                                                  : "pinned",
                                        .sizes = asked->sizes,
                                        .size_count = asked->size_count,
                                        .only_together = true,
                                        .host_clock = flags[CPUTIMING],
                                        .progress = is(flags[MODE], "shmoo") ? print_dot : NULL};
    printf(" %s Mode\n\n", asked->mode);
    bool failed = false;
    for (const struct direction *direction = directions; direction < directions + 3; direction++) {
        if (!flags[direction->flag] && (flags[HTOD] || flags[DTOH] || flags[DTOD])) continue;
        options.routes = direction->route;
        skerry_report *measured;
        if (skerry_bandwidth(context, &options, &measured))
            return refuse_like_sample("%s", skerry_error_message());
        if (!measured->failed) (flags[CSV] ? print_lines : print_table)(asked, direction, measured);
        print_problems(measured);
        failed |= measured->failed;
        skerry_report_destroy(measured);
    }
    printf("Result = %s\n\nNOTE: Measured by Skerry, which checks the copied data. Each figure is "
           "the median of five samples.\n",
           failed ? "FAIL" : "PASS");
    return failed ? EXIT_WORK_FAILED : EXIT_SUCCESS;
}

static int run(int argc, char **argv) {
    static uint64_t sizes[SKERRY_MAX_SIZES];
    request asked = {.sizes = sizes};
    if (read_flags(&asked, argc, argv)) return EXIT_WORK_FAILED;
    if (asked.flags[HELP] || asked.flags[H]) return fputs(bandwidth_test_command.help, stdout) < 0;
    puts("[CUDA Bandwidth Test] - Starting...");
    if (choose_sizes(&asked)) return EXIT_WORK_FAILED;

    skerry_report *found = NULL;
    skerry_context *context = NULL;
    int status = skerry_devices(&found) || skerry_context_create(&context)
                     ? refuse_like_sample("%s", skerry_error_message())
                     : choose_gpus(&asked, found);
    if (status == EXIT_SUCCESS) status = measure(&asked, context);
    skerry_context_destroy(context);
    skerry_report_destroy(found);
    return status;
}

const command bandwidth_test_command = {
    "bandwidthTest",
    "Measure copies with the flags and format of NVIDIA's bandwidthTest",
    "Usage: skerry bandwidthTest [FLAGS]\n"
    "\n"
    "Stands in for NVIDIA's bandwidthTest sample. A link to skerry that is named bandwidthTest\n"
    "does the same. Flags may have two dashes, one or none, in any letter case.\n"
    "\n"
    "  --mode=quick|range|shmoo      32 MB (default), a range, or 81 sizes from 1 kB to 68 MB\n"
    "  --start= --end= --increment=  the range, in bytes\n"
    "  --memory=pinned|pageable      the host's memory (default: pinned)\n"
    "  --wc                          make pinned memory write-combined\n"
    "  --htod --dtoh --dtod          the directions (default: all three)\n"
    "  --device=N|all                one GPU (default: 0), or all at once\n"
    "  --csv                         one line for each figure\n"
    "  --cputiming                   time with the host's clock\n"
    "\n"
    "Examples:\n"
    "  skerry bandwidthTest --memory=pageable\n"
    "  skerry bandwidthTest --mode=shmoo --htod --csv\n",
    NULL,
    run,
    true};
