// Draws cases. Unlike the trials of tests/label they keep no global state and need no slow
// reference, so many threads can each draw thousands a second.
#include "case.h"

#include "core/array.h"
#include "core/basics.h"

#include <string.h>

uint32_t draw_below(stress_case *c, uint32_t limit) {
    c->random = c->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((c->random >> 32) * limit >> 32);
}

static bool one_in(stress_case *c, uint32_t odds) { return !draw_below(c, odds); }

// As likely to lie in one doubling as in another.
static int64_t draw_size(stress_case *c, int64_t most) {
    const int64_t least = (int64_t)1 << draw_below(c, 64 - __builtin_clzll(most));
    const int64_t size = least + (one_in(c, 3) ? draw_below(c, 2) : draw_below(c, least));
    return SK_MIN(size, most);
}

static skerry_type draw_type(stress_case *c, skerry_type last) {
    return one_in(c, 3) ? SKERRY_UINT8 : (skerry_type)(1 + draw_below(c, last));
}

static void draw_foreground(stress_case *c) {
    skerry_label_options *options = &c->options.label;
    const skerry_scalar one = {SKERRY_SCALAR_INT, .as_int = 1};
    if (one_in(c, 5))
        options->threshold = (skerry_scalar){SKERRY_SCALAR_REAL, .as_real = draw_below(c, 4) / 2.0};
    else if (c->action != CLEAN && one_in(c, 5))
        options->no_background = true;
    else if (one_in(c, 5))
        options->background = one;
    options->invert = !options->no_background && one_in(c, 6);
    const bool binary = options->threshold.kind || options->invert || one_in(c, 3);
    options->mode = binary ? SKERRY_MODE_BINARY : SKERRY_MODE_BY_VALUE;
    if (c->action == CLEAN) c->output_type = binary ? SKERRY_BOOL : c->image_type;
}

static void draw_measuring(stress_case *c) {
    c->options.moments = one_in(c, 2);
    c->options.unconnected = one_in(c, 6);
    for (int axis = 0; axis < 3; axis++) c->options.spacing[axis] = draw_below(c, 4) / 2.0;
    if (one_in(c, 2)) c->intensity_type = draw_type(c, SKERRY_FLOAT64);
    if (c->options.unconnected || one_in(c, 2)) c->output_type = 0;
}

static void draw_options(stress_case *c) {
    static const skerry_type label_types[] = {SKERRY_INT32, SKERRY_INT32, SKERRY_UINT32,
                                              SKERRY_UINT16, SKERRY_INT64};
    skerry_label_options *options = &c->options.label;
    c->action = draw_below(c, 4);
    c->image_type = draw_type(c, c->action == COMPRESS ? SKERRY_INT64 : SKERRY_FLOAT64);
    c->output_type = label_types[draw_below(c, SK_COUNT_OF(label_types))];
    options->ndim = one_in(c, 2) ? 2 : 1 + (int32_t)draw_below(c, 3);
    if (c->action == COMPRESS) {
        c->in_place = one_in(c, 3);
        if (c->in_place) c->image_type = c->output_type;
        return;
    }
    draw_foreground(c);
    options->connectivity = (int32_t)draw_below(c, options->ndim + 1);
    if (one_in(c, 4)) options->wrap = draw_below(c, 1 << options->ndim);
    if (one_in(c, c->action == CLEAN ? 2 : 5)) options->min_size = draw_size(c, 300);
    if (one_in(c, c->action == CLEAN ? 3 : 8)) options->largest = draw_size(c, 9);
    if (c->action == CLEAN && !one_in(c, 3))
        c->fill_holes = one_in(c, 2) ? INT64_MAX : draw_size(c, 100);
    if (c->action == MEASURE) draw_measuring(c);
    if (c->action != LABEL) return;
    if (options->no_background && !options->min_size && !options->largest && one_in(c, 2))
        options->numbering = SKERRY_NUMBER_FIRST_PIXEL;
    else if (one_in(c, 10))
        c->output_type = 0;
}

static void draw_shape(stress_case *c, case_array *array, int64_t pixels) {
    const int axes = c->options.label.ndim, leading = one_in(c, 4);
    array->ndim = leading + axes;
    const int64_t images = leading ? draw_size(c, SK_MIN(pixels, MOST_IMAGES / MOST_ARRAYS)) : 1;
    array->shape[0] = images;
    c->images += images;
    pixels /= images;
    for (int i = 0, first = (int)draw_below(c, axes); i < axes; i++) {
        const int64_t length = i + 1 < axes ? draw_size(c, pixels) : pixels;
        array->shape[leading + (first + i) % axes] = one_in(c, 300) ? 0 : length;
        pixels /= length;
    }
}

// C or Fortran order, forwards or backwards. Gaps at most double the room that it takes.
static placed_array place(stress_case *c, const case_array *array, skerry_type type) {
    const int64_t size = (int64_t)skerry_type_size(type);
    const bool fortran = one_in(c, 6), backwards = one_in(c, 8), misaligned = one_in(c, 10);
    const int gapped = one_in(c, 3) ? (int)draw_below(c, 2) : -1;
    const size_t begin = SK_ROUND_UP(c->end, 256) + (misaligned ? 1 : size * draw_below(c, 2));
    placed_array placed = {begin};
    int64_t step = size;
    for (int i = 0; i < array->ndim; i++) {
        const int axis = fortran ? i : array->ndim - 1 - i;
        const int64_t length = SK_MAX(array->shape[axis], 1);
        if (i == gapped) step += SK_MIN(step, 3 * size);
        placed.strides[axis] = backwards ? -step : step;
        if (backwards) placed.offset += (length - 1) * step;
        step *= length;
    }
    c->end = begin + step;
    return placed;
}

// Shade 0 is zero and shade 1 is one. The others are scattered over an integer type, or are a few
// halves, which add up alike in any order.
static uint64_t bits_of(skerry_type type, uint32_t shade) {
    static const uint64_t floats[][6] = {
        // 0, 1, 2.5, -1, -0 and NaN
        {0, 0x3c00, 0x4100, 0xbc00, 0x8000, 0x7e00},
        {0, 0x3f80, 0x4020, 0xbf80, 0x8000, 0x7fc0},
        {0, 0x3f800000, 0x40200000, 0xbf800000, 0x80000000, 0x7fc00000},
        {0, 0x3ffull << 52, 0x4004ull << 48, 0xbffull << 52, 1ull << 63, 0x7ff8ull << 48}};
    if (sk_type_is_float(type)) return floats[type - SKERRY_FLOAT16][shade % 6];
    return type == SKERRY_BOOL ? shade > 0 : shade < 2 ? shade : shade * 0x9e3779b97f4a7c15u;
}

// In the order of memory, each element repeats one of two earlier ones or draws a shade. That gives
// anything from noise to blobs and stripes. The gaps get values too, which no result may show.
static placed_array add_input(stress_case *c, const case_array *array, skerry_type type,
                              char *arena) {
    const size_t size = skerry_type_size(type), before = c->end;
    const placed_array placed = place(c, array, type);
    const size_t count = (c->end - before) / size, row = SK_MAX(array->shape[array->ndim - 1], 1);
    const uint32_t fresh = (uint32_t)draw_size(c, 511), zeros = draw_below(c, 256),
                   sideways = draw_below(c, 256),
                   shades = one_in(c, 8) ? 60000 : (uint32_t)draw_size(c, 5);
    char *elements = arena + c->end - count * size;
    memset(arena + before, 0, size);
    for (size_t i = 0; i < count; i++) {
        const uint32_t dice = draw_below(c, UINT32_MAX), byte = dice >> 8 & 255;
        const size_t back = byte < sideways ? 1 : row;
        const uint64_t bits = bits_of(type, byte < zeros ? 0 : 1 + (dice >> 16) % shades);
        const bool repeats = (dice & 255) >= fresh && i >= back;
        memcpy(elements + i * size, repeats ? elements + (i - back) * size : (char *)&bits, size);
    }
    return placed;
}

void draw_case(stress_case *c, uint64_t seed, int64_t most_pixels, char *arena) {
    *c = (stress_case){seed, (seed + 1) * 0x9e3779b97f4a7c15u};
    draw_options(c);
    c->count = one_in(c, 6) ? 1 + draw_below(c, MOST_ARRAYS) : 1;
    for (case_array *array = c->arrays; array < c->arrays + c->count; array++) {
        // The larger of two, so that most images have several tiles.
        const int64_t most = most_pixels / (int64_t)c->count;
        const int64_t first = draw_size(c, most), second = draw_size(c, most);
        draw_shape(c, array, SK_MAX(first, second));
        array->output = array->image = add_input(c, array, c->image_type, arena);
        if (c->intensity_type) array->intensity = add_input(c, array, c->intensity_type, arena);
    }
    const size_t inputs_end = c->end;
    for (size_t i = 0; i < c->count && c->output_type && !c->in_place; i++)
        c->arrays[i].output = place(c, &c->arrays[i], c->output_type);
    c->counts = SK_ROUND_UP(c->end, 8);
    c->end = c->reals = c->exact_end = c->table = c->counts + c->images * sizeof(int64_t);
    memset(arena + inputs_end, 0xcd, c->end - inputs_end);
}
