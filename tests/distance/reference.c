// The reference implementations.
#include "reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int64_t pixel_along(const grid *image, int64_t pixel, const int64_t way[3]) {
    int64_t at[3], found = 0;
    coordinates_of(image, pixel, at);
    for (int axis = 0; axis < image->axes; axis++)
        found = found * image->shape[axis] +
                (at[axis] + way[axis] + image->shape[axis]) % image->shape[axis];
    return found;
}

// ---- Distances ----

static measured search_along(const grid *image, const int *kinds, const measured *before,
                             int64_t pixel, int axis, int64_t weight) {
    int64_t at[3], stride = 1;
    coordinates_of(image, pixel, at);
    for (int later = axis + 1; later < image->axes; later++) stride *= image->shape[later];
    const int64_t length = image->shape[axis];
    measured best = before[pixel];
    for (int64_t steps = 1; steps < length && weight * steps * steps <= best.square; steps++)
        for (int64_t way = -steps; way <= steps; way += 2 * steps) {
            const int64_t to = at[axis] + way, within = to < 0         ? to + length
                                                        : to >= length ? to - length
                                                                       : to;
            if (to != within && !(image->wrap >> axis & 1)) continue;
            const int64_t other = pixel + (within - at[axis]) * stride;
            measured next = kinds[other] == kinds[pixel] ? before[other] : (measured){0};
            if (next.square == INT64_MAX) continue;
            next.square += weight * steps * steps;
            next.way[axis] = way;
            if (next.square < best.square || (next.square == best.square && way < 0)) best = next;
        }
    return best;
}

void search_distances(const grid *image, const int *kinds, const int64_t weights[3],
                      measured *found) {
    measured *before = calloc(image->pixels + 1, sizeof *before);
    for (int64_t pixel = 0; pixel < image->pixels; pixel++) found[pixel] = (measured){INT64_MAX};
    for (int axis = image->axes - 1; axis >= 0; axis--) {
        memcpy(before, found, image->pixels * sizeof *found);
        for (int64_t pixel = 0; pixel < image->pixels; pixel++)
            found[pixel] = search_along(image, kinds, before, pixel, axis, weights[axis]);
    }
    free(before);
}

// ---- The watershed ----

typedef struct {
    const grid *image;
    const landscape *land;
    int64_t *parent, *level; // -1 until they are known
} flooding;

// Lists a pixel's neighbours in C order. A step off the image stays on its edge.
static int list_neighbours(const flooding *f, int64_t pixel, int64_t neighbours[27]) {
    const grid *image = f->image;
    int64_t at[3], moved[27] = {0}, offsets[27] = {0}, stride = image->pixels;
    int count = 1, kept = 0;
    coordinates_of(image, pixel, at);
    for (int axis = 0; axis < image->axes; axis++) {
        const int64_t length = image->shape[axis];
        stride /= length;
        if (length == 1) continue;
        for (int i = (count *= 3) - 1; i >= 0; i--) {
            int64_t to = at[axis] + i % 3 - 1;
            if (to < 0 || to == length)
                to = image->wrap >> axis & 1 ? length - 1 - at[axis] : at[axis];
            moved[i] = moved[i / 3] + (i % 3 != 1);
            offsets[i] = offsets[i / 3] + (to - at[axis]) * stride;
        }
    }
    for (int i = 0; i < count; i++)
        if (offsets[i] && moved[i] <= image->connectivity &&
            f->land->kinds[pixel + offsets[i]] == f->land->kinds[pixel])
            neighbours[kept++] = pixel + offsets[i];
    return kept;
}

static bool is_marked(const flooding *f, int64_t pixel) {
    return f->land->markers && f->land->markers[pixel];
}

// Lists the pixels that have a way down, or are markers, as the first level. Returns their number.
static int64_t descend(const flooding *f, int64_t *queue) {
    const long double *heights = f->land->heights;
    int64_t count = 0, neighbours[27];
    for (int64_t pixel = 0; pixel < f->image->pixels; pixel++) {
        int64_t lowest = pixel;
        for (int i = 0, n = f->land->kinds[pixel] && !is_marked(f, pixel)
                                ? list_neighbours(f, pixel, neighbours)
                                : 0;
             i < n; i++)
            if (heights[neighbours[i]] < heights[lowest]) lowest = neighbours[i];
        f->parent[pixel] = lowest;
        f->level[pixel] =
            f->land->kinds[pixel] && (lowest != pixel || is_marked(f, pixel)) ? 0 : -1;
        if (!f->level[pixel]) queue[count++] = pixel;
    }
    return count;
}

static void cross_plateaus(const flooding *f, int64_t *queue, int64_t end) {
    int64_t neighbours[27];
    for (int64_t next = 0; next < end; next++) {
        const int64_t pixel = queue[next];
        for (int i = 0, n = list_neighbours(f, pixel, neighbours); i < n; i++) {
            const int64_t other = neighbours[i];
            if (f->land->heights[other] != f->land->heights[pixel]) continue;
            if (f->level[other] < 0) {
                f->level[queue[end++] = other] = f->level[pixel] + 1;
                f->parent[other] = pixel;
            }
            if (f->level[other] == f->level[pixel] + 1 && pixel < f->parent[other])
                f->parent[other] = pixel;
        }
    }
}

static int64_t root_of(const flooding *f, int64_t pixel) {
    while (f->parent[pixel] != pixel) pixel = f->parent[pixel] = f->parent[f->parent[pixel]];
    return pixel;
}

static const long double *sorted_heights;

static int compare_pixels(const void *left, const void *right) {
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    if (sorted_heights[a] != sorted_heights[b])
        return sorted_heights[a] < sorted_heights[b] ? -1 : 1;
    return (a > b) - (a < b);
}

static void join_over(const flooding *f, int64_t pass, int64_t below) {
    const landscape *land = f->land;
    int64_t stays = root_of(f, pass), goes = root_of(f, below);
    if (is_marked(f, stays) == is_marked(f, goes) ? compare_pixels(&goes, &stays) < 0
                                                  : is_marked(f, goes)) {
        stays = goes;
        goes = root_of(f, pass);
    }
    const long double bottom = land->heights[goes];
    if (land->markers
            ? !is_marked(f, goes)
            : bottom == land->heights[pass] ||
                  land->heights[pass] - bottom <= land->prominence + land->share * fabsl(bottom))
        f->parent[goes] = stays;
}

// Lets the water rise, pixel by pixel.
static void join_basins(const flooding *f, int64_t *order) {
    int64_t count = 0, neighbours[27];
    for (int64_t pixel = 0; pixel < f->image->pixels; pixel++)
        if (f->land->kinds[pixel]) order[count++] = pixel;
    sorted_heights = f->land->heights;
    qsort(order, count, sizeof *order, compare_pixels);
    for (const int64_t *pass = order; pass < order + count; pass++) {
        int below = 0;
        for (int i = 0, n = list_neighbours(f, *pass, neighbours); i < n; i++)
            if (compare_pixels(&neighbours[i], pass) < 0 &&
                root_of(f, neighbours[i]) != root_of(f, *pass))
                neighbours[below++] = neighbours[i];
        qsort(neighbours, below, sizeof *neighbours, compare_pixels);
        for (int i = 0; i < below; i++) join_over(f, *pass, neighbours[i]);
    }
}

int64_t flood_basins(const grid *image, const landscape *land, int64_t *labels) {
    int64_t *memory = calloc(3 * image->pixels + 1, sizeof *memory),
            *list = memory + 2 * image->pixels, count = 0;
    const flooding f = {image, land, memory, memory + image->pixels};
    cross_plateaus(&f, list, descend(&f, list));
    join_basins(&f, list);
    memset(list, 0, image->pixels * sizeof *list);
    for (int64_t pixel = 0; pixel < image->pixels; pixel++) {
        const int64_t root = root_of(&f, pixel);
        if (land->kinds[pixel] && !list[root])
            list[root] = land->markers ? land->markers[root] : ++count;
        labels[pixel] = list[root];
    }
    free(memory);
    return count;
}
