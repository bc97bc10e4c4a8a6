// skerry sum: the exact sum of a file's floats, or of random ones.
#include "commands.h"
#include "formats/formats.h"
#include "scheduling.h"

#include <stdlib.h>
#include <sys/stat.h>

static int sum_array(const skerry_array *array, schedule_settings *settings) {
    skerry_context *context;
    skerry_timeline *timeline = NULL;
    settings->options.timeline = &timeline;
    double total = 0;
    skerry_status status = skerry_context_create(&context);
    if (!status) status = skerry_sum(context, array, 1, &total, &settings->options);
    settings->options.timeline = NULL;
    if (!status) {
        printf("%.17g\n", total);
        print_shares(timeline);
        status = write_trace(settings, timeline);
    }
    const int exit_status = conclude(&sum_command, status);
    skerry_timeline_destroy(timeline);
    skerry_context_destroy(context);
    return exit_status;
}

static int sum_random(int64_t count, schedule_settings *settings) {
    void *memory;
    const skerry_status status =
        skerry_memory_allocate(SKERRY_HOST, count * sizeof(float), &memory);
    if (status) return conclude(&sum_command, status);
    float *values = memory;
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(int32_t)(random_bits(settings->seed, i) >> 40) * 0x1p-24f;
    const int exit_status = sum_array(&(skerry_array){values, SKERRY_FLOAT32, 1, &count}, settings);
    skerry_memory_free(SKERRY_HOST, memory);
    return exit_status;
}

// The reader holds the shape against the file's size, and a sum needs no memory beyond that.
static bool allow_any_size(void *owner, double pixels, double bytes) {
    (void)owner;
    (void)pixels;
    (void)bytes;
    return true;
}

static bool is_same_file(const char *first, const char *second) {
    struct stat a, b;
    return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static int sum_file(const char *path, schedule_settings *settings) {
    if (settings->trace && is_same_file(path, settings->trace))
        return usage_error(&sum_command, "--trace would overwrite the input");
    const read_options options = {INT64_MAX, .image_axes = 1, .any_order = true,
                                  .claim = allow_any_size};
    const file_format format = format_of_file(path, &options.raw);
    picture content = {0};
    int exit_status = EXIT_WORK_FAILED;
    if (format != FORMAT_NPY && format != FORMAT_UNKNOWN) {
        report("%s: it is not an NPY file", path);
    } else if (!read_picture(path, &options, &content)) {
        report("%s: %s", path, failure_cause());
    } else {
        const raster *read = content.rasters;
        if (content.notes[NOTE_EXTRA_BYTES])
            report("%s: %s", path, content.notes[NOTE_EXTRA_BYTES]);
        exit_status =
            sum_array(&(skerry_array){read->data, read->type, read->ndim, read->shape}, settings);
    }
    free_picture(&content);
    return exit_status;
}

static int run(int argc, char **argv) {
    schedule_settings settings = {.seed = 1};
    const char *random = NULL;
    for (int option; (option = next_option(&sum_command, argc, argv, "")) != -1;) {
        if (option == 'r') random = optarg;
        take_schedule_option(&sum_command, option, &settings);
    }
    if (argc - optind != !random)
        return usage_error(&sum_command, "give one NPY file, or --random N");
    if (!random) return sum_file(argv[optind], &settings);
    uint64_t count;
    if (!parse_whole(random, 0, (uint64_t)1 << 48, &count, NULL))
        return usage_error(&sum_command, "--random takes a number of elements, not '%s'", random);
    return sum_random((int64_t)count, &settings);
}

const command sum_command = {
    "sum", "Add up floats exactly, on the CPU and any GPUs",
    "Usage: skerry sum FILE.npy | --random N [options]\n"
    "\n"
    "Prints the exact sum of float32 or float64 data, rounded once to 17 significant digits. It "
    "is\n"
    "the same on any device. Each device's share of the data and its rate follow.\n"
    "\n"
    "  --random N      sum N random float32 numbers from 0 to 1\n" SCHEDULE_HELP "\n"
    "Examples:\n"
    "  skerry sum weights.npy\n"
    "  skerry sum --random 33554432 --device cpu,cuda\n",
    (const struct option[]){{"random", required_argument, NULL, 'r'}, SCHEDULE_OPTIONS, {0}}, run};
