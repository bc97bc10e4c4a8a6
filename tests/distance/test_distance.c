// Seeded random calls to distance and expand give the reference's result.
#include "core/reals.h"
#include "reference.h"
#include "spacings.h"

#include <math.h>
#include <stdlib.h>

static skerry_label_options without_components(skerry_label_options options) {
    options.connectivity = 0;
    options.min_size = options.largest = 0;
    return options;
}

// For all of an array's images. The caller frees it.
static measured *search_array(const trial_array *array, const int64_t weights[3]) {
    measured *found = calloc(array->image->elements + 1, sizeof *found);
    for (int64_t first = 0; first < array->image->elements; first += array->grid.pixels)
        search_distances(&array->grid, array->kinds + first, weights, found + first);
    return found;
}

static int64_t square_to_outside(const grid *image, int64_t pixel, const int64_t weights[3]) {
    int64_t at[3], least = INT64_MAX;
    coordinates_of(image, pixel, at);
    for (int axis = 0; axis < image->axes; axis++) {
        const int64_t steps = SK_MIN(at[axis] + 1, image->shape[axis] - at[axis]);
        if (!(image->wrap >> axis & 1)) least = SK_MIN(least, weights[axis] * steps * steps);
    }
    return least;
}

static long double number_at(const buffer *array, int64_t index) {
    const uint64_t bits = get_bits(array, index);
    return array->view.type == SKERRY_FLOAT32   ? sk_float_of_bits((uint32_t)bits)
           : array->view.type == SKERRY_FLOAT64 ? sk_double_of_bits(bits)
           : array->view.type == SKERRY_INT32   ? (long double)(int32_t)bits
                                                : (long double)(int64_t)bits;
}

static void assert_distances(const trial_array *array, buffer *nearest, const int64_t weights[3],
                             const skerry_distance_options *options) {
    const grid *image = &array->grid;
    const skerry_type type = array->output->view.type;
    measured *found = search_array(array, weights);
    download(array->output);
    if (nearest) download(nearest);
    for (int64_t i = 0, at[3]; i < array->image->elements; i++) {
        const int64_t pixel = i % image->pixels;
        if (!array->kinds[i] && !options->is_signed) found[i] = (measured){0};
        const int64_t outside = options->border && array->kinds[i]
                                    ? square_to_outside(image, pixel, weights)
                                    : INT64_MAX,
                      square = SK_MIN(found[i].square, outside);
        const long double size = square == INT64_MAX && type != SKERRY_INT64 ? INFINITY
                                 : options->squared                          ? square
                                                                             : sqrtl(square);
        assert_same("distance", i, number_at(array->output, i), array->kinds[i] ? size : -size,
                    type == SKERRY_FLOAT32   ? 2e-7
                    : type == SKERRY_FLOAT64 ? 1e-15
                                             : 0);
        coordinates_of(image, pixel_along(image, pixel, found[i].way), at);
        for (int axis = 0; nearest && axis < image->axes; axis++)
            assert_same("nearest", i, number_at(nearest, axis * array->image->elements + i),
                        square == INT64_MAX || square < found[i].square ? -1 : at[axis], 0);
    }
    assert_gaps_untouched(array->output);
    if (nearest) assert_gaps_untouched(nearest);
    free(found);
}

// Supplies a workspace of exactly the size that is asked for.
static void *give_workspace(const trial *call, skerry_execution *execution, size_t bytes) {
    execution->workspace_size = call->where ? bytes : 0;
    return execution->workspace = call->where ? allocate_at(call->where, bytes) : NULL;
}

static buffer *make_nearest(const trial *call, const skerry_array *image, skerry_type type) {
    int64_t shape[MAX_TEST_AXES] = {call->options.ndim};
    for (int axis = 0; axis < image->ndim; axis++) shape[axis + 1] = image->shape[axis];
    return make_buffer(call->where, type, image->ndim + 1, shape, random_below(LAYOUTS));
}

static void check_distance(trial *call) {
    int64_t weights[3];
    draw_spacing(call, 1, weights);
    const bool is_plain = random_below(2), finds = !is_plain && random_below(2);
    skerry_distance_options options = {without_components(call->options),
                                       !is_plain && !random_below(3), !is_plain && !random_below(3),
                                       !is_plain && !random_below(3)};
    add_outputs(call, options.squared && random_below(2) ? SKERRY_INT64
                      : !is_plain && random_below(2)     ? SKERRY_FLOAT64
                                                         : SKERRY_FLOAT32);
    buffer *nearest[MAX_ARRAYS] = {0};
    skerry_array views[MAX_ARRAYS];
    const skerry_type index_type = random_below(2) ? SKERRY_INT32 : SKERRY_INT64;
    for (size_t i = 0; finds && i < call->count; i++)
        views[i] = (nearest[i] = make_nearest(call, &call->images[i], index_type))->view;
    options.nearest = finds ? views : NULL;

    size_t bytes;
    assert_ok(skerry_distance_workspace_size(call->images, call->count, &options, &bytes));
    void *workspace = give_workspace(call, &options.label.execution, bytes);
    assert_ok(skerry_distance(context, call->images, call->outputs, call->count, &options));
    for (size_t i = 0; i < call->count; i++) {
        assert_distances(&call->arrays[i], nearest[i], weights, &options);
        free_buffer(nearest[i]);
    }
    if (workspace) free_at(call->where, workspace);
}

static void assert_expanded(const trial *call, const trial_array *array, const int64_t weights[3],
                            int64_t limit, bool shrinks) {
    const grid *image = &array->grid;
    measured *found = search_array(array, weights);
    download(array->output);
    for (int64_t i = 0; i < array->image->elements; i++) {
        const int64_t pixel = i % image->pixels,
                      from = i - pixel + pixel_along(image, pixel, found[i].way);
        const bool changes = found[i].square <= limit && shrinks == (array->kinds[i] != 0);
        const uint64_t bits = get_bits(array->output, i),
                       copied = call->palette[array->shades[changes ? from : i]].bits;
        const bool is_binary_copy = changes && shrinks && call->binary && bits == copied;
        assert_same("expanded", i, bits, changes && shrinks && !is_binary_copy ? 0 : copied, 0);
    }
    assert_gaps_untouched(array->output);
    free(found);
}

static void check_expand(trial *call) {
    int64_t weights[3];
    draw_spacing(call, 0.25, weights);
    // Other backgrounds have tests of their own.
    const bool shrinks =
        !call->options.no_background && !call->options.background.as_uint && random_below(2);
    const int64_t limit =
        weights[random_below(3)] * (1 + random_below(random_below(2) ? 20 : 3000));
    skerry_expand_options options = {without_components(call->options),
                                     (shrinks ? -0.25 : 0.25) * sqrt((double)limit)};
    add_outputs(call, call->type);
    size_t bytes;
    assert_ok(skerry_expand_workspace_size(call->images, call->count, &options, &bytes));
    void *workspace = give_workspace(call, &options.label.execution, bytes);
    assert_ok(skerry_expand(context, call->images, call->outputs, call->count, &options));
    for (size_t i = 0; i < call->count; i++)
        assert_expanded(call, &call->arrays[i], weights, limit, shrinks);
    if (workspace) free_at(call->where, workspace);
}

static void distances_equal_the_reference(void **state) { run_trials(TO_MEASURE, check_distance); }
static void expanding_equals_the_reference(void **state) { run_trials(TO_MEASURE, check_expand); }

static void scratch_is_bounded(void **state) {
    static const int64_t shapes[][3] = {{1, 1, 1 << 22},  {1, 1 << 21, 2}, {1, 2048, 2049},
                                        {2, 1 << 15, 33}, {1 << 18, 3, 5}, {33, 400, 400}};
    for (size_t i = 0; i < SK_COUNT_OF(shapes); i++) {
        const int64_t *shape = shapes[i], each_axis[] = {3, shape[0], shape[1], shape[2]};
        const skerry_array image = {NULL, SKERRY_INT32, 3, shape},
                           nearest = {NULL, SKERRY_INT32, 4, each_axis};
        const skerry_distance_options options = {{.spacing = {1.009, 1.013, 1.013}},
                                                 .nearest = &nearest};
        size_t bytes;
        assert_ok(skerry_distance_workspace_size(&image, 1, &options, &bytes));
        assert_in_range(bytes, 1, 12 * shape[0] * shape[1] * shape[2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(distances_equal_the_reference),
                                       cmocka_unit_test(expanding_equals_the_reference),
                                       cmocka_unit_test(scratch_is_bounded)};
    RUN_ON_BACKEND(tests);
}
