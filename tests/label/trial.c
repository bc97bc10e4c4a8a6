// Draws trials. Sizes gather around the boundaries of words, tiles and strips.
#include "trial.h"

#include "core/basics.h"
#include "image/plan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static uint64_t random_state;

uint32_t random_below(uint32_t limit) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((random_state >> 32) * limit >> 32);
}

static bool one_in(uint32_t odds) { return random_below(odds) == 0; }

#define PICK(...)                                                                                  \
    ((const int64_t[]){                                                                            \
        __VA_ARGS__})[random_below(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))]

// The first shade is 0. The others differ from it, and from each other, in few bits.
int make_palette(skerry_type type, shade palette[MAX_SHADES]) {
    static const uint64_t floats[][3] = {
        // 1, 2.5 and NaN
        {0x3c00, 0x4100, 0x7e00},
        {0x3f80, 0x4020, 0x7fc0},
        {0x3f800000, 0x40200000, 0x7fc00000},
        {0x3ff0000000000000, 0x4004000000000000, 0x7ff8000000000000}};
    const uint64_t top = (uint64_t)1 << (8 * skerry_type_size(type) - 1);
    palette[0] = (shade){0, 0};
    palette[1] = (shade){1, 1};
    if (type == SKERRY_BOOL) { // as Pillow and views of bytes have them
        palette[2] = (shade){255, 1};
        palette[3] = (shade){2, 1};
        return 4;
    }
    if (type >= SKERRY_FLOAT16) {
        const uint64_t *bits = floats[type - SKERRY_FLOAT16];
        palette[1] = (shade){bits[0], 1};
        palette[2] = (shade){bits[1], 2.5};
        palette[3] = (shade){bits[0] | top, -1};
        palette[4] = (shade){top, 0};
        palette[5] = (shade){bits[2] | (one_in(2) ? top : 0), NAN};
        return 6;
    }
    const bool is_signed = skerry_type_name(type)[0] == 'i';
    const long double high = is_signed ? -(long double)top : top;
    palette[2] = (shade){top + 1, high + 1};
    palette[3] = (shade){top, high};
    palette[4] = (shade){top - 1, top - 1};
    palette[5] = (shade){2 * top - 1, high + top - 1};
    return 6;
}

static skerry_scalar scalar_of(long double value) {
    if (value != floorl(value))
        return (skerry_scalar){SKERRY_SCALAR_REAL, .as_real = (double)value};
    if (value < 0) return (skerry_scalar){SKERRY_SCALAR_INT, .as_int = (int64_t)value};
    return (skerry_scalar){SKERRY_SCALAR_UINT, .as_uint = (uint64_t)value};
}

// Chooses the mode, and gives each shade the kind that it has under it.
static void draw_mode(trial *call, purpose aim, int kinds[MAX_SHADES]) {
    skerry_label_options *options = &call->options;
    long double pivot =
        one_in(2) ? 0 : call->palette[random_below(SK_MIN(call->palette_size, 5))].value;
    if (aim == TO_COMPRESS) {
        pivot = 0;
    } else {
        if (one_in(5))
            options->threshold = scalar_of(pivot = one_in(3) ? 0.5 : pivot);
        else if (aim != TO_CLEAN && one_in(5))
            options->no_background = true;
        else
            options->background = scalar_of(pivot);
        options->invert = !options->no_background && one_in(6);
        call->binary = options->threshold.kind || options->invert || one_in(3);
        options->mode = call->binary ? SKERRY_MODE_BINARY : SKERRY_MODE_BY_VALUE;
    }
    for (int i = 0; i < call->palette_size; i++) {
        const long double value = call->palette[i].value;
        const bool chosen =
            options->threshold.kind ? value > pivot : options->no_background || value != pivot;
        kinds[i] = isnan(value) || chosen == options->invert ? 0
                   : call->binary || value == 0              ? 1
                   : call->type == SKERRY_BOOL               ? 2
                                                             : 1 + i;
    }
}

static void draw_options(trial *call, purpose aim, int axes) {
    skerry_label_options *options = &call->options;
    options->ndim = axes;
    options->execution.threads = (int32_t)PICK(1, 2, 3, 7);
    if (aim == TO_COMPRESS) return;
    options->connectivity = 1 + (int32_t)random_below(axes);
    options->wrap = one_in(4) ? random_below(1 << axes) : 0;
    if (one_in(aim == TO_CLEAN ? 2 : 5)) options->min_size = PICK(1, 2, 3, 10, 300);
    if (one_in(aim == TO_CLEAN ? 3 : 8)) options->largest = PICK(1, 1, 2, 7);
    if (aim == TO_LABEL && options->no_background && !options->min_size && !options->largest &&
        one_in(2))
        options->numbering = SKERRY_NUMBER_FIRST_PIXEL;
}

static void draw_shape(int64_t *shape, int ndim, int axes, int64_t budget) {
    for (int64_t elements = INT64_MAX; elements > budget;) {
        elements = 1;
        for (int axis = 0; axis < ndim; axis++) {
            const int64_t around =
                axis == ndim - 1 ? PICK(2, 8, 16, 32, 64, 128, 256, 256, 288, 512, 768, 2048)
                : axis == ndim - 2 && axes > 1 ? PICK(2, 4, 8, 16, 32, 32, 64, 128, 256)
                                               : PICK(2, 2, 4, 9);
            shape[axis] = one_in(150) ? 0
                          : one_in(5) ? 1 + random_below((uint32_t)around)
                                      : around + PICK(-1, 0, 0, 1);
            elements *= shape[axis];
        }
    }
}

// Each pixel copies an earlier neighbour or draws a shade, which gives anything from noise to
// blobs, stripes and checkerboards.
static void draw_content(trial *call, trial_array *array) {
    const int64_t width = array->image->shape[array->image->view.ndim - 1];
    const int64_t plane = array->grid.axes == 3 ? width * array->grid.shape[1] : width + 1;
    const uint32_t fresh = PICK(1000, 1000, 300, 40, 3), zeros = PICK(0, 10, 41, 50, 70, 90);
    const uint32_t sideways = PICK(0, 5, 50, 50, 95),
                   shades = one_in(3) ? 1 : 1 + random_below(call->palette_size - 1);
    const bool slanted = one_in(6);
    for (int64_t i = 0; i < array->image->elements; i++) {
        const int64_t beside = slanted ? 2 : 1, above = width + slanted;
        const int64_t source = i - (random_below(100) < sideways ? beside
                                    : one_in(2)                  ? above
                                                                 : plane);
        array->shades[i] = source >= 0 && random_below(1000) >= fresh ? array->shades[source]
                           : random_below(100) < zeros                ? 0
                                                                      : 1 + random_below(shades);
        set_bits(array->image, i, call->palette[array->shades[i]].bits);
    }
    upload(array->image);
}

static int64_t number_values(const grid *image, const int *kinds, int64_t *labels) {
    int64_t numbers[MAX_SHADES + 1] = {0}, count = 0;
    for (int64_t pixel = 0; pixel < image->pixels; pixel++) {
        if (kinds[pixel] && !numbers[kinds[pixel]]) numbers[kinds[pixel]] = ++count;
        labels[pixel] = numbers[kinds[pixel]];
    }
    return count;
}

static void number_first_pixels(const grid *image, int64_t *labels, int64_t count) {
    int64_t *firsts = calloc(count + 1, sizeof *firsts);
    for (int64_t pixel = image->pixels - 1; pixel >= 0; pixel--)
        if (labels[pixel]) firsts[labels[pixel]] = pixel;
    for (int64_t pixel = 0; pixel < image->pixels; pixel++) labels[pixel] = firsts[labels[pixel]];
    free(firsts);
}

static void solve(trial *call, trial_array *array, purpose aim) {
    const skerry_label_options *options = &call->options;
    call->counts =
        realloc(call->counts, (call->image_count + array->images + 1) * sizeof *call->counts);
    for (int64_t image = 0; image < array->images; image++) {
        const int *kinds = array->kinds + image * array->grid.pixels;
        int64_t *labels = array->labels + image * array->grid.pixels;
        int64_t count =
            (aim == TO_COMPRESS ? number_values : flood_label)(&array->grid, kinds, labels);
        count = drop_components(&array->grid, kinds, labels, count, options->min_size,
                                options->largest);
        if (options->numbering) number_first_pixels(&array->grid, labels, count);
        call->counts[call->image_count++] = count;
    }
}

static layout random_layout(void) { return one_in(2) ? CONTIGUOUS : (layout)random_below(LAYOUTS); }

static void draw_array(trial *call, trial_array *array, purpose aim, const int kinds[MAX_SHADES]) {
    const int axes = call->options.ndim, leading = (int)PICK(0, 0, 0, 1, 2);
    int64_t shape[MAX_TEST_AXES] = {0};
    draw_shape(shape, leading + axes, axes, (simulated ? 30000 : 60000) / (int64_t)call->count);
    array->image = make_buffer(call->where, call->type, leading + axes, shape, random_layout());
    array->grid = (grid){.axes = axes,
                         .pixels = 1,
                         .connectivity = call->options.connectivity,
                         .wrap = call->options.wrap};
    for (int axis = 0; axis < axes; axis++)
        array->grid.pixels *= array->grid.shape[axis] = shape[leading + axis];
    array->images = 1;
    for (int axis = 0; axis < leading; axis++) array->images *= shape[axis];
    const int64_t elements = array->image->elements;
    array->shades = calloc(elements + 1, sizeof *array->shades);
    array->kinds = calloc(elements + 1, sizeof *array->kinds);
    array->labels = calloc(elements + 1, sizeof *array->labels);
    draw_content(call, array);
    for (int64_t i = 0; i < elements; i++) array->kinds[i] = kinds[array->shades[i]];
    solve(call, array, aim);
}

static void draw_trial(trial *call, purpose aim) {
    *call = (trial){.where = location, .count = one_in(6) ? 1 + random_below(MAX_ARRAYS) : 1};
    const uint32_t types = aim == TO_COMPRESS ? SKERRY_INT64 : SKERRY_FLOAT64;
    call->type = one_in(2) ? SKERRY_UINT8 : (skerry_type)(1 + random_below(types));
    call->palette_size = make_palette(call->type, call->palette);
    if (location != SKERRY_HOST && one_in(8)) {
        call->where = SKERRY_HOST;
        call->options.execution.device = "cuda:0";
    }
    int kinds[MAX_SHADES] = {0};
    draw_mode(call, aim, kinds);
    draw_options(call, aim, (int)PICK(1, 2, 2, 2, 2, 3, 3, 3));
    for (size_t i = 0; i < call->count; i++) {
        draw_array(call, &call->arrays[i], aim, kinds);
        call->images[i] = call->arrays[i].image->view;
    }
}

static void free_trial(trial *call) {
    for (trial_array *array = call->arrays; array < call->arrays + call->count; array++) {
        free_buffer(array->image);
        free_buffer(array->output);
        free(array->shades);
        free(array->kinds);
        free(array->labels);
    }
    free(call->counts);
}

static uint64_t seed; // of the trial under way

void run_trials(purpose aim, void (*check)(trial *)) {
    const struct sk_image_tuning usual = sk_image_tuning;
    const uint64_t first = from_environment("SKERRY_TEST_SEED", 0);
    const uint64_t trials = from_environment("SKERRY_TEST_TRIALS", simulated ? 100 : 400);
    for (seed = first; seed < first + trials; seed++) {
        random_state = (seed + 1) * 0x9e3779b97f4a7c15u + aim;
        sk_image_tuning =
            (struct sk_image_tuning){one_in(6) ? 0 : usual.narrow_ids, PICK(1, 500, 1 << 17),
                                     one_in(2) ? 0 : usual.stream_bytes, one_in(2)};
        trial call;
        draw_trial(&call, aim);
        check(&call);
        free_trial(&call);
    }
    sk_image_tuning = usual;
}

void assert_same(const char *what, int64_t index, long double got, long double expected,
                 double tolerance) {
    if (got == expected || (isnan(got) && isnan(expected)) ||
        fabsl(got - expected) <= tolerance * (1 + fabsl(expected)))
        return;
    fail_msg("SKERRY_TEST_SEED=%" PRIu64 ": %s %" PRId64 " is %.20Lg, not %.20Lg", seed, what,
             index, got, expected);
}

skerry_type random_label_type(void) {
    return (skerry_type)PICK(SKERRY_INT32, SKERRY_INT32, SKERRY_INT32, SKERRY_UINT32, SKERRY_UINT16,
                             SKERRY_INT64);
}

void add_outputs(trial *call, skerry_type type) {
    for (size_t i = 0; i < call->count; i++) {
        call->arrays[i].output = make_buffer(call->where, type, call->images[i].ndim,
                                             call->images[i].shape, random_layout());
        call->outputs[i] = call->arrays[i].output->view;
    }
}

void assert_labels(trial *call, const int64_t *counts) {
    for (int64_t image = 0; image < call->image_count; image++)
        assert_same("count", image, counts[image], call->counts[image], 0);
    for (trial_array *array = call->arrays; array < call->arrays + call->count && array->output;
         array++) {
        download(array->output);
        for (int64_t i = 0; i < array->image->elements; i++)
            assert_same("label", i, get_bits(array->output, i), array->labels[i], 0);
        assert_gaps_untouched(array->output);
    }
}
