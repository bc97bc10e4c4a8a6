// A picture of the objects' borders over an image.
//
// The image is grey and short of white, so that every border's colour stands out from it.
#include "outputs/overlay.h"

#include "formats/colours.h"
#include "outputs/preview.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BRIGHTEST = 216, BRIGHTEST_IN_MASK = 96, SAMPLES = 8192 };
// One sample in so many is darker than black, and one brighter than the brightest grey.
enum { OUTLIER_SHARE = 400 };
// Borders gain a pixel for each so many of a picture's side, as a viewer will shrink it more.
enum { SIDE_FOR_PIXEL = 4096 };

typedef struct {
    const skerry_array *image;
    bool has_packed_colours;
    double brightest;
    int64_t pixels;
    int count, index;   // of the channels
    double black, gain; // for halved values, whose differences cannot overflow
} channel;

// Most rows of an enlarged picture do, and need only a copy.
static bool repeats_row(const plane_view *plane, int64_t y) {
    return y && offset_of(&plane->down, y) == offset_of(&plane->down, y - 1);
}

// ---- The image ----

static double value_at(const channel *self, int64_t pixel) {
    const skerry_array *image = self->image;
    const int64_t element = pixel * self->count + self->index;
    if (self->has_packed_colours) {
        const size_t size = skerry_type_size(image->type);
        const uint64_t rgb = bits_at(image->data, size, element);
        return (double)luminance(packed_channel(rgb, size, 0), packed_channel(rgb, size, 1),
                                 packed_channel(rgb, size, 2));
    }
    double value;
    load_doubles(&value, image->data, image->type, element, 1);
    return value;
}

static int compare_doubles(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void choose_contrast(channel *self) {
    double samples[SAMPLES], low = INFINITY, high = -INFINITY;
    size_t count = 0;
    for (uint32_t i = 0; i < MIN(SAMPLES, self->pixels); i++) {
        samples[count] =
            value_at(self, self->pixels > SAMPLES ? spread_sample(i, self->pixels) : i);
        count += isfinite(samples[count]) != 0;
    }
    qsort(samples, count, sizeof *samples, compare_doubles);
    if (count) {
        low = samples[count / OUTLIER_SHARE];
        high = samples[count - 1 - count / OUTLIER_SHARE];
    }
    // In a sparse image, the outliers are all that there is to see.
    for (int64_t i = 0, end = low < high ? 0 : self->pixels; i < end; i++) {
        const double value = value_at(self, i);
        if (isfinite(value)) low = MIN(low, value), high = MAX(high, value);
    }
    // A constant image is black if it is 0, and otherwise grey.
    if (low == high) low = MIN(low, 0), high = MAX(high, 0);
    self->black = low / 2;
    self->gain = self->brightest / (high / 2 - low / 2);
}

// NaN is black.
static uint8_t grey_at(const channel *self, int64_t pixel) {
    const double level = (value_at(self, pixel) / 2 - self->black) * self->gain;
    return level > 0 ? (uint8_t)lrint(MIN(level, self->brightest)) : 0;
}

// Each pixel shows its brightest channel. The copies in locals spare a reload after each store.
static void draw_row(const channel *self, const plane_view *plane, int64_t y, uint8_t *to) {
    const axis_view right = plane->right;
    const void *data = self->image->data;
    const size_t size = skerry_type_size(self->image->type);
    const int64_t first = plane->first + offset_of(&plane->down, y);
    const int count = self->count, index = self->index;
    uint64_t previous = 0;
    uint8_t grey = 0;
    for (int64_t x = 0; x < right.drawn; x++, to += 3) {
        const int64_t pixel = first + offset_of(&right, x);
        const uint64_t bits = bits_at(data, size, pixel * count + index);
        if (!x || bits != previous) grey = grey_at(self, pixel);
        previous = bits;
        if (!index || grey > *to) memset(to, grey, 3);
    }
}

static void draw_channel(const channel *self, const plane_view *plane) {
    uint8_t *to = plane->rgb;
    for (int64_t y = 0; y < plane->down.drawn; y++, to += plane->row_bytes) {
        if (repeats_row(plane, y))
            memcpy(to, to - plane->row_bytes, 3 * plane->right.drawn);
        else
            draw_row(self, plane, y, to);
    }
}

// ---- The borders ----

// The labels of a plane's drawn rows near the current one, in a ring, with background all around.
typedef struct {
    const plane_view *plane;
    int64_t reach, width;
    uint64_t *labels;
} label_rows;

static uint64_t *row_at(const label_rows *self, int64_t y) {
    return self->labels + (y + self->reach) % (2 * self->reach + 1) * self->width + self->reach;
}

static void load_row(const label_rows *self, const skerry_array *labels, int64_t y) {
    const plane_view *plane = self->plane;
    const axis_view right = plane->right;
    uint64_t *to = row_at(self, y);
    if (y >= plane->down.drawn) return (void)memset(to, 0, right.drawn * sizeof *to);
    if (repeats_row(plane, y))
        return (void)memcpy(to, row_at(self, y - 1), right.drawn * sizeof *to);
    const size_t size = skerry_type_size(labels->type);
    const int64_t first = plane->first + offset_of(&plane->down, y);
    for (int64_t x = 0; x < right.drawn; x++)
        to[x] = bits_at(labels->data, size, first + offset_of(&right, x));
}

// A border also covers the background within reach, so that a tiny object is seen. It never covers
// another object, so two that touch show both colours.
static void draw_border_pixel(const label_rows *self, int64_t y, int64_t x, const uint8_t rgb[3]) {
    const plane_view *plane = self->plane;
    const int64_t reach = self->reach, last = MIN(x + reach, plane->right.drawn - 1);
    for (int64_t v = MAX(y - reach, 0); v <= MIN(y + reach, plane->down.drawn - 1); v++) {
        const uint64_t *labels = row_at(self, v);
        for (int64_t u = MAX(x - reach, 0); u <= last; u++)
            if (!labels[u] || (u == x && v == y))
                memcpy(plane->rgb + v * plane->row_bytes + 3 * u, rgb, 3);
    }
}

static bool draw_borders(const skerry_array *labels, const plane_view *plane) {
    const int64_t height = plane->down.drawn, width = plane->right.drawn;
    const int64_t reach = 1 + MIN(height, width) / SIDE_FOR_PIXEL;
    label_rows rows = {plane, reach, width + 2 * reach};
    rows.labels = calloc((2 * reach + 1) * rows.width, sizeof *rows.labels);
    if (!rows.labels) return FAIL("out of memory");
    for (int64_t y = 0; y < reach; y++) load_row(&rows, labels, y);
    uint64_t coloured = 0;
    uint8_t rgb[3] = {0};
    for (int64_t y = 0; y < height; y++) {
        load_row(&rows, labels, y + reach);
        const uint64_t *above = row_at(&rows, y - 1), *own = row_at(&rows, y),
                       *below = row_at(&rows, y + 1);
        for (int64_t x = 0; x < width; x++) {
            const uint64_t label = own[x];
            if (!label || (own[x - 1] == label && own[x + 1] == label && above[x] == label &&
                           below[x] == label))
                continue;
            if (label != coloured) colour_of(coloured = label, rgb);
            draw_border_pixel(&rows, y, x, rgb);
        }
    }
    free(rows.labels);
    return true;
}

bool draw_overlay(const drawing *self, backdrop under, picture *overlay) {
    const skerry_array *image = under.image;
    plane_view planes[3];
    const int count = lay_out_planes(self, overlay, planes), axes = self->labels->ndim;
    if (!count) return false;
    channel shown = {image, under.has_packed_colours, under.is_mask ? BRIGHTEST_IN_MASK : BRIGHTEST,
                     1, image->ndim > axes ? (int)image->shape[axes] : 1};
    for (int axis = 0; axis < axes; axis++) shown.pixels *= image->shape[axis];
    for (; shown.index < shown.count; shown.index++) {
        choose_contrast(&shown);
        for (int i = 0; i < count; i++) draw_channel(&shown, &planes[i]);
    }
    for (int i = 0; i < count; i++)
        if (!draw_borders(self->labels, &planes[i])) return false;
    return true;
}
