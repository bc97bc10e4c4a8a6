// Elements that stay in a file, and are read a stretch at a time.
#pragma once

#include "formats/files.h"
#include "formats/picture.h"

// Copies elements of a raster of one sample a pixel, wherever they are.
bool read_elements(const raster *from, int64_t first, int64_t count, void *to);

// Walks through the elements first..end-1 of such a raster, in as few pieces as it can:
//     for (raster_pieces piece = {raster, first, end}; next_piece(&piece);) ...
// A piece that cannot be read ends the walk early. Reading it again to label it reports that.
typedef struct {
    const raster *source;
    int64_t first, end, count;
    const void *data;
} raster_pieces;

bool next_piece(raster_pieces *piece);
