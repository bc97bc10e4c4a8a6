// Writing PNG: the chunks through libpng, and the pixels through zlib.
//
// A row of a label image mostly repeats the one above, so its differences from that row are long
// runs of zeros, and a search for other matches finds little. libpng can be set up that way too,
// but it subtracts a byte at a time and cannot flush as below.
#include "formats/codecs.h"
#include "formats/mark.h"
#include "formats/png_shared.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

// Sliding zlib's window costs about as much as finding the runs. It first happens just before
// 64 KiB, and a full flush before that point starts the window afresh instead.
enum { PIECE = 60 << 10, MEMORY_LEVEL = 5 };

typedef struct {
    FILE *file;
    const picture *content;
    int depth;
    uint8_t *rows; // room for two
    size_t row_bytes;
    png_structp png;
    png_infop info;
    z_stream zlib;
    size_t filled;
    uint8_t piece[PIECE], chunk[PIECE];
} png_writer;

static void store_bytes(png_structp png, png_bytep data, size_t size) {
    if (!write_bytes(png_get_io_ptr(png), data, size)) png_longjmp(png, 1);
}

static void set_palette(const png_writer *writer, const display *shown) {
    png_color colours[PNG_MAX_PALETTE_LENGTH];
    png_byte alphas[PNG_MAX_PALETTE_LENGTH];
    const int shift = shown->palette_ceiling > UINT8_MAX ? 8 : 0;
    for (int i = 0; i < shown->palette_size; i++) {
        const uint16_t *rgb = shown->palette[i].rgb;
        colours[i] = (png_color){rgb[0] >> shift, rgb[1] >> shift, rgb[2] >> shift};
        alphas[i] = shown->palette[i].alpha;
    }
    png_set_PLTE(writer->png, writer->info, colours, shown->palette_size);
    if (transparent_entry(shown) >= 0)
        png_set_tRNS(writer->png, writer->info, alphas, shown->palette_size, NULL);
}

// In PNG the levels of a grey palette are the values, so a grey lookup table is left out.
static bool is_indexed(const raster *source) {
    return source->model == MODEL_PALETTE && source->type == SKERRY_UINT8 && source->samples == 1 &&
           !(source->display.is_lookup_table && palette_is_grey(&source->display));
}

static void write_header(const png_writer *writer) {
    const raster *source = writer->content->rasters;
    const bool indexed = is_indexed(source);
    const int direct = (source->model == MODEL_RGB ? PNG_COLOR_MASK_COLOR : 0) |
                       (source->alpha_sample ? PNG_COLOR_MASK_ALPHA : 0);
    png_set_user_limits(writer->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(writer->png, writer->info, raster_length(source, 0), raster_length(source, 1),
                 writer->depth, indexed ? PNG_COLOR_TYPE_PALETTE : direct, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (indexed) set_palette(writer, &source->display);
    set_png_geometry(writer->png, writer->info, &source->geometry);
    png_write_info(writer->png, writer->info);
}

// Gives row `y` with the depth and byte order of the file, or NULL if a value does not fit.
static const uint8_t *encode_row(const png_writer *writer, int64_t y) {
    const raster *source = writer->content->rasters;
    const int64_t count = raster_length(source, 0) * source->samples;
    uint8_t *row = writer->rows + y % 2 * writer->row_bytes;
    const uint8_t *from = (uint8_t *)source->data + y * count * skerry_type_size(source->type);
    if (source->type == SKERRY_UINT8) return from;
    if (source->type == SKERRY_BOOL) return bool_to_black_and_white(row, from, count);
    uint16_t *to = (uint16_t *)row;
    if (source->type == SKERRY_UINT16) {
        memcpy(to, from, count * sizeof *to);
    } else {
        for (double_blocks block = {from, source->type, count}; next_doubles(&block);) {
            for (int64_t i = 0; i < block.count; i++) {
                const double value = block.values[i];
                if (!(value >= 0 && value <= UINT16_MAX && value == (uint16_t)value)) {
                    set_failure(".png holds whole numbers from 0 to 65535, not %.17g; "
                                ".tif and .npy do",
                                value);
                    return NULL;
                }
                to[block.first + i] = (uint16_t)value;
            }
        }
    }
    swap_bytes(to, sizeof *to, count);
    return row;
}

static void compress_piece(png_writer *writer, int flush) {
    z_stream *zlib = &writer->zlib;
    zlib->next_in = writer->piece;
    zlib->avail_in = writer->filled;
    writer->filled = 0;
    for (bool full = true; full;) {
        deflate(zlib, flush); // it fails only on misuse
        full = !zlib->avail_out;
        if (!full && flush != Z_FINISH) return;
        png_write_chunk(writer->png, (png_const_bytep) "IDAT", writer->chunk,
                        PIECE - zlib->avail_out);
        zlib->next_out = writer->chunk;
        zlib->avail_out = PIECE;
    }
}

static void put_differences(png_writer *writer, const uint8_t *row, const uint8_t *above,
                            size_t size) {
    for (size_t count; size; size -= count, row += count, above += count) {
        if (writer->filled == PIECE) compress_piece(writer, Z_FULL_FLUSH);
        count = MIN(size, PIECE - writer->filled);
        uint8_t *restrict to = writer->piece + writer->filled;
        for (size_t i = 0; i < count; i++) to[i] = row[i] - above[i];
        writer->filled += count;
    }
}

// The last chunk before IEND is a text whose mark holds the chunk's own place in the file.
typedef struct {
    char keyword[sizeof "Software"];
    file_mark mark;
} mark_chunk;

enum { MARK_BYTES = sizeof(mark_chunk) - 1, CHUNK_HEAD = 8, CHUNK_TAIL = 4 };

static mark_chunk mark_at(uint64_t offset) { return (mark_chunk){"Software", make_mark(offset)}; }

bool is_marked_png(const uint8_t *bytes, size_t size) {
    const size_t last_chunks = MARK_BYTES + 2 * (CHUNK_HEAD + CHUNK_TAIL);
    if (size < last_chunks) return false;
    const mark_chunk expected = mark_at(size - last_chunks);
    return !memcmp(bytes + size - last_chunks + CHUNK_HEAD, &expected, MARK_BYTES);
}

static bool encode(png_writer *writer) {
    if (setjmp(png_jmpbuf(writer->png))) return false;
    png_set_write_fn(writer->png, writer->file, store_bytes, NULL);
    write_header(writer);
    writer->zlib.next_out = writer->chunk;
    writer->zlib.avail_out = PIECE;
    const uint8_t *above = memset(writer->rows + writer->row_bytes, 0, writer->row_bytes);
    for (int64_t y = 0; y < raster_length(writer->content->rasters, 1); y++) {
        const uint8_t *row = encode_row(writer, y);
        if (!row) return false;
        put_differences(writer, &(uint8_t){PNG_FILTER_VALUE_UP}, &(uint8_t){0}, 1);
        put_differences(writer, row, above, writer->row_bytes);
        above = row;
    }
    compress_piece(writer, Z_FINISH);
    const mark_chunk mark = mark_at(ftello(writer->file));
    png_write_chunk(writer->png, (png_const_bytep) "tEXt", (png_const_bytep)&mark, MARK_BYTES);
    png_write_chunk(writer->png, (png_const_bytep) "IEND", NULL, 0);
    return true;
}

bool write_png(FILE *file, const picture *content) {
    const raster *source = content->rasters;
    const int64_t width = raster_length(source, 0), height = raster_length(source, 1);
    if (width * height != raster_pixels(source))
        return FAIL(".png holds one 2D image, not a stack; .tif, .nii.gz and .npy hold this");
    if (width > PNG_UINT_31_MAX || height > PNG_UINT_31_MAX)
        return FAIL("it is too large for .png; .npy holds it");
    const bool narrow = source->type == SKERRY_UINT8 || source->type == SKERRY_BOOL;
    png_writer writer = {file, content, narrow ? 8 : 16};
    writer.row_bytes = width * source->samples * writer.depth / 8;
    writer.rows = allocate(2, writer.row_bytes);
    writer.png = png_create_write_struct(PNG_LIBPNG_VER_STRING, "libpng", on_error, ignore_warning);
    writer.info = png_create_info_struct(writer.png);
    const int status =
        deflateInit2(&writer.zlib, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, MEMORY_LEVEL, Z_RLE);
    const bool done =
        writer.info && writer.rows && status == Z_OK ? encode(&writer) : FAIL("out of memory");
    deflateEnd(&writer.zlib);
    png_destroy_write_struct(&writer.png, &writer.info);
    free(writer.rows);
    return done;
}
