// Calls that are disturbed: by another thread that rewrites their input, or by an interrupt.
#include "backend.h"

#include "core/interrupt.h"
#include "image/plan.h"

#include <stdlib.h>

enum { LABEL, MEASURE, BY_VALUE_TABLE, CLEAN, COMPRESS, CALLS };

typedef struct {
    buffer *image, *labels, *cleaned;
    skerry_label_options options;
    unsigned seed;
    atomic_bool finished;
} scene;

static void reserve_nothing(skerry_table *table) { table->capacity = table->rows; }

static skerry_status call(const scene *s, int which) {
    const skerry_array *image = &s->image->view, *labels = &s->labels->view;
    const skerry_measure_options measuring = {s->options, image, .moments = true,
                                              .unconnected = which == BY_VALUE_TABLE};
    skerry_table table = {.reserve = reserve_nothing};
    if (which == LABEL) return skerry_label(context, image, labels, 1, NULL, &s->options);
    if (which == CLEAN)
        return skerry_clean(context, image, &s->cleaned->view, 1,
                            &(skerry_clean_options){s->options, 50});
    if (which == COMPRESS)
        return skerry_compress(context, image, labels, 1, NULL,
                               &(skerry_compress_options){s->options.execution});
    return skerry_measure(context, image, which == MEASURE ? labels : NULL, 1, NULL, &table,
                          &measuring);
}

static void draw_scene(scene *s, const int64_t *shape, int ndim) {
    const skerry_type type = rand_r(&s->seed) % 2 ? SKERRY_UINT8 : SKERRY_INT32;
    const layout kind = rand_r(&s->seed) % 3 ? CONTIGUOUS : PADDED;
    s->image = make_buffer(location, type, ndim, shape, kind);
    s->labels = make_buffer(location, SKERRY_INT32, ndim, shape, CONTIGUOUS);
    s->options = (skerry_label_options){.execution.threads = 1 + rand_r(&s->seed) % 3,
                                        .connectivity = 1 + rand_r(&s->seed) % ndim,
                                        .mode = rand_r(&s->seed) % 3,
                                        .wrap = rand_r(&s->seed) % 4 ? 0 : 3,
                                        .min_size = rand_r(&s->seed) % 3,
                                        .largest = rand_r(&s->seed) % 3};
    const bool binary = s->options.mode == SKERRY_MODE_BINARY;
    s->cleaned = make_buffer(location, binary ? SKERRY_BOOL : type, ndim, shape, CONTIGUOUS);
    for (int64_t i = 0; i < s->image->elements; i++) set_bits(s->image, i, rand_r(&s->seed) % 3);
    upload(s->image);
}

static void free_scene(scene *s) {
    free_buffer(s->image);
    free_buffer(s->labels);
    free_buffer(s->cleaned);
}

// The simulated GPU's memory is the host's.
static void *rewrite(void *argument) {
    scene *s = argument;
    const size_t size = skerry_type_size(s->image->view.type);
    volatile char *bytes = s->image->memory;
    for (unsigned seed = s->seed; !s->finished;) {
        const int kinds = 1 + rand_r(&seed) % 8, first = rand_r(&seed) % 2;
        for (size_t i = 0; i < s->image->bytes; i += size) {
            seed = seed * 1664525 + 1013904223;
            bytes[i] = (char)(first + ((seed >> 16) * kinds >> 16));
        }
    }
    return NULL;
}

static void a_changing_input_gives_numbers(void **state) {
    if (location != SKERRY_HOST && !simulated) skip();
    const struct sk_image_tuning usual = sk_image_tuning;
    sk_image_tuning.strip_pixels = 300;
    static const int64_t shapes[][3] = {{1, 40, 300}, {1, 300, 9}, {5, 9, 70}};
    const unsigned trials = from_environment("SKERRY_TEST_TRIALS", simulated ? 12 : 60);
    for (unsigned trial = 0; trial < trials; trial++) {
        const int64_t *shape = shapes[trial % 3];
        const int ndim = *shape == 1 ? 2 : 3;
        scene s = {.seed = trial};
        draw_scene(&s, shape + 3 - ndim, ndim);
        pthread_t writer;
        assert_int_equal(pthread_create(&writer, NULL, rewrite, &s), 0);
        int failures = 0;
        for (int i = 0; i < CALLS * (simulated ? 1 : 8); i++) failures += !!call(&s, i % CALLS);
        s.finished = true;
        pthread_join(writer, NULL);
        free_scene(&s);
        assert_int_equal(failures, 0);
    }
    sk_image_tuning = usual;
}

static bool count_down(void *left) { return --*(int *)left < 0; }

// The first check of a call asks nothing, so every later one gets its turn to end it.
static void an_interrupt_ends_any_step(void **state) {
    if (location != SKERRY_HOST) skip();
    const double usual = sk_interrupt_seconds;
    sk_interrupt_seconds = 0;
    for (unsigned trial = 0; trial < CALLS; trial++) {
        scene s = {.seed = trial};
        draw_scene(&s, (int64_t[]){530, 1000}, 2);
        int left = 0, allowed = 0;
        s.options.execution.interrupted = count_down;
        s.options.execution.interrupt_data = &left;
        for (skerry_status status; (status = call(&s, (int)trial)); left = ++allowed)
            assert_fails(status, SKERRY_ERROR_INTERRUPTED, "interrupted");
        assert_true(allowed >= 3);
        free_scene(&s);
    }
    sk_interrupt_seconds = usual;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_changing_input_gives_numbers),
                                       cmocka_unit_test(an_interrupt_ends_any_step)};
    RUN_ON_BACKEND(tests);
}
