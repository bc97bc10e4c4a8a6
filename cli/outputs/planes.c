// The layout of a picture of labels.
#include "outputs/planes.h"

#include <math.h>
#include <string.h>

enum { GAP = 4, GAP_GREY = 64, MOST_STRETCH = 16, MOST_PLANE_STRETCH = 4 };
enum { ENLARGED_SIDE = 1280, MOST_ZOOM = 8 };

// Thick slices are stretched, so that a volume keeps its proportions. Thin ones stretch the other
// two axes, which costs more.
static void keep_proportions(const geometry *shape, axis_view axes[3]) {
    const double stated = fmin(shape->spacing[AXIS_Y], shape->spacing[AXIS_X]);
    const double in_plane = stated > 0 ? stated : 1, depth = shape->spacing[AXIS_Z];
    const double finest =
        depth > 0 ? fmin(in_plane, fmax(depth, in_plane / MOST_PLANE_STRETCH)) : in_plane;
    for (int i = 0; i < 3; i++) {
        const double stretch = fmin(fmax(shape->spacing[i] / finest, 1), MOST_STRETCH);
        axes[i].drawn = llround((double)axes[i].length * stretch);
        // A body is drawn with its head and its face upwards.
        axes[i].upwards = shape->space == SPACE_BODY && i != AXIS_X && shape->steps[i][2 - i] >= 0;
    }
}

// Gives the picture's height and width.
static void measure_picture(const drawing *self, axis_view axes[3], int64_t size[2]) {
    const skerry_array *labels = self->labels;
    for (int64_t i = 2, step = 1; i >= 0; step *= axes[i--].length) {
        const int64_t length = i + labels->ndim >= 3 ? labels->shape[i + labels->ndim - 3] : 1;
        axes[i] = (axis_view){length, step, length};
    }
    const axis_view *z = &axes[0], *y = &axes[1], *x = &axes[2];
    const bool volume = z->length > 1;
    if (volume) keep_proportions(&self->shape, axes);
    const int64_t longest = MAX(MAX(z->drawn, y->drawn), MAX(x->drawn, 1));
    const int64_t zoom = MIN(ENLARGED_SIDE / (volume ? 2 : 1) / longest, MOST_ZOOM);
    for (int i = 0; self->enlarges && zoom > 1 && i < 3; i++) axes[i].drawn *= zoom;
    size[0] = volume ? MAX(y->drawn, z->drawn) : y->drawn;
    size[1] = volume ? 2 * (x->drawn + GAP) + y->drawn : x->drawn;
}

double drawing_bytes(const drawing *self) {
    axis_view axes[3];
    int64_t size[2];
    measure_picture(self, axes, size);
    return 3 * (double)size[0] * (double)size[1];
}

int lay_out_planes(const drawing *self, picture *result, plane_view planes[3]) {
    axis_view axes[3];
    int64_t size[2];
    measure_picture(self, axes, size);
    if (!axes[0].length || !axes[1].length || !axes[2].length)
        return FAIL("it has no pixels to draw");
    const bool volume = axes[AXIS_Z].length > 1;
    raster *canvas = add_raster(result, SKERRY_UINT8, 2, size);
    if (!canvas) return 0;
    canvas->model = MODEL_RGB;
    canvas->samples = 3;
    if (!volume) canvas->geometry.orientation = self->shape.orientation;
    uint8_t *rgb = canvas->data = allocate(raster_bytes(canvas), 1);
    if (!rgb) return 0;
    if (volume) memset(rgb, GAP_GREY, raster_bytes(canvas));
    const int count = volume ? 3 : 1;
    for (int across = 0; across < count; across++) {
        planes[across] = (plane_view){axes[across == AXIS_Z ? AXIS_Y : AXIS_Z],
                                      axes[across == AXIS_X ? AXIS_Y : AXIS_X],
                                      axes[across].length / 2 * axes[across].step,
                                      rgb + 3 * (axes[AXIS_X].drawn + GAP) * across, 3 * size[1]};
        planes[across].right.upwards = false;
    }
    return count;
}
