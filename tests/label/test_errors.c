// Bad input and failures give an error that names the cause, and leave the context usable.
#include "backend.h"
#include "sim/sim.h"

#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIDE = 40, STRIPES = SIDE / 2 };

static buffer *image, *labels;

static int set_up(void **state) {
    const int64_t shape[] = {SIDE, SIDE};
    image = make_buffer(location, SKERRY_INT32, 2, shape, CONTIGUOUS);
    labels = make_buffer(location, SKERRY_INT32, 2, shape, CONTIGUOUS);
    for (int64_t i = 0; i < image->elements; i++) set_bits(image, i, i % 2);
    upload(image);
    return 0;
}

static void assert_usable(void) {
    int64_t count = 0;
    assert_ok(skerry_label(context, &image->view, &labels->view, 1, &count, NULL));
    assert_int_equal(count, STRIPES);
}

static int tear_down(void **state) {
    assert_usable();
    free_buffer(image);
    free_buffer(labels);
    return 0;
}

// Labels after `change`, a statement on the copies `in`, `out` and `options`.
#define ASSERT_REFUSED(change, status, words)                                                      \
    do {                                                                                           \
        skerry_array in = image->view, out = labels->view;                                         \
        skerry_label_options options = {0};                                                        \
        change;                                                                                    \
        assert_fails(skerry_label(context, &in, &out, 1, NULL, &options), SKERRY_ERROR_##status,   \
                     words);                                                                       \
    } while (0)

#define PAIR(a, b) ((const int64_t[]){a, b})

static void null_pointers(void **state) {
    assert_fails(skerry_context_create(NULL), SKERRY_ERROR_ARGUMENT, "null");
    assert_fails(skerry_label(NULL, &image->view, &labels->view, 1, NULL, NULL),
                 SKERRY_ERROR_ARGUMENT, "context");
    assert_fails(skerry_label(context, NULL, &labels->view, 1, NULL, NULL), SKERRY_ERROR_ARGUMENT,
                 "images");
    assert_fails(skerry_label(context, &image->view, NULL, 1, NULL, NULL), SKERRY_ERROR_ARGUMENT,
                 "out");
    assert_fails(skerry_measure(context, &image->view, NULL, 1, NULL, NULL, NULL),
                 SKERRY_ERROR_ARGUMENT, "table");
    assert_fails(skerry_label_workspace_size(&image->view, 1, NULL, NULL), SKERRY_ERROR_ARGUMENT,
                 "bytes");
    ASSERT_REFUSED(in.data = NULL, ARGUMENT, "data of image");
    ASSERT_REFUSED(out.shape = NULL, ARGUMENT, "shape of out");
    assert_ok(skerry_label(context, NULL, NULL, 0, NULL, NULL));
}

static void impossible_shapes(void **state) {
    ASSERT_REFUSED(in.shape = PAIR(4, -1), ARGUMENT, "negative");
    ASSERT_REFUSED(in.shape = PAIR(INT64_MAX, INT64_MAX), ARGUMENT, "larger than any memory");
    ASSERT_REFUSED(in.shape = PAIR(1 << 22, 1 << 22), ARGUMENT, "2^42");
    ASSERT_REFUSED(in.strides = PAIR(INT64_MIN, 4), ARGUMENT, "stride 0");
    ASSERT_REFUSED(in.ndim = 0, ARGUMENT, "0 axes");
    ASSERT_REFUSED(in.ndim = 99, ARGUMENT, "99 axes");
    ASSERT_REFUSED(out.shape = PAIR(SIDE, SIDE - 1), ARGUMENT, "shape of the input");
    ASSERT_REFUSED(out.strides = PAIR(4, 4), ARGUMENT, "elements overlap");
    ASSERT_REFUSED(out.location = !location, ARGUMENT, "same device");
}

static void overlapping_output(void **state) {
    ASSERT_REFUSED(out.data = in.data, ARGUMENT, "overlaps");
    ASSERT_REFUSED(out.data = image->memory + image->bytes - 1, ARGUMENT, "overlaps");
    const skerry_array forward[] = {image->view, labels->view},
                       backward[] = {labels->view, image->view};
    assert_fails(skerry_label(context, forward, backward, 2, NULL, NULL), SKERRY_ERROR_ARGUMENT,
                 "overlaps");
}

static void repeated_output(void **state) {
    const skerry_array images[] = {image->view, image->view},
                       outputs[] = {labels->view, labels->view};
    assert_fails(skerry_label(context, images, outputs, 2, NULL, NULL), SKERRY_ERROR_ARGUMENT,
                 "same memory");
}

static void wrong_types(void **state) {
    ASSERT_REFUSED(in.type = 77, TYPE, "unknown type");
    ASSERT_REFUSED(out.type = SKERRY_FLOAT32, TYPE, "int32, uint32, uint16 or int64");
    ASSERT_REFUSED(in.type = SKERRY_FLOAT32, ARGUMENT, "threshold");
    assert_fails(skerry_clean(context, &image->view, &labels->view, 1,
                              &(skerry_clean_options){.label.invert = true}),
                 SKERRY_ERROR_TYPE, "bool");
}

static void wrong_options(void **state) {
    const skerry_scalar one = {SKERRY_SCALAR_INT, .as_int = 1},
                        not_a_number = {SKERRY_SCALAR_REAL, .as_real = NAN};
    ASSERT_REFUSED(options.connectivity = 26, ARGUMENT, "does not fit an image of 2 axes");
    ASSERT_REFUSED(options.ndim = 3, ARGUMENT, "has only 2");
    ASSERT_REFUSED(options.wrap = 4, ARGUMENT, "wrap");
    ASSERT_REFUSED(options.min_size = -1, ARGUMENT, "min_size");
    ASSERT_REFUSED(options.threshold = not_a_number, ARGUMENT, "NaN");
    ASSERT_REFUSED(options.threshold = options.background = one, ARGUMENT, "conflict");
    ASSERT_REFUSED(options.invert = options.no_background = true, ARGUMENT, "invert");
    ASSERT_REFUSED(options.numbering = SKERRY_NUMBER_FIRST_PIXEL, ARGUMENT, "no_background");
    ASSERT_REFUSED(options.reserved[7] = 1, ARGUMENT, "reserved");
    ASSERT_REFUSED(options.execution.threads = -2, ARGUMENT, "threads");
    ASSERT_REFUSED(options.execution.device = "gpu", ARGUMENT, "'gpu'");
    ASSERT_REFUSED(options.execution.device = "cpu,cuda:999", NO_DEVICE, "");
}

static void a_small_table_reports_its_need(void **state) {
    skerry_table table = {.capacity = STRIPES - 1};
    assert_fails(skerry_measure(context, &image->view, NULL, 1, NULL, &table, NULL),
                 SKERRY_ERROR_OVERFLOW, "20 are needed");
    assert_int_equal(table.rows, STRIPES);
}

static void wrong_columns(void **state) {
    static const struct {
        skerry_column column;
        skerry_status status;
        const char *words;
    } cases[] = {{{"aria", SKERRY_FLOAT64}, SKERRY_ERROR_ARGUMENT, "no column named 'aria'"},
                 {{"centroid-2", SKERRY_FLOAT64}, SKERRY_ERROR_ARGUMENT, "'centroid-2'"},
                 {{"orientation", SKERRY_FLOAT64}, SKERRY_ERROR_ARGUMENT, "'orientation'"},
                 {{"value", SKERRY_UINT8}, SKERRY_ERROR_TYPE, "value must be int32"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        skerry_column column = cases[i].column;
        skerry_table table = {&column, 1, STRIPES};
        assert_fails(skerry_measure(context, &image->view, NULL, 1, NULL, &table, NULL),
                     cases[i].status, cases[i].words);
    }
}

// The shape is a lie, but scratch is asked for before any pixel is touched.
static void too_little_memory(void **state) {
    FILE *policy = fopen("/proc/sys/vm/overcommit_memory", "r");
    const bool grants_anything = policy && fgetc(policy) == '1';
    if (policy) fclose(policy);
    if (grants_anything && location == SKERRY_HOST) skip();
    skerry_array huge = image->view;
    huge.shape = PAIR(1 << 20, 1 << 20);
    huge.strides = PAIR(0, 0);
    skerry_table table = {0};
    assert_fails(skerry_measure(context, &huge, NULL, 1, NULL, &table, NULL), SKERRY_ERROR_MEMORY,
                 location == SKERRY_HOST ? "host memory" : "out of memory on cuda:0");
}

static void threads_survive_a_fork(void **state) {
#ifdef EMULATED
    skip(); // qemu-user itself aborts when a forked child starts a thread
#endif
    if (location != SKERRY_HOST) skip();
    buffer *large = make_buffer(location, SKERRY_UINT8, 2, PAIR(1024, 1024), CONTIGUOUS);
    const skerry_measure_options options = {.label.execution.threads = 4};
    skerry_table table = {.capacity = 1};
    assert_ok(skerry_measure(context, &large->view, NULL, 1, NULL, &table, &options));
    const pid_t child = fork();
    if (!child)
        _exit(skerry_measure(context, &large->view, NULL, 1, NULL, &table, &options) ||
              table.rows != 1);
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    free_buffer(large);
}

static void wrong_gpu_memory(void **state) {
    if (location == SKERRY_HOST) skip();
    ASSERT_REFUSED(in.data = image->mirror, ARGUMENT, "image is not in the memory of cuda:0");
    ASSERT_REFUSED(options.execution.workspace = labels->memory, ARGUMENT, "workspace has 0 bytes");
    ASSERT_REFUSED(options.execution.workspace = labels->memory + 4, ARGUMENT, "aligned");
}

static void a_named_device_does_the_work(void **state) {
    if (!simulated) skip();
    static const char *const devices[] = {"cpu", "cuda:1", "cpu,cuda"};
    for (int i = 0; i < 3; i++) {
        const size_t before = SIM(skerry_sim_launches)();
        int64_t count = 0;
        set_bits(labels, SIDE - 1, 0);
        upload(labels);
        assert_ok(skerry_label(context, &image->view, &labels->view, 1, &count,
                               &(skerry_label_options){.execution.device = devices[i]}));
        download(labels);
        assert_int_equal(get_bits(labels, SIDE - 1), STRIPES);
        assert_int_equal(count, STRIPES);
        assert_int_equal(SIM(skerry_sim_launches)() > before, i > 0);
    }
}

// A long list is sent in a fixed number of launches, or under capture in a way that can be
// replayed.
static void labelling_never_waits(void **state) {
    if (!simulated) skip();
    enum { ROWS = SIDE };
    skerry_array rows[ROWS], outputs[ROWS];
    for (int i = 0; i < ROWS; i++) {
        rows[i] = (skerry_array){
            image->memory + 4 * SIDE * i, SKERRY_INT32, 1, image->shape, NULL, location};
        outputs[i] = rows[i];
        outputs[i].data = labels->memory + 4 * SIDE * i;
    }
    for (int capturing = 0; capturing < 2; capturing++) {
        buffer *counts = make_buffer(location, SKERRY_INT64, 1, image->shape, CONTIGUOUS);
        const size_t waits = SIM(skerry_sim_waits)(), launches = SIM(skerry_sim_launches)();
        SIM(skerry_sim_set_capturing)(capturing);
        assert_ok(skerry_label(context, rows, outputs, ROWS, counts->view.data, NULL));
        if (!capturing) assert_in_range(SIM(skerry_sim_launches)() - launches, 1, 5);
        assert_ok(skerry_clean(context, rows, outputs, ROWS,
                               &(skerry_clean_options){.label.largest = 1, .fill_holes = 9}));
        assert_int_equal(SIM(skerry_sim_waits)(), waits);
        skerry_table table = {0};
        if (capturing)
            assert_fails(skerry_measure(context, rows, NULL, 1, NULL, &table, NULL),
                         SKERRY_ERROR_ARGUMENT, "captured");
        SIM(skerry_sim_set_capturing)(false);
        download(counts);
        for (int i = 0; i < ROWS; i++) assert_int_equal(get_bits(counts, i), STRIPES);
        free_buffer(counts);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(null_pointers),
        TEST(impossible_shapes),
        TEST(overlapping_output),
        TEST(repeated_output),
        TEST(wrong_types),
        TEST(wrong_options),
        TEST(a_small_table_reports_its_need),
        TEST(wrong_columns),
        TEST(too_little_memory),
        TEST(threads_survive_a_fork),
        TEST(wrong_gpu_memory),
        TEST(a_named_device_does_the_work),
        TEST(labelling_never_waits),
    };
    RUN_ON_BACKEND(tests);
}
