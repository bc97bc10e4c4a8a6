// NPP's functions, as libskerry_npp gives them. tests/npp runs them beside NPP's own.
#include "label/backend.h"
#include "npp_functions.h"

#include <limits.h>

enum { WIDTH = 300, HEIGHT = 40, HALF = WIDTH / 2 };

static const NppiSize size = {WIDTH, HEIGHT};
static const NppStreamContext where;
static buffer *image, *labels;

// Four quarters, of which the opposite ones are equal and meet at a corner.
static int set_up(void **state) {
    image = make_buffer(location, SKERRY_UINT16, 2, (int64_t[]){HEIGHT, WIDTH}, PADDED);
    labels = make_buffer(location, SKERRY_UINT32, 2, image->shape, CONTIGUOUS);
    for (int i = 0; i < image->elements; i++)
        set_bits(image, i, (i % WIDTH < HALF) == (i / WIDTH < HEIGHT / 2) ? 0 : 256);
    upload(image);
    return 0;
}

static int tear_down(void **state) {
    free_buffer(image);
    free_buffer(labels);
    return 0;
}

static int quarter_of(int pixel) { return pixel / WIDTH / (HEIGHT / 2) * 2 + pixel % WIDTH / HALF; }

static void assert_quarters(const uint32_t expected[4]) {
    download(labels);
    for (int i = 0; i < labels->elements; i++)
        assert_int_equal(get_bits(labels, i), expected[quarter_of(i)]);
}

static NppStatus label_one(void *source, int step, NppiSize region, NppiNorm norm) {
    return nppiLabelMarkersUF_16u32u_C1R_Ctx(source, step, labels->memory, 4 * WIDTH, region, norm,
                                             image->memory, where);
}

static void one_image(void **state) {
    int regions = 0;
    assert_int_equal(label_one(image->memory, (int)image->strides[0], size, nppiNormL1),
                     NPP_SUCCESS);
    assert_quarters((uint32_t[]){0, HALF, WIDTH * HEIGHT / 2, WIDTH * HEIGHT / 2 + HALF});
    assert_int_equal(nppiCompressMarkerLabelsUF_32u_C1IR_Ctx(labels->memory, 4 * WIDTH, size,
                                                             WIDTH * HEIGHT, &regions,
                                                             image->memory, where),
                     NPP_SUCCESS);
    assert_quarters((uint32_t[]){0, 1, 2, 3});
    assert_int_equal(regions, 4);
}

// The plain batch forms take their size from the argument, so the descriptors may leave it out.
static void a_batch(void **state) {
    struct {
        NppiImageDescriptor source, target;
        uint32_t regions;
    } lists = {{image->memory, (int)image->strides[0]}, {labels->memory, 4 * WIDTH}},
      *copy = allocate_at(location, sizeof lists);
    copy_at(location, copy, &lists, sizeof lists);
    assert_int_equal(nppiLabelMarkersUFBatch_16u32u_C1R_Ctx(&copy->source, &copy->target, 1, size,
                                                            nppiNormInf, where),
                     NPP_SUCCESS);
    assert_quarters((uint32_t[]){0, HALF, HALF, 0});
    assert_int_equal(nppiCompressMarkerLabelsUFBatch_32u_C1IR_Ctx(
                         &copy->target, copy, &copy->regions, 1, size, 256, where),
                     NPP_SUCCESS);
    assert_quarters((uint32_t[]){0, 1, 1, 0});
    copy_at(location, &lists, copy, sizeof lists);
    assert_int_equal(lists.regions, 1);
    free_at(location, copy);
}

static void set_quarters(const uint32_t values[4]) {
    for (int i = 0; i < labels->elements; i++) set_bits(labels, i, values[quarter_of(i)]);
    upload(labels);
}

static int compress_one(void) {
    int regions = 0;
    assert_int_equal(nppiCompressMarkerLabelsUF_32u_C1IR(labels->memory, 4 * WIDTH, size,
                                                         WIDTH * HEIGHT, &regions, image->memory),
                     NPP_SUCCESS);
    return regions;
}

// Labels the image first, if `labelling`. Returns the highest label.
static uint32_t run_advanced_batch(bool labelling) {
    struct {
        NppiImageDescriptor source, target;
        uint32_t regions;
    } lists = {{image->memory, (int)image->strides[0]}, // NPP's header lets it have no size
               {labels->memory, 4 * WIDTH, WIDTH, HEIGHT}},
      *copy = allocate_at(location, sizeof lists);
    copy_at(location, copy, &lists, sizeof lists);
    if (labelling)
        assert_int_equal(nppiLabelMarkersUFBatch_16u32u_C1R_Advanced(&copy->source, &copy->target,
                                                                     1, size, nppiNormL1),
                         NPP_SUCCESS);
    assert_int_equal(nppiCompressMarkerLabelsUFBatch_32u_C1IR_Advanced(
                         &copy->target, copy, &copy->regions, 1, size, 256),
                     NPP_SUCCESS);
    copy_at(location, &lists, copy, sizeof lists);
    free_at(location, copy);
    return lists.regions;
}

static void the_forms_without_ctx_need_no_npp(void **state) {
    assert_int_equal(nppiLabelMarkersUF_16u32u_C1R(image->memory, (int)image->strides[0],
                                                   labels->memory, 4 * WIDTH, size, nppiNormInf,
                                                   image->memory),
                     NPP_SUCCESS);
    assert_int_equal(compress_one(), 2);
    assert_quarters((uint32_t[]){0, 1, 1, 0});
    assert_int_equal(run_advanced_batch(true), 3);
    assert_quarters((uint32_t[]){0, 1, 2, 3});
}

// A segment of the watershed is named after a pixel that may lie anywhere, even in another segment.
static void values_are_numbered_in_rising_order(void **state) {
    for (uint32_t least = 0; least < 2; least++) {
        const uint32_t values[] = {WIDTH * HEIGHT - 1, 7, least, 5};
        set_quarters(values);
        assert_int_equal(compress_one(), 4);
        assert_quarters((uint32_t[]){3, 2, 0, 1});
        set_quarters(values);
        assert_int_equal(run_advanced_batch(false), 3);
        assert_quarters((uint32_t[]){3, 2, 0, 1});
    }
}

// NPP would write outside its buffer.
static void values_past_the_image_are_never_merged(void **state) {
    const uint32_t values[] = {0, WIDTH * HEIGHT, 5, UINT32_MAX};
    set_quarters(values);
    assert_int_equal(run_advanced_batch(false), UINT32_MAX);
    assert_quarters(values);
    assert_int_equal(compress_one(), 4);
    assert_quarters((uint32_t[]){0, 1, 2, 3});
}

// The numbers are the answers of NPP 12.4 and 13.0, up to the last, for which theirs overflow.
static void buffers_are_as_large_as_npps(void **state) {
    const struct {
        NppiSize size;
        int labelling, compressing;
    } sizes[] = {{{1, 1}, 12, 65564},
                 {{512, 512}, 1048584, 2162708},
                 {{(1 << 26) + 1, 1}, 268435468, 537002012},
                 {{1 << 15, 1 << 15}, INT_MAX, INT_MAX}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        const NppiSize region = sizes[i].size;
        int bytes = 0;
        assert_int_equal(nppiLabelMarkersUFGetBufferSize_32u_C1R(region, &bytes), NPP_SUCCESS);
        assert_int_equal(bytes, sizes[i].labelling);
        assert_int_equal(
            nppiCompressMarkerLabelsGetBufferSize_32u_C1R(region.width * region.height, &bytes),
            NPP_SUCCESS);
        assert_int_equal(bytes, sizes[i].compressing);
    }
}

static void mistakes_get_their_codes(void **state) {
    assert_int_equal(label_one(NULL, 2 * WIDTH, size, nppiNormInf), NPP_NULL_POINTER_ERROR);
    assert_int_equal(label_one(image->memory, 2 * WIDTH, (NppiSize){-1, 1}, nppiNormInf),
                     NPP_SIZE_ERROR);
    assert_int_equal(label_one(image->memory, 2 * WIDTH, (NppiSize){WIDTH + 1, 1}, nppiNormInf),
                     NPP_STEP_ERROR);
    assert_int_equal(label_one(image->mirror, 2 * WIDTH, size, nppiNormInf),
                     NPP_BAD_ARGUMENT_ERROR);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(one_image, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_batch, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_forms_without_ctx_need_no_npp, set_up, tear_down),
        cmocka_unit_test_setup_teardown(values_are_numbered_in_rising_order, set_up, tear_down),
        cmocka_unit_test_setup_teardown(values_past_the_image_are_never_merged, set_up, tear_down),
        cmocka_unit_test(buffers_are_as_large_as_npps),
        cmocka_unit_test_setup_teardown(mistakes_get_their_codes, set_up, tear_down),
    };
    RUN_ON_BACKEND(tests);
}
