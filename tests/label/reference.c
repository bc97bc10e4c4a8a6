// The reference implementation.
#include "reference.h"

#include <stdlib.h>

void coordinates_of(const grid *image, int64_t pixel, int64_t at[3]) {
    for (int axis = image->axes - 1; axis >= 0; pixel /= image->shape[axis--])
        at[axis] = pixel % image->shape[axis];
}

// The neighbour of `at` in one of 27 directions, or -1.
static int64_t neighbour(const grid *image, const int64_t at[3], int direction) {
    int64_t pixel = 0;
    int moved = 0;
    for (int axis = 0; axis < image->axes; axis++, direction /= 3) {
        const int64_t length = image->shape[axis];
        int64_t next = at[axis] + direction % 3 - 1;
        moved += direction % 3 != 1;
        if (next < 0 || next >= length) {
            if (!(image->wrap >> axis & 1)) return -1;
            next = next < 0 ? length - 1 : 0;
        }
        pixel = pixel * length + next;
    }
    return moved <= image->connectivity ? pixel : -1;
}

static int directions(const grid *image) {
    return image->axes == 3 ? 27 : image->axes == 2 ? 9 : 3;
}

int64_t flood_label(const grid *image, const int *kinds, int64_t *labels) {
    int64_t *pending = malloc((image->pixels + 1) * sizeof *pending), count = 0;
    for (int64_t pixel = 0; pixel < image->pixels; pixel++) labels[pixel] = 0;
    for (int64_t seed = 0; seed < image->pixels; seed++) {
        if (!kinds[seed] || labels[seed]) continue;
        labels[seed] = ++count;
        pending[0] = seed;
        for (int64_t waiting = 1, at[3]; waiting;) {
            coordinates_of(image, pending[--waiting], at);
            for (int direction = 0; direction < directions(image); direction++) {
                const int64_t next = neighbour(image, at, direction);
                if (next < 0 || labels[next] || kinds[next] != kinds[seed]) continue;
                labels[next] = count;
                pending[waiting++] = next;
            }
        }
    }
    free(pending);
    return count;
}

typedef struct {
    int64_t area, label;
    int kind;
    bool spoilt;
} component;

int64_t drop_components(const grid *image, const int *kinds, int64_t *labels, int64_t count,
                        int64_t min_size, int64_t largest) {
    component *all = calloc(count + 1, sizeof *all);
    for (int64_t pixel = 0; pixel < image->pixels; pixel++) {
        all[labels[pixel]].area++;
        all[labels[pixel]].kind = kinds[pixel];
    }
    int64_t kept = 0;
    for (int64_t own = 1; own <= count; own++) {
        int64_t beaten_by = 0;
        for (int64_t other = 1; other <= count && beaten_by < largest; other++)
            beaten_by += all[other].kind == all[own].kind &&
                         (all[other].area > all[own].area ||
                          (all[other].area == all[own].area && other < own));
        if (all[own].area >= min_size && (!largest || beaten_by < largest)) all[own].label = ++kept;
    }
    for (int64_t pixel = 0; pixel < image->pixels; pixel++)
        labels[pixel] = all[labels[pixel]].label;
    free(all);
    return kept;
}

bool is_on_border(const grid *image, int64_t pixel) {
    int64_t at[3];
    coordinates_of(image, pixel, at);
    int ignored = -1; // a volume with an axis of length 1 is an image
    for (int axis = 0; axis < 3 && image->axes == 3; axis++)
        if (image->shape[axis] == 1 && (ignored < 0 || !(image->wrap >> axis & 1))) ignored = axis;
    for (int axis = 0; axis < image->axes; axis++)
        if (axis != ignored && !(image->wrap >> axis & 1) &&
            (at[axis] == 0 || at[axis] == image->shape[axis] - 1))
            return true;
    return false;
}

void flood_holes(const grid *image, int *kinds, int64_t limit) {
    grid faces = *image;
    faces.connectivity = 1;
    int *gaps = calloc(image->pixels + 1, sizeof *gaps);
    int64_t *labels = calloc(image->pixels + 1, sizeof *labels);
    for (int64_t pixel = 0; pixel < image->pixels; pixel++) gaps[pixel] = !kinds[pixel];
    component *holes = calloc(flood_label(&faces, gaps, labels) + 1, sizeof *holes);
    for (int64_t pixel = 0, at[3]; pixel < image->pixels; pixel++) {
        component *hole = &holes[labels[pixel]];
        hole->area++;
        hole->spoilt |= !gaps[pixel] || is_on_border(image, pixel);
        coordinates_of(image, pixel, at);
        for (int direction = 0; gaps[pixel] && direction < directions(image); direction++) {
            const int64_t next = neighbour(&faces, at, direction);
            if (next < 0 || !kinds[next]) continue;
            hole->spoilt |= hole->kind && hole->kind != kinds[next];
            hole->kind = kinds[next];
        }
    }
    for (int64_t pixel = 0; pixel < image->pixels; pixel++) {
        const component *hole = &holes[labels[pixel]];
        if (!hole->spoilt && hole->area <= limit) kinds[pixel] = hole->kind;
    }
    free(holes);
    free(labels);
    free(gaps);
}
