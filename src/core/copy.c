// Copies strided arrays in an order that uses whole cache lines on both sides.
#include "core/copy.h"

#include "core/basics.h"
#include "skerry.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t length, to, from; // the last two are strides
} axis;

// Memory is quickest in bursts of several cache lines, so tiles are taken in bands.
enum { LINE_BYTES = 64, BAND_BYTES = 1024, SHORT_LINE = 16 };

SK_INLINE void copy_lines(char *to, const char *from, axis across, axis along, int64_t size) {
    for (int64_t line = 0; line < across.length; line++) {
        char *target = to + line * across.to;
        const char *source = from + line * across.from;
        if (along.to == size && along.from == size) {
            memcpy(target, source, along.length * size);
            continue;
        }
#pragma GCC unroll 8
        for (int64_t i = 0; i < along.length; i++)
            memcpy(target + i * along.to, source + i * along.from, size);
    }
}

// Interleaves the two halves of a tile, which rotates the bits of each element's index by one.
// The compiler vectorises this.
SK_INLINE void riffle(char *restrict to, const char *restrict from, int64_t count, int64_t size) {
    for (int64_t i = 0; i < count / 2; i++) {
        memcpy(to + 2 * i * size, from + i * size, size);
        memcpy(to + (2 * i + 1) * size, from + (count / 2 + i) * size, size);
    }
}

SK_INLINE void copy_part_of_line(char *to, const char *from, int64_t bytes) {
    if (bytes == LINE_BYTES)
        memcpy(to, from, LINE_BYTES);
    else
        memcpy(to, from, bytes);
}

// The source is contiguous `across` and the target `along`, and both fit in a cache line. The
// processor cannot foresee the lines of the tiles that follow `along`, so they are asked for here.
SK_INLINE void transpose_tile(char *to, const char *from, axis across, axis along, int64_t size) {
    const int64_t side = LINE_BYTES / size;
    _Alignas(LINE_BYTES) char tiles[2][LINE_BYTES * LINE_BYTES];
    for (int64_t i = 0; i < along.length; i++) {
        copy_part_of_line(tiles[0] + i * LINE_BYTES, from + i * along.from, across.length * size);
        const uintptr_t next = (uintptr_t)from + (i + 2 * side) * along.from;
        __builtin_prefetch((const void *)next, 0, 2);
        __builtin_prefetch((const void *)(next + LINE_BYTES - 1), 0, 2);
    }
    int latest = 0;
    for (int64_t moved = 1; moved < side; moved *= 2, latest = !latest)
        riffle(tiles[!latest], tiles[latest], side * side, size);
    for (int64_t i = 0; i < across.length; i++) {
        copy_part_of_line(to + i * across.to, tiles[latest] + i * LINE_BYTES, along.length * size);
        __builtin_prefetch((const void *)((uintptr_t)to + i * across.to + 2 * LINE_BYTES), 1, 2);
    }
}

// Tile by tile.
SK_INLINE void copy_band(char *to, const char *from, axis across, axis along, int64_t size) {
    const int64_t side = LINE_BYTES / size;
    const bool transposes = along.to == size && across.from == size;
    for (int64_t j = 0; j < along.length; j += side)
        for (int64_t i = 0; i < across.length; i += side) {
            const axis rows = {SK_MIN(side, across.length - i), across.to, across.from};
            const axis columns = {SK_MIN(side, along.length - j), along.to, along.from};
            char *target = to + i * across.to + j * along.to;
            const char *source = from + i * across.from + j * along.from;
            const bool is_tall = rows.length > columns.length;
            if (transposes && 4 * rows.length * columns.length >= side * side)
                transpose_tile(target, source, rows, columns, size);
            else
                copy_lines(target, source, is_tall ? columns : rows, is_tall ? rows : columns,
                           size);
        }
}

SK_INLINE void copy_plane(char *to, const char *from, axis across, axis along, int64_t size) {
    if (along.length >= SHORT_LINE && llabs(along.from) <= llabs(across.from)) {
        copy_lines(to, from, across, along, size);
        return;
    }
    for (int64_t i = 0, lines = BAND_BYTES / size; i < across.length; i += lines) {
        const axis band = {SK_MIN(lines, across.length - i), across.to, across.from};
        copy_band(to + i * across.to, from + i * across.from, band, along, size);
    }
}

// The last axis is the outermost.
static void copy_axes(char *to, const char *from, const axis *axes, int count, int64_t size) {
    const axis outer = axes[count - 1];
    if (count > 2)
        for (int64_t i = 0; i < outer.length; i++)
            copy_axes(to + i * outer.to, from + i * outer.from, axes, count - 1, size);
    else if (size == 1)
        copy_plane(to, from, outer, axes[0], 1);
    else if (size == 2)
        copy_plane(to, from, outer, axes[0], 2);
    else if (size == 4)
        copy_plane(to, from, outer, axes[0], 4);
    else
        copy_plane(to, from, outer, axes[0], 8);
}

static void swap(axis *a, axis *b) {
    const axis first = *a;
    *a = *b;
    *b = first;
}

void sk_copy_elements(char *to, const int64_t *to_strides, const char *from,
                      const int64_t *from_strides, const int64_t *shape, int axes, int64_t size) {
    axis order[SKERRY_MAX_AXES];
    int count = 0;
    for (int i = axes - 1; i >= 0; i--) {
        const axis next = {shape[i], to_strides[i], from_strides[i]};
        axis *last = &order[count ? count - 1 : 0];
        if (count && next.to == last->to * last->length && next.from == last->from * last->length)
            last->length *= next.length;
        else if (next.length > 1)
            order[count++] = next;
    }
    // The target's shortest stride comes first, and the source's shortest among the rest second.
    for (int i = 1; i < count; i++)
        if (llabs(order[i].to) < llabs(order[0].to)) swap(&order[0], &order[i]);
    for (int i = 2; i < count; i++)
        if (llabs(order[i].from) < llabs(order[1].from)) swap(&order[1], &order[i]);
    for (; count < 2; count++) order[count] = (axis){1, 0, count ? order[0].from : 0};
    copy_axes(to, from, order, count, size);
}
