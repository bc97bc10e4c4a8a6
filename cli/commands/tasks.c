// skerry tasks: random matrix-vector products, where each ran, and a check of every result.
#include "reports/scheduling.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_ORDER = 64, MOST_ORDER = 999, MOST_TASKS = 1000000, MOST_GIVEN_ORDER = 1000000 };
enum { TIMED_RUNS = 9 };

// All arrays lie in one block: the matrices and vectors, and after them the results.
typedef struct {
    size_t count;
    int64_t (*shapes)[2];
    skerry_array *matrices, *vectors, *results;
    skerry_location resident;
    size_t inputs, outputs; // elements
    void *host, *block;     // the same, unless the block is on a GPU
} products;

// They are random, unless `sizes` lists them.
static void choose_orders(products *all, const char *sizes, uint64_t seed) {
    const char *next = sizes;
    for (size_t i = 0; i < all->count; i++) {
        uint64_t order = LEAST_ORDER + random_bits(seed, i) % (MOST_ORDER - LEAST_ORDER + 1);
        if (sizes && (!parse_whole(i ? next + 1 : next, 1, MOST_GIVEN_ORDER, &order, &next) ||
                      (*next && *next != ',')))
            usage_error("--sizes takes orders such as 569,904, not '%s'", sizes);
        all->shapes[i][0] = all->shapes[i][1] = (int64_t)order;
        all->inputs += order * (order + 1);
        all->outputs += order;
    }
}

static void create_data(products *all, uint64_t seed) {
    const size_t bytes = (all->inputs + all->outputs) * sizeof(double);
    require_success(skerry_memory_allocate(SKERRY_HOST, bytes, &all->host));
    double *values = all->block = all->host;
    for (size_t i = 0; i < all->inputs; i++)
        values[i] = (double)(int64_t)random_bits(~seed, i) * 0x1p-63;
    for (size_t i = 0; i < all->outputs; i++) values[all->inputs + i] = NAN;
    if (all->resident) {
        require_success(skerry_memory_allocate(all->resident, bytes, &all->block));
        require_success(skerry_memory_copy(all->block, all->resident, values, SKERRY_HOST, bytes));
    }

    double *input = all->block, *output = input + all->inputs;
    for (size_t i = 0; i < all->count; i++) {
        const int64_t *shape = all->shapes[i], order = *shape;
        all->matrices[i] = (skerry_array){input, SKERRY_FLOAT64, 2, shape, NULL, all->resident};
        all->vectors[i] =
            (skerry_array){input + order * order, SKERRY_FLOAT64, 1, shape, NULL, all->resident};
        all->results[i] = (skerry_array){output, SKERRY_FLOAT64, 1, shape, NULL, all->resident};
        input += order * (order + 1);
        output += order;
    }
}

// Both sums are within `order` roundings of the true one.
static void verify(const products *all) {
    const double *input = all->host, *result = input + all->inputs;
    for (size_t i = 0; i < all->count; i++) {
        const int64_t order = *all->shapes[i];
        const double *vector = input + order * order;
        for (int64_t row = 0; row < order; row++, result++) {
            double expected = 0, magnitude = 0;
            for (int64_t column = 0; column < order; column++, input++) {
                expected += *input * vector[column];
                magnitude += fabs(*input * vector[column]);
            }
            if (fabs(*result - expected) <= (double)(order + 1) * DBL_EPSILON * magnitude) continue;
            fatal_error("task %zu is wrong in row %" PRId64 ": %.17g, not %.17g", i, row, *result,
                        expected);
        }
        input += order;
    }
}

static void print_gpus(const skerry_timeline *timeline) {
    bool any = false;
    for (size_t i = 0; i < timeline->count; i++) any |= timeline->spans[i].location != SKERRY_HOST;
    if (!any) return;
    skerry_report *devices;
    require_success(skerry_devices(&devices));
    for (size_t i = 1; i < devices->row_count; i++) {
        const skerry_record *gpu = &devices->rows[i];
        printf("GPU Device %s: \"%s\" with compute capability %s\n",
               text_of(gpu, "id") + strlen("cuda:"), text_of(gpu, "name"),
               text_of(gpu, "compute_capability"));
    }
    skerry_report_destroy(devices);
}

// A product that was split among lanes is listed with the one that began it.
static void print_placements(const products *all, const skerry_timeline *timeline) {
    puts("Executing tasks on host / device");
    for (size_t i = 0; i < timeline->count; i++) {
        const skerry_span *span = &timeline->spans[i];
        if (i && span->task == span[-1].task) continue;
        printf("Task [%zu], thread [%d] executing on %s (%" PRId64 ")\n", span->task, span->lane,
               span->location ? "device" : "host", *all->shapes[span->task]);
    }
}

static int compare_times(const void *left, const void *right) {
    const double a = (*(skerry_timeline *const *)left)->seconds;
    const double b = (*(skerry_timeline *const *)right)->seconds;
    return (a > b) - (a < b);
}

static void multiply(skerry_context *context, products *all, const schedule_settings *settings) {
    skerry_timeline *runs[TIMED_RUNS] = {0};
    skerry_schedule_options options = settings->options;
    for (int i = 0; i < TIMED_RUNS; i++) {
        options.timeline = &runs[i];
        require_success(
            skerry_gemv(context, all->matrices, all->vectors, all->results, all->count, &options));
    }
    if (all->resident)
        require_success(skerry_memory_copy((double *)all->host + all->inputs, SKERRY_HOST,
                                           all->results->data, all->resident,
                                           all->outputs * sizeof(double)));
    qsort(runs, TIMED_RUNS, sizeof(skerry_timeline *), compare_times);
    const skerry_timeline *median = runs[TIMED_RUNS / 2];
    print_gpus(median);
    write_trace(settings, median);
    print_placements(all, median);
    verify(all);
    print_shares(median);
    printf("Time: %.1f us, the median of %d runs\nAll Done!\n", median->seconds * 1e6, TIMED_RUNS);
    for (int i = 0; i < TIMED_RUNS; i++) skerry_timeline_destroy(runs[i]);
}

// The first GPU that the device list names, or else the first that there is.
static skerry_location first_gpu(const char *devices) {
    const char *named = devices ? strstr(devices, "cuda:") : NULL;
    uint64_t gpu;
    return named && parse_whole(named + strlen("cuda:"), 0, INT16_MAX, &gpu, &named)
               ? SKERRY_CUDA((int)gpu)
               : SKERRY_CUDA(0);
}

typedef struct {
    schedule_settings schedule;
    const char *sizes;
    int32_t count, on_gpu;
} request;

static int run(int argc, char **argv) {
    request asked = {{.seed = 1}};
    parse_options(argc, argv, &asked);
    int listed = 1;
    for (const char *letter = asked.sizes; letter && *letter; letter++) listed += *letter == ',';
    if (asked.sizes && asked.count && asked.count != listed)
        usage_error("--count is %d, but --sizes lists %d", asked.count, listed);

    products all = {asked.sizes ? listed : asked.count ? asked.count : 40};
    all.resident = asked.on_gpu ? first_gpu(asked.schedule.options.execution.device) : SKERRY_HOST;
    all.shapes = calloc(all.count, sizeof *all.shapes);
    all.matrices = calloc(3 * all.count, sizeof *all.matrices);
    if (!all.shapes || !all.matrices) fatal_error("out of memory");
    all.vectors = all.matrices + all.count;
    all.results = all.vectors + all.count;
    choose_orders(&all, asked.sizes, asked.schedule.seed);

    skerry_context *context;
    require_success(skerry_context_create(&context));
    create_data(&all, asked.schedule.seed);
    multiply(context, &all, &asked.schedule);
    skerry_context_destroy(context);
    if (all.resident) skerry_memory_free(all.resident, all.block);
    skerry_memory_free(SKERRY_HOST, all.host);
    free(all.shapes);
    free(all.matrices);
    return EXIT_SUCCESS;
}

static const option_row options[] = {
    {"count", "N", "products, of random order from 64 to 999 (default: 40)",
     offsetof(request, count),
     &(const value_kind){.expected = "1 to 1000000", .least = 1, MOST_TASKS}},
    {"sizes", "LIST", "the orders, such as 569,904,97", offsetof(request, sizes),
     &(const value_kind){parse_text, "a list of orders"}},
    {"resident", "AT", "host or device: where the data lies (default: host)",
     offsetof(request, on_gpu), &(const value_kind){NULL, "host or device", "host device"}},
    {"seed", "S", "chooses the random numbers (default: 1)", offsetof(request, schedule.seed),
     &seed_value},
    {0}};

const command tasks_command = {
    "tasks",
    "Schedule random matrix-vector products, and show where each ran",
    "[--count N | --sizes LIST] [--resident host|device] [OPTIONS]",
    "Multiplies random square float64 matrices by vectors, wherever that finishes first. It prints "
    "each placement, checks every result against a plain loop, and prints the time.",
    (const option_group[]){{"Options", options}, {NULL, schedule_options}, {0}},
    "  skerry tasks\n"
    "  skerry tasks --resident device --trace tasks.json\n",
    run};
