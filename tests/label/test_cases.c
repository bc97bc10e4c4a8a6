// Inputs that have broken other labelling tools, with their right answers.
#include "backend.h"
#include "core/basics.h"
#include "core/context.h"
#include "image/plan.h"
#include "sim/sim.h"

#include <stdlib.h>

// Defines `image` and sets each pixel to `value`, an expression of y and x.
#define DRAW(image, type, height, width, kind, value)                                              \
    buffer *image = make_buffer(location, type, 2, (int64_t[]){height, width}, kind);              \
    for (int64_t y = 0; y < (height); y++)                                                         \
        for (int64_t x = 0; x < (width); x++) set_bits(image, y *(width) + x, value);              \
    upload(image)

#define OPTIONS(...) (&(skerry_label_options){__VA_ARGS__})

static buffer *labels_like(const buffer *image, skerry_type type) {
    return make_buffer(location, type, image->view.ndim, image->shape, CONTIGUOUS);
}

static int64_t count_of(const buffer *image, const skerry_label_options *options) {
    buffer *labels = labels_like(image, SKERRY_INT32);
    int64_t count = -1, highest = 0;
    assert_ok(skerry_label(context, &image->view, &labels->view, 1, &count, options));
    download(labels);
    for (int64_t i = 0; i < labels->elements; i++)
        highest = SK_MAX(highest, (int64_t)get_bits(labels, i));
    assert_int_equal(highest, count);
    assert_ok(skerry_label(context, &image->view, NULL, 1, &count, options));
    assert_int_equal(highest, count);
    free_buffer(labels);
    return count;
}

// The image must have `rows` components, each of `area` pixels.
static void assert_areas(const buffer *image, int connectivity, int64_t rows, int64_t area) {
    buffer *areas = make_buffer(location, SKERRY_INT64, 1, &rows, CONTIGUOUS);
    skerry_table table = TABLE_OF_SIZES(rows, areas->view.data);
    assert_ok(skerry_measure(context, &image->view, NULL, 1, NULL, &table,
                             &(skerry_measure_options){.label.connectivity = connectivity}));
    assert_int_equal(table.rows, rows);
    download(areas);
    for (int64_t row = 0; row < rows; row++) assert_int_equal(get_bits(areas, row), area);
    free_buffer(areas);
}

static void no_merge_is_missed(void **state) {
    DRAW(image, SKERRY_UINT32, 1023, 1024, CONTIGUOUS, y % 2 == 0 || x == (y % 4 == 1 ? 1023 : 0));
    assert_areas(image, 4, 1, 524799);
    buffer *first = labels_like(image, SKERRY_INT32), *again = labels_like(image, SKERRY_INT32);
    for (int run = 0; run < (simulated ? 2 : 100); run++) {
        int64_t count;
        buffer *labels = run ? again : first;
        assert_ok(skerry_label(context, &image->view, &labels->view, 1, &count,
                               OPTIONS(.connectivity = 4, .no_background = true)));
        download(labels);
        assert_int_equal(count, 512);
        assert_true(!memcmp(labels->mirror, first->mirror, first->bytes));
    }
    free_buffer(image);
    free_buffer(first);
    free_buffer(again);
}

static void rows_are_not_joined_end_to_start(void **state) {
    DRAW(image, SKERRY_UINT8, 64, 100, CONTIGUOUS, (y == 31 && x == 99) || (y == 32 && x == 0));
    assert_int_equal(count_of(image, NULL), 2);
    assert_int_equal(count_of(image, OPTIONS(.wrap = 1 << 1)), 1);
    assert_int_equal(count_of(image, OPTIONS(.wrap = 1 << 1, .connectivity = 4)), 2);
    free_buffer(image);
}

static void index_zero_is_not_background(void **state) {
    DRAW(image, SKERRY_UINT8, 4, 4, CONTIGUOUS, y == 0 && x == 0);
    assert_int_equal(count_of(image, NULL), 1);
    free_buffer(image);
}

static void odd_sizes_work(void **state) {
    DRAW(dots, SKERRY_UINT8, 15, 15, CONTIGUOUS, y % 2 == 0 && x % 2 == 0);
    DRAW(pixel, SKERRY_UINT8, 1, 1, CONTIGUOUS, 1);
    assert_int_equal(count_of(dots, NULL), 64);
    assert_int_equal(count_of(pixel, NULL), 1);
    free_buffer(dots);
    free_buffer(pixel);
}

static void threads_change_nothing(void **state) {
    const struct sk_image_tuning usual = sk_image_tuning;
    sk_image_tuning.strip_pixels = 1;
    DRAW(image, SKERRY_UINT8, 136, 4, CONTIGUOUS, y % 2 == 1 && x % 2 == 0);
    for (int threads = 1; threads <= 64; threads++)
        assert_int_equal(count_of(image, OPTIONS(.execution.threads = threads)), 136);
    free_buffer(image);
    sk_image_tuning = usual;
}

static void strides_are_honoured(void **state) {
    DRAW(channel, SKERRY_UINT8, 8, 8, EVERY_OTHER, y == x); // the bytes between are not zero
    assert_int_equal(count_of(channel, NULL), 1);
    assert_int_equal(count_of(channel, OPTIONS(.connectivity = 4)), 8);
    free_buffer(channel);
}

static void links_survive_tile_corners(void **state) {
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        DRAW(image, SKERRY_UINT8, 1024, 1024, CONTIGUOUS, x == (mirrored ? 1023 - y : y));
        assert_int_equal(count_of(image, NULL), 1);
        assert_int_equal(count_of(image, OPTIONS(.mode = SKERRY_MODE_BINARY)), 1);
        free_buffer(image);
    }
}

static void narrow_labels_never_wrap(void **state) {
    DRAW(image, SKERRY_UINT8, 512, 512, CONTIGUOUS, y % 2 == 0 && x % 2 == 0);
    buffer *labels = labels_like(image, SKERRY_UINT16);
    int64_t count;
    assert_fails(skerry_label(context, &image->view, &labels->view, 1, &count, NULL),
                 SKERRY_ERROR_OVERFLOW, "65536 components");
    download(labels);
    assert_int_equal(get_bits(labels, 0), 0xcdcd); // nothing was written
    set_bits(image, 0, 0);
    upload(image);
    assert_ok(skerry_label(context, &image->view, &labels->view, 1, &count, NULL));
    download(labels);
    assert_int_equal(count, 65535);
    assert_int_equal(get_bits(labels, 510 * 512 + 510), 65535);
    free_buffer(image);
    free_buffer(labels);
}

static void compress_never_wraps(void **state) {
    DRAW(image, SKERRY_INT32, 600, 600, CONTIGUOUS, 7 * (y * 600 + x));
    buffer *labels = labels_like(image, SKERRY_UINT16);
    assert_fails(skerry_compress(context, &image->view, &labels->view, 1, NULL, NULL),
                 SKERRY_ERROR_OVERFLOW, "359999");
    int64_t count;
    assert_ok(skerry_compress(context, &image->view, &image->view, 1, &count, NULL));
    download(image);
    assert_int_equal(count, 359999);
    for (int64_t i = 0; i < image->elements; i++) assert_int_equal(get_bits(image, i), i);
    free_buffer(image);
    free_buffer(labels);
}

static void wide_values_are_not_truncated(void **state) {
    DRAW(image, SKERRY_UINT64, 1, 2, CONTIGUOUS, (x << 32) + 5);
    assert_int_equal(count_of(image, NULL), 2);
    buffer *labels = labels_like(image, SKERRY_INT32);
    assert_ok(skerry_compress(context, &image->view, &labels->view, 1, NULL, NULL));
    download(labels);
    assert_int_equal(get_bits(labels, 0), 1);
    assert_int_equal(get_bits(labels, 1), 2);
    free_buffer(image);
    free_buffer(labels);
}

static void regions_cost_no_launches(void **state) {
    DRAW(image, SKERRY_UINT8, 2048, 2048, CONTIGUOUS, y % 4 < 2 && x % 4 < 2);
    const size_t before = simulated ? SIM(skerry_sim_launches)() : 0;
    assert_areas(image, 8, 262144, 4);
    if (simulated) assert_in_range(SIM(skerry_sim_launches)() - before, 1, 8);
    free_buffer(image);
}

// NPP's way: descriptors in device memory, labels that are first pixels, and compression in place.
static void descriptors_on_the_device_work(void **state) {
    if (location == SKERRY_HOST) skip();
    DRAW(stripes, SKERRY_UINT8, 37, 300, PADDED, x / 100);
    DRAW(halves, SKERRY_UINT8, 50, 7, CONTIGUOUS, y < 20);
    buffer *images[] = {stripes, halves},
           *labels[] = {labels_like(stripes, SKERRY_UINT32), labels_like(halves, SKERRY_UINT32)};
    skerry_image_descriptor lists[2][2];
    for (int i = 0; i < 4; i++) {
        const buffer *array = i < 2 ? images[i] : labels[i - 2];
        lists[i / 2][i % 2] =
            (skerry_image_descriptor){array->view.data, (int32_t)array->strides[0],
                                      (int32_t)array->shape[1], (int32_t)array->shape[0]};
    }
    skerry_image_descriptor *on_device = allocate_at(location, sizeof lists);
    copy_at(location, on_device, lists, sizeof lists);
    const int64_t shape[] = {2, 50, 300};
    const skerry_array input = {on_device, SKERRY_UINT8,    3, shape, NULL,
                                location,  SKERRY_DESCRIBED};
    const skerry_array output = {on_device + 2, SKERRY_UINT32,   3, shape, NULL,
                                 location,      SKERRY_DESCRIBED};
    int64_t counts[2];
    for (int compressed = 0; compressed < 2; compressed++) {
        if (compressed)
            assert_ok(skerry_compress(context, &output, &output, 1, counts,
                                      &(skerry_compress_options){.ndim = 2}));
        else
            assert_ok(skerry_label(
                context, &input, &output, 1, counts,
                OPTIONS(.ndim = 2, .no_background = true, .numbering = SKERRY_NUMBER_FIRST_PIXEL)));
        assert_int_equal(counts[0], 3 - compressed);
        assert_int_equal(counts[1], 2 - compressed);
        download(labels[0]);
        download(labels[1]);
        for (int i = 0; i < 37 * 300; i++)
            assert_int_equal(get_bits(labels[0], i), i % 300 / 100 * (compressed ? 1 : 100));
        for (int i = 0; i < 50 * 7; i++)
            assert_int_equal(get_bits(labels[1], i), (i >= 140) * (compressed ? 1 : 140));
    }
    free_at(location, on_device);
    for (int i = 0; i < 4; i++) free_buffer(i < 2 ? images[i] : labels[i - 2]);
}

// Both back ends keep within 4 bytes a pixel for binary input and 10 by value.
static void scratch_is_bounded(void **state) {
    static const int64_t sides[] = {1, 2, 3, 5, 7, 8, 9, 17, 33, 65, 129, 257, 321, 1000};
    for (size_t i = 0; i < 4 * SK_COUNT_OF(sides); i++) {
        const int64_t side = sides[i / 4],
                      other = (location == SKERRY_HOST ? 200000 : 100000000) / side;
        const bool tall = i % 2, by_value = i / 2 % 2;
        const int64_t shape[] = {tall ? other : side, tall ? side : other};
        const skerry_label_options *options =
            OPTIONS(.mode = by_value ? SKERRY_MODE_BY_VALUE : SKERRY_MODE_BINARY);
        size_t bytes;
        if (location == SKERRY_HOST) {
            buffer *image = make_buffer(location, SKERRY_UINT8, 2, shape, CONTIGUOUS);
            sk_scratch_release(context->scratch);
            assert_int_equal(count_of(image, options), 1);
            bytes = context->scratch->size;
            free_buffer(image);
        } else {
            assert_ok(skerry_label_workspace_size(&(skerry_array){NULL, SKERRY_UINT8, 2, shape}, 1,
                                                  options, &bytes));
        }
        assert_in_range(bytes, 1, side * other * (by_value ? 10 : 4));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_merge_is_missed),
        cmocka_unit_test(rows_are_not_joined_end_to_start),
        cmocka_unit_test(index_zero_is_not_background),
        cmocka_unit_test(odd_sizes_work),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(strides_are_honoured),
        cmocka_unit_test(links_survive_tile_corners),
        cmocka_unit_test(narrow_labels_never_wrap),
        cmocka_unit_test(compress_never_wraps),
        cmocka_unit_test(wide_values_are_not_truncated),
        cmocka_unit_test(regions_cost_no_launches),
        cmocka_unit_test(descriptors_on_the_device_work),
        cmocka_unit_test(scratch_is_bounded),
    };
    RUN_ON_BACKEND(tests);
}
