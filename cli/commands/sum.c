// skerry sum: the exact sum of a file's floats, or of random ones.
#include "formats/formats.h"
#include "formats/mapping.h"
#include "reports/scheduling.h"

#include <stdlib.h>

// `mapping` is that of the array's file, if it has one.
static void sum_array(const skerry_array *array, const void *mapping, schedule_settings settings) {
    skerry_context *context;
    skerry_timeline *timeline = NULL;
    settings.options.timeline = &timeline;
    double total = 0;
    require_success(skerry_context_create(&context));
    const skerry_status status = skerry_sum(context, array, 1, &total, &settings.options);
    if (!check_unchanged(mapping)) fatal_error("%s", failure_cause());
    require_success(status);
    printf("%.17g\n", total);
    print_shares(timeline);
    write_trace(&settings, timeline);
    skerry_timeline_destroy(timeline);
    skerry_context_destroy(context);
}

static void sum_random(int64_t count, const schedule_settings *settings) {
    void *memory;
    require_success(skerry_memory_allocate(SKERRY_HOST, count * sizeof(float), &memory));
    float *values = memory;
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(int32_t)(random_bits(settings->seed, i) >> 40) * 0x1p-24f;
    sum_array(&(skerry_array){values, SKERRY_FLOAT32, 1, &count}, NULL, *settings);
    skerry_memory_free(SKERRY_HOST, memory);
}

// The reader holds the shape against the file's size, and a sum needs no memory beyond that.
static bool allow_any_size(void *owner, double pixels, double bytes) {
    (void)owner;
    (void)pixels;
    (void)bytes;
    return true;
}

static bool is_same_file(const char *first, const char *second) {
    const file_facts a = facts_of(first), b = facts_of(second);
    return a.exists && b.exists && a.device == b.device && a.inode == b.inode;
}

static void sum_file(const char *path, const schedule_settings *settings) {
    if (settings->trace && is_same_file(path, settings->trace))
        usage_error("--trace would overwrite the input");
    const read_options options = {INT64_MAX, .image_axes = 1, .any_order = true,
                                  .claim = allow_any_size};
    const file_format format = format_of_file(path, &options.raw);
    if (format != FORMAT_NPY && format != FORMAT_UNKNOWN)
        fatal_error("%s: it is not an NPY file", path);
    picture content = {0};
    if (!read_picture(path, &options, &content)) fatal_error("%s: %s", path, failure_cause());
    if (content.notes[NOTE_EXTRA_BYTES]) report("%s: %s", path, content.notes[NOTE_EXTRA_BYTES]);
    const raster *read = content.rasters;
    sum_array(&(skerry_array){read->data, read->type, read->ndim, read->shape}, content.mapping,
              *settings);
    free_picture(&content);
}

typedef struct {
    schedule_settings schedule;
    int64_t random; // negative without the option
} request;

static int run(int argc, char **argv) {
    request asked = {{.seed = 1}, -1};
    const int first = parse_options(argc, argv, &asked);
    if (argc - first != (asked.random < 0)) usage_error("give one NPY file, or --random N");
    if (asked.random < 0)
        sum_file(argv[first], &asked.schedule);
    else
        sum_random(asked.random, &asked.schedule);
    return EXIT_SUCCESS;
}

static const option_row options[] = {
    {"random", "N", "sum N random float32 numbers from 0 to 1", offsetof(request, random),
     &(const value_kind){.expected = "a number of elements", .most = (int64_t)1 << 48}},
    {"seed", "S", "chooses those numbers (default: 1)", offsetof(request, schedule.seed),
     &seed_value, .needs = "--random"},
    {0}};

const command sum_command = {
    "sum",
    "Add up floats exactly, on the CPU and any GPUs",
    "FILE.npy | --random N [OPTIONS]",
    "Prints the exact sum of float32 or float64 data, rounded once to 17 significant digits. It is "
    "the same on any device. Each device's share of the data and its rate follow.",
    (const option_group[]){{"Options", options}, {NULL, schedule_options}, {0}},
    "  skerry sum weights.npy\n"
    "  skerry sum --random 33554432 --device cpu,cuda\n",
    run,
    .takes_files = true};
