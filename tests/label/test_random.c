// Seeded random calls to label, compress and clean give the reference's result.
#include "trial.h"

#include "image/plan.h"

#include <stdlib.h>

// Sometimes supplies a workspace of exactly the size that is asked for.
static void *maybe_workspace(const trial *call, skerry_execution *execution, size_t bytes) {
    if (call->where == SKERRY_HOST || random_below(2)) return NULL;
    execution->workspace_size = bytes;
    return execution->workspace = allocate_at(call->where, bytes);
}

static buffer *make_counts(const trial *call) {
    return make_buffer(random_below(2) ? call->where : SKERRY_HOST, SKERRY_INT64, 1,
                       &call->image_count, CONTIGUOUS);
}

static void finish(trial *call, buffer *counts, void *workspace) {
    download(counts);
    assert_labels(call, (const int64_t *)counts->mirror);
    free_buffer(counts);
    if (workspace) free_at(call->where, workspace);
}

// Compressing labels that are first pixels gives the same with and without saying that they are.
static void check_first_pixels_compress(const trial *call) {
    const skerry_array *labels = &call->outputs[0];
    buffer *results[2];
    for (int told = 0; told < 2; told++) {
        const skerry_compress_options options = {.execution.device = call->options.execution.device,
                                                 .ndim = call->options.ndim,
                                                 .by_first_pixel = told};
        results[told] =
            make_buffer(call->where, SKERRY_INT32, labels->ndim, labels->shape, CONTIGUOUS);
        assert_ok(skerry_compress(context, labels, &results[told]->view, 1, NULL, &options));
        download(results[told]);
    }
    assert_same("first pixels compressed", 0,
                memcmp(results[0]->mirror, results[1]->mirror, results[0]->bytes) != 0, 0, 0);
    free_buffer(results[0]);
    free_buffer(results[1]);
}

static void check_label(trial *call) {
    add_outputs(call, random_label_type());
    size_t bytes;
    assert_ok(skerry_label_workspace_size(call->images, call->count, &call->options, &bytes));
    void *workspace = maybe_workspace(call, &call->options.execution, bytes);
    buffer *counts = make_counts(call);
    assert_ok(skerry_label(context, call->images, call->outputs, call->count, counts->view.data,
                           &call->options));
    if (call->options.numbering) check_first_pixels_compress(call);
    finish(call, counts, workspace);
}

static void check_compress(trial *call) {
    const bool in_place = (call->type == SKERRY_UINT16 || call->type == SKERRY_INT32 ||
                           call->type == SKERRY_UINT32 || call->type == SKERRY_INT64) &&
                          random_below(2);
    if (!in_place) add_outputs(call, random_label_type());
    skerry_compress_options options = {call->options.execution, call->options.ndim};
    size_t bytes;
    assert_ok(skerry_compress_workspace_size(call->images, call->count, &options, &bytes));
    void *workspace = maybe_workspace(call, &options.execution, bytes);
    buffer *counts = make_counts(call);
    assert_ok(skerry_compress(context, call->images, in_place ? call->images : call->outputs,
                              call->count, counts->view.data, &options));
    for (size_t i = 0; in_place && i < call->count; i++)
        call->arrays[i].output = call->arrays[i].image;
    finish(call, counts, workspace);
    for (size_t i = 0; in_place && i < call->count; i++) call->arrays[i].output = NULL;
}

// Trials have few values. Here there are enough for tables that outgrow the caches.
static void many_values_are_compressed(void **state) {
    const int64_t length = 100000, kinds = 60000;
    const struct sk_image_tuning usual = sk_image_tuning;
    buffer *values = make_buffer(location, SKERRY_UINT64, 1, &length, CONTIGUOUS),
           *labels = make_buffer(location, SKERRY_INT32, 1, &length, CONTIGUOUS);
    int64_t *numbers = calloc(kinds, sizeof *numbers), expected = 0;
    for (int64_t i = 0; i < length; i++) {
        const uint64_t kind = random_below(kinds);
        if (kind && !numbers[kind]) numbers[kind] = ++expected;
        set_bits(values, i, kind << 40);
    }
    upload(values);
    sk_image_tuning.strip_pixels = 1;
    for (int threads = 1; threads <= 3; threads += 2) {
        assert_ok(skerry_compress(context, &values->view, &labels->view, 1, NULL,
                                  &(skerry_compress_options){.execution.threads = threads}));
        download(labels);
        for (int64_t i = 0; i < length; i++)
            assert_int_equal(get_bits(labels, i), numbers[get_bits(values, i) >> 40]);
    }
    sk_image_tuning = usual;
    free(numbers);
    free_buffer(values);
    free_buffer(labels);
}

static uint64_t background_bits(const trial *call) {
    const skerry_scalar *background = &call->options.background;
    const long double value = background->kind == SKERRY_SCALAR_REAL ? background->as_real
                              : background->kind == SKERRY_SCALAR_INT
                                  ? (long double)background->as_int
                                  : background->as_uint;
    int index = 0;
    while (call->palette[index].value != value) index++;
    return call->palette[index].bits;
}

static void assert_cleaned(const trial *call, trial_array *array, int64_t fill_holes) {
    const int64_t elements = array->image->elements;
    int *kinds = calloc(elements + 1, sizeof *kinds);
    for (int64_t i = 0; i < elements; i++) kinds[i] = array->labels[i] ? array->kinds[i] : 0;
    for (int64_t image = 0; image < array->images; image++)
        flood_holes(&array->grid, kinds + image * array->grid.pixels, fill_holes);
    download(array->output);
    for (int64_t i = 0; i < elements; i++) {
        uint64_t expected = get_bits(array->image, i);
        if (call->binary)
            expected = kinds[i];
        else if (kinds[i] && !array->labels[i])
            expected = call->palette[kinds[i] - 1].bits;
        else if (!kinds[i] && array->kinds[i])
            expected = background_bits(call);
        const uint64_t got = get_bits(array->output, i);
        const bool keeps_bytes = call->type == SKERRY_BOOL && !call->binary;
        assert_same("element", i, keeps_bytes ? !!got : got, keeps_bytes ? !!expected : expected,
                    0);
    }
    assert_gaps_untouched(array->output);
    free(kinds);
}

static void check_clean(trial *call) {
    static const int64_t limits[] = {0, 1, 5, INT64_MAX, INT64_MAX};
    add_outputs(call, call->binary ? SKERRY_BOOL : call->type);
    skerry_clean_options options = {call->options, limits[random_below(5)]};
    size_t bytes;
    assert_ok(skerry_clean_workspace_size(call->images, call->count, &options, &bytes));
    void *workspace = maybe_workspace(call, &options.label.execution, bytes);
    assert_ok(skerry_clean(context, call->images, call->outputs, call->count, &options));
    for (size_t i = 0; i < call->count; i++)
        assert_cleaned(call, &call->arrays[i], options.fill_holes);
    if (workspace) free_at(call->where, workspace);
}

static void labels_match(void **state) { run_trials(TO_LABEL, check_label); }
static void compressed_labels_match(void **state) { run_trials(TO_COMPRESS, check_compress); }
static void cleaned_images_match(void **state) { run_trials(TO_CLEAN, check_clean); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_match),
        cmocka_unit_test(compressed_labels_match),
        cmocka_unit_test(many_values_are_compressed),
        cmocka_unit_test(cleaned_images_match),
    };
    RUN_ON_BACKEND(tests);
}
