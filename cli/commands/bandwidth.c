// skerry bandwidth: how fast data moves.
#include "formats/files.h"
#include "outputs/staging.h"
#include "reports/chart.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

typedef struct {
    skerry_bandwidth_options options;
    uint64_t size;
    const char *plot;
    bool json, csv;
} request;

// The file is not opened yet, so that a run which is refused or interrupted leaves it as it was.
static void check_plot_path(const char *path) {
    const char *extension = strrchr(path, '.');
    if (!extension || strcasecmp(extension, ".svg") != 0)
        usage_error("--plot needs a name that ends in .svg, not '%s'", path);
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    if (access(path, W_OK) && (errno != ENOENT || access(dirname(copy), W_OK)))
        usage_error("cannot write %s: %s", path, strerror(errno));
}

static void check_memory_applies(const skerry_bandwidth_options *options) {
    const char *routes = options->routes;
    const bool crosses_link = !routes || strstr(routes, "_to_") || strstr(routes, "both_ways");
    if (options->memory && (!crosses_link || (options->device && !strcmp(options->device, "cpu"))))
        usage_error("--memory applies only to host_to_device, device_to_host and both_ways");
}

static void save_plot(const skerry_report *measured, const char *path) {
    staged_file file;
    const bool staged = stage_file(&file, path);
    if (staged) write_plot(measured, file.stream);
    if (finish_file(&file, staged && flush_file(file.stream))) return;
    fatal_error("could not write %s: %s", path, failure_cause());
}

static int run(int argc, char **argv) {
    request asked = {.options = {.progress = show_progress, .progress_data = "Measuring"}};
    parse_options(argc, argv, &asked);
    if (asked.plot) check_plot_path(asked.plot);
    check_memory_applies(&asked.options);
    asked.options.sweep |= asked.plot != NULL;
    asked.options.sizes = asked.size ? &asked.size : NULL;
    asked.options.size_count = asked.size > 0;
    skerry_context *context;
    skerry_report *measured;
    require_report(skerry_context_create(&context));
    require_report(skerry_bandwidth(context, &asked.options, &measured));
    skerry_context_destroy(context);

    const bool succeeded = !measured->failed;
    if (asked.json) {
        print_json(measured, "transfers", true);
    } else {
        (asked.csv ? print_csv : print_transfers)(measured);
        print_problems(measured);
    }
    if (asked.plot && measured->row_count) save_plot(measured, asked.plot);
    skerry_report_destroy(measured);
    return succeeded ? EXIT_SUCCESS : EXIT_WORK_FAILED;
}

static const value_kind routes_value = {
    parse_text, "a list of routes",
    "host_to_device device_to_host both_ways within_device between_devices within_host latency"};
static const value_kind memory_value = {parse_text, "a list of kinds of memory",
                                        "pinned pageable write_combined"};

static const option_row options[] = {
    {"device", "LIST", "cpu, cuda, cuda:1, or a list (default: the host and every GPU)",
     offsetof(request, options.device), &device_value},
    {"routes", "LIST",
     "from host_to_device, device_to_host, both_ways, within_device, between_devices, within_host "
     "and latency (default: all)",
     offsetof(request, options.routes), &routes_value},
    {"memory", "LIST", "from pinned, pageable and write_combined (default: all)",
     offsetof(request, options.memory), &memory_value},
    {"size", "SIZE", "such as 4096, 32MB or 2GiB (default: 512MiB, or what fits)",
     offsetof(request, size), &size_value},
    {"sweep", NULL, "chart sizes from 1 kB up to that, by default for the main routes",
     offsetof(request, options.sweep)},
    {"plot", "FILE.svg", "sweep, and draw the result", offsetof(request, plot), &path_value},
    {"json", NULL, "print JSON", offsetof(request, json), .excludes = "--csv"},
    {"csv", NULL, "print CSV", offsetof(request, csv)},
    {0}};

const command bandwidth_command = {
    "bandwidth",
    "Measure copies within and between the host and the GPUs",
    "[OPTIONS]",
    "Times copies and verifies their data. Each figure is the median of five samples, with their "
    "spread and its share of the hardware's peak. The exit status is 1 if any copy fails.",
    (const option_group[]){{"Options", options}, {0}},
    "  skerry bandwidth --device cuda:0 --plot bandwidth.svg\n"
    "  skerry bandwidth --routes between_devices --csv\n",
    run};
