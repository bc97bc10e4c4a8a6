// Elements that stay in a file, and are read a stretch at a time.
#include "formats/stored.h"

#include <string.h>

bool read_elements(const raster *from, int64_t first, int64_t count, void *to) {
    const int64_t size = (int64_t)skerry_type_size(from->type);
    if (!from->stored.file)
        return memcpy(to, (const char *)from->data + first * size, count * size);
    if (!read_at(fileno(from->stored.file), from->stored.offset + first * size, to, count * size))
        return false;
    if (from->stored.swapped) swap_bytes(to, size, count);
    return true;
}

bool next_piece(raster_pieces *piece) {
    static _Thread_local uint64_t buffer[1 << 13];
    const raster *source = piece->source;
    const int64_t size = (int64_t)skerry_type_size(source->type);
    piece->first += piece->count;
    piece->count = piece->end - piece->first;
    if (!piece->count) return false;
    if (!source->stored.file) {
        piece->data = (const char *)source->data + piece->first * size;
        return true;
    }
    piece->count = MIN(piece->count, (int64_t)sizeof buffer / size);
    piece->data = buffer;
    return read_elements(source, piece->first, piece->count, buffer);
}
