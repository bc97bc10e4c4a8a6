// Putting elements into C order from Fortran order, which is that with the axes reversed.
#include "formats/reading.h"
#include "formats/stored.h"

#include <stdlib.h>

enum { TILE = 32 };

// Transposes one plane in tiles, so that both sides stay in the cache.
static void transpose(void *to, int64_t to_step, const void *from, int64_t from_step, int64_t rows,
                      int64_t columns, size_t size) {
    for (int64_t top = 0; top < rows; top += TILE)
        for (int64_t left = 0; left < columns; left += TILE)
            for (int64_t y = top; y < MIN(top + TILE, rows); y++)
                for (int64_t x = left; x < MIN(left + TILE, columns); x++)
                    set_bits_at(to, size, y * to_step + x, bits_at(from, size, x * from_step + y));
}

// Each index into the inner axes gives one plane of the first axis against the last.
static void reorder(uint8_t *to, const raster *from) {
    const size_t size = skerry_type_size(from->type);
    const int64_t pixels = raster_pixels(from);
    const int64_t rows = from->shape[0], columns = raster_length(from, 0);
    for (int64_t plane = 0; plane < pixels / rows / columns; plane++) {
        int64_t stored_plane = 0, rest = plane;
        for (int axis = from->ndim - 2; axis > 0; rest /= from->shape[axis--])
            stored_plane = stored_plane * from->shape[axis] + rest % from->shape[axis];
        transpose(to + plane * columns * size, pixels / rows,
                  (uint8_t *)from->data + stored_plane * rows * size, pixels / columns, rows,
                  columns, size);
    }
}

// A box of a raster that is in a file. `box` has its shape, and its elements while they are moved.
typedef struct {
    const raster *whole;
    int64_t first[SKERRY_MAX_AXES];
    raster box;
} window;

// Reads the box from the stored raster or, given a file, writes it there in C order. Either way it
// goes in runs, which take in one more axis for each that the box spans.
static bool transfer(const window *at, uint8_t *data, FILE *to) {
    const raster *whole = at->whole;
    const int64_t size = (int64_t)skerry_type_size(whole->type), pixels = raster_pixels(&at->box);
    const int fastest = to ? whole->ndim - 1 : 0, step = to ? -1 : 1;
    int64_t run = 1;
    for (int i = 0, axis = fastest; i < whole->ndim; i++, axis += step) {
        run *= at->box.shape[axis];
        if (at->box.shape[axis] < whole->shape[axis]) break;
    }
    for (int64_t done = 0; done < pixels; done += run) {
        int64_t place = 0, stride = 1, rest = done;
        for (int i = 0, axis = fastest; i < whole->ndim; i++, axis += step) {
            place += (at->first[axis] + rest % at->box.shape[axis]) * stride;
            rest /= at->box.shape[axis];
            stride *= whole->shape[axis];
        }
        if (to ? !write_at(fileno(to), place * size, data + done * size, run * size)
               : !read_elements(whole, place, run, data + done * size))
            return false;
    }
    return true;
}

// Halves the axis that shortens the runs on both sides least, until a box fits in `bytes`.
static bool copy_reordered(window at, uint8_t *buffers, size_t bytes, FILE *to) {
    if (raster_bytes(&at.box) <= bytes) {
        at.box.data = buffers;
        if (!transfer(&at, buffers, NULL)) return false;
        reorder(buffers + bytes, &at.box);
        return transfer(&at, buffers + bytes, to);
    }
    const int64_t pixels = raster_pixels(&at.box);
    int64_t before = 1, best = 0;
    int cut = 0;
    for (int axis = 0; axis < at.box.ndim; before *= at.box.shape[axis++]) {
        const int64_t shorter_run = MIN(before * at.box.shape[axis], pixels / before);
        if (at.box.shape[axis] < 2 || shorter_run <= best) continue;
        best = shorter_run;
        cut = axis;
    }
    window second = at;
    at.box.shape[cut] /= 2;
    second.first[cut] += at.box.shape[cut];
    second.box.shape[cut] -= at.box.shape[cut];
    return copy_reordered(at, buffers, bytes, to) && copy_reordered(second, buffers, bytes, to);
}

static bool reorder_in_file(const read_options *options, raster *target) {
    enum { ENOUGH_BYTES = 256 << 20 };
    const size_t bytes = ROUND_UP((size_t)MIN(options->buffer_bytes / 2 + 1, ENOUGH_BYTES), 8);
    uint8_t *buffers = allocate(2, bytes);
    FILE *copy = buffers ? open_temporary(options->temporary_folder) : NULL;
    const bool done = copy && copy_reordered((window){target, {0}, *target}, buffers, bytes, copy);
    free(buffers);
    fclose(target->stored.file);
    target->stored = (stored_elements){copy};
    return done;
}

bool reorder_from_fortran(file_reading *in, raster *target) {
    if (target->ndim < 2 || !raster_pixels(target)) return true;
    if (target->stored.file) return reorder_in_file(in->options, target);
    if (!in->options->claim(in->options->owner, 0, (double)raster_bytes(target))) return false;
    uint8_t *to = allocate(raster_bytes(target), 1);
    if (!to) return false;
    reorder(to, target);
    replace_data(target, to, target->type);
    return true;
}
