// Painting outlines and run-length codes gives the reference's pixels back, and every device and
// thread count gives the same arrays.
#include "core/basics.h"
#include "label/trial.h"

#include <math.h>
#include <stdlib.h>

// A ragged result that takes its memory where the call writes it, and is then copied to the host.
typedef struct {
    skerry_ragged ragged;
    skerry_location where;
    size_t item_size;
    int64_t *levels[SKERRY_MAX_LEVELS];
} result;

static size_t bytes_of(const result *self, int level) {
    return self->ragged.lengths[level] * (level ? sizeof(int64_t) : self->item_size);
}

static void reserve(skerry_ragged *ragged) {
    const result *self = ragged->user;
    for (int i = 0; i < SKERRY_MAX_LEVELS; i++) {
        ragged->levels[i] = allocate_at(self->where, SK_MAX(bytes_of(self, i), 1));
        ragged->capacities[i] = ragged->lengths[i];
    }
}

static skerry_ragged *begin(result *self, skerry_location where, size_t item_size) {
    *self = (result){{.reserve = reserve, .user = self}, where, item_size};
    return &self->ragged;
}

static void fetch(result *self) {
    for (int i = 0; i < SKERRY_MAX_LEVELS; i++) {
        self->levels[i] = calloc(bytes_of(self, i) + 1, 1);
        if (bytes_of(self, i))
            copy_at(self->where, self->levels[i], self->ragged.levels[i], bytes_of(self, i));
        free_at(self->where, self->ragged.levels[i]);
    }
}

static void release(result *self) {
    for (int i = 0; i < SKERRY_MAX_LEVELS; i++) free(self->levels[i]);
}

// The trial's first arrays, while they hold planes.
static size_t count_planar(const trial *call) {
    size_t count = 0;
    while (count < call->count && call->arrays[count].grid.axes == 2) count++;
    return count;
}

static void outline(result *self, const trial *call, const skerry_outlines_options *options) {
    assert_ok(skerry_outlines(context, call->images, count_planar(call),
                              begin(self, call->where, 2 * sizeof(int32_t)), options));
    fetch(self);
}

// Each vertical edge adds its object's label to all pixels on its right, or takes it away.
static void assert_paints(const result *got, int64_t image, const grid *shape,
                          const int64_t *labels) {
    int64_t *const *levels = got->levels;
    const int32_t(*points)[2] = (const void *)levels[SKERRY_POINTS];
    const int64_t width = shape->shape[1], first = levels[SKERRY_IMAGES][image];
    int64_t *steps = calloc(shape->shape[0] * (width + 1) + 1, sizeof *steps);
    for (int64_t object = first; object < levels[SKERRY_IMAGES][image + 1]; object++)
        for (int64_t ring = levels[SKERRY_POLYGONS][levels[SKERRY_OBJECTS][object]];
             ring < levels[SKERRY_POLYGONS][levels[SKERRY_OBJECTS][object + 1]]; ring++)
            for (int64_t i = levels[SKERRY_RINGS][ring] + 1; i < levels[SKERRY_RINGS][ring + 1];
                 i++) {
                const int32_t from = points[i - 1][1], to = points[i][1];
                for (int32_t y = SK_MIN(from, to); y < SK_MAX(from, to); y++)
                    steps[y * (width + 1) + points[i][0]] +=
                        (to < from ? 1 : -1) * (object - first + 1);
            }
    for (int64_t i = 0, label = 0; i < shape->pixels; i++) {
        label = (i % width ? label : 0) + steps[i + i / width];
        assert_same("pixel", i, label, labels[i], 0);
    }
    free(steps);
}

static void check_corners(trial *call) {
    const size_t count = count_planar(call);
    result got;
    if (!count) return;
    outline(&got, call, &(skerry_outlines_options){call->options});
    for (int64_t i = 0, index = 0; i < (int64_t)count; i++) {
        const trial_array *array = &call->arrays[i];
        for (int64_t image = 0; image < array->images; image++)
            assert_paints(&got, index++, &array->grid, array->labels + image * array->grid.pixels);
    }
    release(&got);
}

static void check_devices(trial *call) {
    skerry_outlines_options options = {call->options, random_below(2), !random_below(3)};
    result got, expected;
    if (!count_planar(call)) return;
    if (options.centres) options.label.connectivity = 0;
    outline(&got, call, &options);
    options.label.execution = (skerry_execution){"cpu", 1};
    outline(&expected, call, &options);
    for (int level = 0; level < SKERRY_MAX_LEVELS; level++) {
        assert_same("level", level, got.ragged.lengths[level], expected.ragged.lengths[level], 0);
        for (int64_t i = 0; i < got.ragged.lengths[level]; i++)
            assert_same("entry", i, got.levels[level][i], expected.levels[level][i], 0);
    }
    release(&got);
    release(&expected);
}

// ---- Run-length codes ----

static int64_t read_number(const char **text) {
    for (int64_t number = 0, weight = 1;; weight *= 32) {
        const int digit = *(*text)++ - '0';
        number += weight * (digit % 32);
        if (digit < 32) return digit < 16 ? number : number - 32 * weight;
    }
}

// Returns the one value that the code's pixels have, or 1 for a mask.
static long double assert_code(const result *got, int64_t code, const trial *call,
                               const grid *shape, const uint8_t *shades, bool instances) {
    const char *bytes = (const char *)got->levels[SKERRY_RLE_BYTES];
    const int64_t *offsets = got->levels[SKERRY_RLE_CODES], height = shape->shape[0];
    int64_t counts[2] = {0, 0}, at = 0, turn = 0;
    long double value = NAN;
    for (const char *text = bytes + offsets[code]; text < bytes + offsets[code + 1]; turn++) {
        counts[turn % 2] = read_number(&text) + (turn > 2 ? counts[turn % 2] : 0);
        assert_true(counts[turn % 2] >= (turn > 0) && at + counts[turn % 2] <= shape->pixels);
        for (const int64_t end = at + counts[turn % 2]; at < end; at++) {
            long double own =
                call->palette[shades[at % height * shape->shape[1] + at / height]].value;
            if (!instances) own = own != 0;
            if (turn % 2 && isnan(value)) value = own;
            assert_same("position", at, instances ? own == value : own, turn % 2, 0);
        }
    }
    assert_same("code", code, at, shape->pixels, 0);
    return value;
}

static void check_codes(trial *call) {
    const skerry_rle_options options = {call->options.execution, call->options.ndim,
                                        random_below(2)};
    const size_t count = count_planar(call);
    for (size_t i = 0; i < count; i++)
        if (!call->arrays[i].grid.pixels) return;
    if (!count) return;
    result got;
    assert_ok(skerry_rle(context, call->images, count, begin(&got, SKERRY_HOST, 1), &options));
    fetch(&got);
    const int64_t *codes = got.levels[SKERRY_RLE_IMAGES];
    for (const trial_array *array = call->arrays; array < call->arrays + count; array++)
        for (int64_t image = 0; image < array->images; image++, codes++) {
            long double last = -INFINITY;
            assert_true(options.instances || codes[1] == codes[0] + 1);
            for (int64_t code = codes[0]; code < codes[1]; code++) {
                const long double value =
                    assert_code(&got, code, call, &array->grid,
                                array->shades + image * array->grid.pixels, options.instances);
                assert_true(!options.instances || (value && value > last));
                last = value;
            }
        }
    release(&got);
}

static void corners_paint_the_labels(void **state) { run_trials(TO_MEASURE, check_corners); }
static void outlines_are_the_same_everywhere(void **state) {
    run_trials(TO_MEASURE, check_devices);
}
static void codes_paint_the_masks(void **state) { run_trials(TO_COMPRESS, check_codes); }

static void wrong_calls_are_refused(void **state) {
    uint8_t pixels[] = {1, 0, 0, 1};
    const skerry_array image = {pixels, SKERRY_UINT8, 2, (int64_t[]){2, 2}};
    skerry_ragged none = {0};
    assert_fails(skerry_outlines(context, &image, 1, &none, NULL), SKERRY_ERROR_OVERFLOW,
                 "room for 0 points, but 10 are needed");
    assert_memory_equal(none.lengths, ((int64_t[]){10, 3, 3, 2, 2}), sizeof none.lengths);
    memcpy(none.capacities, none.lengths, sizeof none.lengths);
    assert_fails(skerry_outlines(context, &image, 1, &none, NULL), SKERRY_ERROR_ARGUMENT,
                 "points is a null pointer");
    assert_fails(skerry_rle(context, &image, 1, NULL, NULL), SKERRY_ERROR_ARGUMENT, "null pointer");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(corners_paint_the_labels),
                                       cmocka_unit_test(outlines_are_the_same_everywhere),
                                       cmocka_unit_test(codes_paint_the_masks),
                                       cmocka_unit_test(wrong_calls_are_refused)};
    RUN_ON_BACKEND(tests);
}
