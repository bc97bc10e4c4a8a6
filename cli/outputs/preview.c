// A colour picture of labels.
#include "outputs/preview.h"

#include <math.h>
#include <string.h>

enum { GAP = 4, GAP_GREY = 64, MOST_STRETCH = 16 };

// A colour depends on the label alone. Hue, brightness and paleness cycle with the prime periods
// 479, 79 and 97, so 3.6 million labels in a row all differ. Each step is near a golden section of
// its period, which keeps successive labels far apart. The background is black.
static void colour_of(uint64_t label, uint8_t rgb[3]) {
    const int high = 255 - (int)((label - 1) % 79 * 30 % 79), low = (int)(label % 97 * 60 % 97);
    const int span = high - low, hue = (int)((label - 1) % 479 * 183 % 479) * 6 * span / 479;
    const int rising = low + hue % span, falling = high - hue % span;
    const int sectors[6][3] = {{high, rising, low},  {falling, high, low}, {low, high, rising},
                               {low, falling, high}, {rising, low, high},  {high, low, falling}};
    for (int c = 0; c < 3; c++) rgb[c] = label ? sectors[hue / span][c] : 0;
}

// One axis of the labels, as it is drawn.
typedef struct {
    int64_t length, step; // in elements
    int64_t drawn;        // pixels
    bool upwards;
} axis_view;

static int64_t offset_of(const axis_view *axis, int64_t pixel) {
    if (axis->drawn == axis->length) return pixel * axis->step;
    const double index = ((double)pixel + 0.5) * (double)axis->length / (double)axis->drawn;
    return (int64_t)index * axis->step;
}

// Draws the slice through the middle of `across_slice`.
static void draw_slice(const skerry_array *labels, const axis_view *down, const axis_view *right,
                       const axis_view *across_slice, uint8_t *to, int64_t row_bytes) {
    const size_t size = skerry_type_size(labels->type);
    uint64_t previous = 0;
    uint8_t colour[3] = {0};
    for (int64_t y = 0; y < down->drawn; y++, to += row_bytes) {
        const int64_t row = across_slice->length / 2 * across_slice->step +
                            offset_of(down, down->upwards ? down->drawn - 1 - y : y);
        for (int64_t x = 0; x < right->drawn; x++) {
            const uint64_t label = bits_at(labels->data, size, row + offset_of(right, x));
            if (label != previous) colour_of(previous = label, colour);
            memcpy(to + 3 * x, colour, 3);
        }
    }
}

// Thick slices are stretched, so that a volume keeps its proportions.
static void keep_proportions(const geometry *shape, axis_view axes[3]) {
    const double stated = fmin(shape->spacing[AXIS_Y], shape->spacing[AXIS_X]);
    const double finest = stated > 0 ? stated : 1;
    for (int i = 0; i < 3; i++) {
        const double stretch = fmin(fmax(shape->spacing[i] / finest, 1), MOST_STRETCH);
        axes[i].drawn = llround((double)axes[i].length * stretch);
        // A body is drawn with its head and its face upwards.
        axes[i].upwards = shape->space == SPACE_BODY && i != AXIS_X && shape->steps[i][2 - i] >= 0;
    }
}

// Gives the canvas's height and width.
static void lay_out(const skerry_array *labels, const geometry *shape, axis_view axes[3],
                    int64_t size[2]) {
    for (int64_t i = 2, step = 1; i >= 0; step *= axes[i--].length) {
        const int64_t length = i + labels->ndim >= 3 ? labels->shape[i + labels->ndim - 3] : 1;
        axes[i] = (axis_view){length, step, length};
    }
    const axis_view *z = &axes[0], *y = &axes[1], *x = &axes[2];
    const bool volume = z->length > 1;
    if (volume) keep_proportions(shape, axes);
    size[0] = volume ? MAX(y->drawn, z->drawn) : y->drawn;
    size[1] = volume ? 2 * (x->drawn + GAP) + y->drawn : x->drawn;
}

double preview_bytes(const skerry_array *labels, const geometry *shape) {
    axis_view axes[3];
    int64_t size[2];
    lay_out(labels, shape, axes, size);
    return 3 * (double)size[0] * (double)size[1];
}

bool draw_preview(const skerry_array *labels, const geometry *shape, picture *preview) {
    axis_view axes[3];
    int64_t size[2];
    lay_out(labels, shape, axes, size);
    const axis_view *z = &axes[0], *y = &axes[1], *x = &axes[2];
    if (!z->length || !y->length || !x->length) return FAIL("it has no pixels to draw");
    const bool volume = z->length > 1;
    raster *canvas = add_raster(preview, SKERRY_UINT8, 2, size);
    if (!canvas) return false;
    canvas->model = MODEL_RGB;
    canvas->samples = 3;
    if (!volume) canvas->geometry.orientation = shape->orientation;
    uint8_t *to = canvas->data = allocate(raster_bytes(canvas), 1);
    if (!to) return false;
    if (volume) {
        memset(to, GAP_GREY, raster_bytes(canvas));
        draw_slice(labels, z, x, y, to + 3 * (x->drawn + GAP), 3 * size[1]);
        draw_slice(labels, z, y, x, to + 6 * (x->drawn + GAP), 3 * size[1]);
    }
    draw_slice(labels, y, x, z, to, 3 * size[1]);
    return true;
}
