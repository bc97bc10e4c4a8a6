// skerry bandwidth: how fast data moves.
#include "chart.h"
#include "commands.h"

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
static int check_plot_path(const char *path) {
    const char *extension = strrchr(path, '.');
    if (!extension || strcasecmp(extension, ".svg") != 0)
        return usage_error(&bandwidth_command, "--plot needs a name that ends in .svg, not '%s'",
                           path);
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    if (access(path, W_OK) == 0 || (errno == ENOENT && access(dirname(copy), W_OK) == 0))
        return EXIT_SUCCESS;
    return usage_error(&bandwidth_command, "cannot write %s: %s", path, strerror(errno));
}

static int read_request(request *asked, int argc, char **argv) {
    const command *self = &bandwidth_command;
    for (int option; (option = next_option(self, argc, argv, "")) != -1;) {
        switch (option) {
        case 'd': asked->options.device = optarg; break;
        case 'r': asked->options.routes = optarg; break;
        case 'm': asked->options.memory = optarg; break;
        case 'w': asked->options.sweep = true; break;
        case 'p': asked->plot = optarg; break;
        case 'j': asked->json = true; break;
        case 'c': asked->csv = true; break;
        default:
            if (!parse_size(optarg, &asked->size))
                return usage_error(
                    self, "--size is '%s'; give a positive size such as 4096, 32MB or 1.5GiB",
                    optarg);
            asked->options.sizes = &asked->size;
            asked->options.size_count = 1;
        }
    }
    if (optind < argc) return usage_error(self, "unexpected argument '%s'", argv[optind]);
    if (asked->json && asked->csv) return usage_error(self, "choose one of --json and --csv");
    if (!asked->plot) return EXIT_SUCCESS;
    asked->options.sweep = true;
    return check_plot_path(asked->plot);
}

static bool save_plot(const skerry_report *measured, const char *path) {
    FILE *file = fopen(path, "w");
    if (file) {
        write_plot(measured, file);
        const bool written = !ferror(file);
        if (fclose(file) == 0 && written) return true;
    }
    report("cannot write %s: %s", path, strerror(errno));
    return false;
}

static int run(int argc, char **argv) {
    request asked = {.options = {.progress = show_progress, .progress_data = "Measuring"}};
    if (read_request(&asked, argc, argv)) return EXIT_USAGE;
    skerry_context *context;
    skerry_report *measured = NULL;
    skerry_status status = skerry_context_create(&context);
    if (!status) status = skerry_bandwidth(context, &asked.options, &measured);
    skerry_context_destroy(context);
    if (status) return refuse(&bandwidth_command, status);

    bool succeeded = !measured->failed;
    if (asked.json) {
        succeeded &= print_json(measured, "transfers", true);
    } else {
        (asked.csv ? print_csv : print_transfers)(measured);
        print_problems(measured);
    }
    if (asked.plot && measured->row_count) succeeded &= save_plot(measured, asked.plot);
    skerry_report_destroy(measured);
    return succeeded ? EXIT_SUCCESS : EXIT_WORK_FAILED;
}

static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                        {"routes", required_argument, NULL, 'r'},
                                        {"memory", required_argument, NULL, 'm'},
                                        {"size", required_argument, NULL, 's'},
                                        {"sweep", no_argument, NULL, 'w'},
                                        {"plot", required_argument, NULL, 'p'},
                                        {"json", no_argument, NULL, 'j'},
                                        {"csv", no_argument, NULL, 'c'},
                                        {0}};

const command bandwidth_command = {
    "bandwidth", "Measure copies within and between the host and the GPUs",
    "Usage: skerry bandwidth [OPTIONS]\n"
    "\n"
    "Times copies and verifies their data. Each figure is the median of five samples, with their\n"
    "spread and its share of the hardware's peak. The exit status is 1 if any copy fails.\n"
    "\n"
    "  --device LIST    cpu, cuda, cuda:1, or a list (default: the host and every GPU)\n"
    "  --routes LIST    from host_to_device, device_to_host, both_ways, within_device,\n"
    "                   between_devices, within_host and latency (default: all)\n"
    "  --memory LIST    from pinned, pageable and write_combined (default: all)\n"
    "  --size SIZE      such as 4096, 32MB or 2GiB (default: 512MiB, or what fits)\n"
    "  --sweep          chart sizes from 1 kB up to that, by default for the main routes\n"
    "  --plot FILE.svg  sweep, and draw the result\n"
    "  --json, --csv    print for programs\n"
    "\n"
    "Examples:\n"
    "  skerry bandwidth --device cuda:0 --plot bandwidth.svg\n"
    "  skerry bandwidth --routes between_devices --csv\n",
    options, run};
