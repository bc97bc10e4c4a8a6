// Batches that are spread over lanes come out as they do on the host alone.
#include "helpers.h"
#include "image/spread.h"

#include <stdlib.h>

enum { ARRAYS = 3, IMAGES = 6 + 0 + 1, ROWS = 4096 };

typedef struct {
    buffer *outputs[2][ARRAYS]; // labels, then cleaned images
    int64_t counts[IMAGES], rows, image[ROWS], pixels[ROWS];
    double mean[ROWS];
} outcome;

static outcome *run_on(const char *devices, const skerry_array *images, layout kind) {
    outcome *out = calloc(1, sizeof *out);
    skerry_array views[2][ARRAYS];
    for (int k = 0; k < 2; k++)
        for (int i = 0; i < ARRAYS; i++) {
            out->outputs[k][i] = make_buffer(SKERRY_HOST, k ? SKERRY_UINT8 : SKERRY_INT32,
                                             images[i].ndim, images[i].shape, kind);
            views[k][i] = out->outputs[k][i]->view;
        }
    const skerry_label_options options = {{devices, 3}, .ndim = 2, .min_size = 2};
    skerry_column columns[] = {{"intensity_mean", SKERRY_FLOAT64, out->mean},
                               {"image", SKERRY_INT64, out->image},
                               {"num_pixels", SKERRY_INT64, out->pixels}};
    skerry_table table = {columns, 3, ROWS};
    assert_ok(skerry_measure(context, images, views[0], ARRAYS, out->counts, &table,
                             &(skerry_measure_options){options, images}));
    out->rows = table.rows;
    assert_ok(skerry_clean(context, images, views[1], ARRAYS, &(skerry_clean_options){options, 5}));
    int64_t counts[IMAGES];
    assert_ok(skerry_label(context, images, views[0], ARRAYS, counts, &options));
    assert_memory_equal(counts, out->counts, sizeof counts);
    return out;
}

static void free_outcome(outcome *out) {
    for (int i = 0; i < 2 * ARRAYS; i++) free_buffer(out->outputs[i % 2][i / 2]);
    free(out);
}

void spread_labelling_equals_the_hosts(void **state) {
    if (location == SKERRY_HOST) skip();
    static const int64_t shapes[ARRAYS][4] = {{2, 3, 20, 30}, {0, 1, 4, 4}, {1, 1, 33, 40}};
    const int64_t usual = sk_spread_pixels;
    for (size_t list = 0; list < device_list_count(); list++) {
        sk_spread_pixels = list % 2 ? 1300 : 100;
        buffer *images[ARRAYS];
        skerry_array views[ARRAYS];
        for (int i = 0; i < ARRAYS; i++) {
            images[i] = make_buffer(SKERRY_HOST, SKERRY_UINT8, 4, shapes[i], random_below(LAYOUTS));
            for (int64_t k = 0; k < images[i]->elements; k++)
                set_bits(images[i], k, random_below(3));
            views[i] = images[i]->view;
        }
        const layout kind = random_below(LAYOUTS);
        outcome *expected = run_on("cpu", views, kind),
                *got = run_on(options_for(list).execution.device, views, kind);
        assert_true(expected->rows > IMAGES);
        assert_memory_equal(got->counts, expected->counts, sizeof *got - offsetof(outcome, counts));
        for (int i = 0; i < 2 * ARRAYS; i++) {
            const buffer *array = got->outputs[i % 2][i / 2];
            assert_memory_equal(array->mirror, expected->outputs[i % 2][i / 2]->mirror,
                                array->bytes);
        }
        free_outcome(expected);
        free_outcome(got);
        for (int i = 0; i < ARRAYS; i++) free_buffer(images[i]);
    }
    sk_spread_pixels = usual;
}

void spread_overflow_names_the_callers_image(void **state) {
    if (location == SKERRY_HOST) skip();
    const int64_t shape[] = {3, 1 << 16}, usual = sk_spread_pixels;
    buffer *images = make_buffer(SKERRY_HOST, SKERRY_UINT8, 2, shape, CONTIGUOUS);
    buffer *labels = make_buffer(SKERRY_HOST, SKERRY_UINT16, 2, shape, CONTIGUOUS);
    for (int64_t i = 2 * shape[1]; i < images->elements; i++) set_bits(images, i, 1 + i % 2);
    sk_spread_pixels = shape[1];
    const skerry_label_options options = {{simulated ? "auto" : "cuda:0,cuda:0"}, .ndim = 1};
    const skerry_status status =
        skerry_label(context, &images->view, &labels->view, 1, NULL, &options);
    sk_spread_pixels = usual;
    assert_fails(status, SKERRY_ERROR_OVERFLOW, "image 2 has 65536 components");
    free_buffer(images);
    free_buffer(labels);
}
