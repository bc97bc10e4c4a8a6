// One page of a TIFF file: its kind of pixels, and their decoding from strips or tiles.
#include "formats/tiff_shared.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static uint16_t short_field(TIFF *tiff, uint32_t tag, uint16_t otherwise) {
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag, uint32_t otherwise) {
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

// Colour spaces such as YCbCr, CMYK and Lab, which libtiff converts to 8-bit RGBA.
static bool needs_conversion(TIFF *tiff) {
    return short_field(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) > PHOTOMETRIC_MASK &&
           short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1) > 1;
}

bool has_separate_planes(TIFF *tiff) {
    return short_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE &&
           short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1) > 1 && !needs_conversion(tiff);
}

static skerry_type sample_type(int bits, int format) {
    size_t size = 1;
    while (8 * size < (size_t)bits) size *= 2;
    if (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID)
        return bits > 0 && (bits <= 32 || bits == 64) ? type_of_kind('u', size) : 0;
    if (8 * size != (size_t)bits || format > SAMPLEFORMAT_VOID) return 0;
    return type_of_kind(format == SAMPLEFORMAT_INT ? 'i' : 'f', size);
}

static bool read_palette(TIFF *tiff, int bits, raster *page) {
    uint16_t *map[3];
    if (bits > 16 || type_kind(page->type) != 'u' ||
        !TIFFGetField(tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
        return FAIL("damaged TIFF: a palette image without a palette");
    display *shown = &page->display;
    page->model = MODEL_PALETTE;
    shown->palette_size = 1 << bits;
    shown->palette = allocate(shown->palette_size, sizeof *shown->palette);
    if (!shown->palette) return false;

    // The entries have 16 bits, but most writers had 8, and widened them in one of three ways.
    bool unscaled = true, widened = true;
    for (int i = 0; i < 3 * shown->palette_size; i++) {
        const uint16_t level = map[i % 3][i / 3];
        unscaled &= level <= UINT8_MAX;
        widened &= level % 256 == 0 || level % 257 == 0;
    }
    const int shift = !unscaled && (widened || bits <= 8) ? 8 : 0;
    shown->palette_ceiling = unscaled || shift ? UINT8_MAX : UINT16_MAX;
    for (int i = 0; i < shown->palette_size; i++)
        shown->palette[i] = (palette_entry){
            {map[0][i] >> shift, map[1][i] >> shift, map[2][i] >> shift}, UINT8_MAX};
    return true;
}

static int alpha_sample(TIFF *tiff, int samples) {
    uint16_t count = 0, *kinds = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    for (int i = 0; i < count && count < samples; i++)
        if (kinds[i] != EXTRASAMPLE_UNSPECIFIED) return samples - count + i;
    return 0;
}

bool describe_tiff_page(TIFF *tiff, raster *page) {
    const int bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1);
    const int format = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const int photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    const int compression = short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    *page = (raster){.type = sample_type(bits, format), .ndim = 2, .image_axes = 2};
    page->shape[0] = long_field(tiff, TIFFTAG_IMAGELENGTH, 0);
    page->shape[1] = long_field(tiff, TIFFTAG_IMAGEWIDTH, 0);
    page->samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    if (compression == COMPRESSION_JPEG || compression == COMPRESSION_OJPEG)
        page->lossy_codec = "JPEG";
    if (!page->shape[0] || !page->shape[1] || !page->samples)
        return FAIL("damaged TIFF: a page has no pixels");
    if (!TIFFIsCODECConfigured(compression))
        return FAIL("TIFF compression %d is not supported", compression);
    if (long_field(tiff, TIFFTAG_IMAGEDEPTH, 1) > 1)
        return FAIL("TIFF pages that are volumes are not supported; save one slice a page");
    if (needs_conversion(tiff)) {
        char reason[1024];
        page->type = SKERRY_UINT8;
        page->model = MODEL_RGB;
        page->samples = 4;
        page->alpha_sample = 3;
        return TIFFRGBAImageOK(tiff, reason) || FAIL("unsupported TIFF colours: %s", reason);
    }
    if (!page->type)
        return FAIL("TIFF samples of %d bits in format %d are not supported", bits, format);

    page->alpha_sample = alpha_sample(tiff, page->samples);
    read_no_data(tiff, page);
    if (photometric == PHOTOMETRIC_PALETTE) return read_palette(tiff, bits, page);
    if (photometric == PHOTOMETRIC_RGB && page->samples >= 3) page->model = MODEL_RGB;
    if (type_kind(page->type) == 'u') page->ceiling = ldexp(1, bits) - 1;
    if (bits == 1 && page->samples == 1) page->type = SKERRY_BOOL;
    page->display.min_is_white = photometric == PHOTOMETRIC_MINISWHITE;
    return true;
}

// A strip or a tile: a rectangle of all samples, or of one when they lie in separate planes.
typedef struct {
    int64_t width, height, row_bytes;
    int bits, samples;
    bool tiled;
    uint8_t *decoded, *row;
} piece;

static void unpack_row(const piece *from, int64_t y, void *to, size_t size, int64_t count) {
    const uint8_t *row = from->decoded + y * from->row_bytes;
    if ((size_t)from->bits == 8 * size) {
        memcpy(to, row, count * size);
    } else if (from->bits == 24) { // the one odd size that libtiff puts in this machine's order
        for (int64_t i = 0; i < count; i++, row += 3)
            set_bits_at(to, size, i, row[0] | row[1] << 8 | row[2] << 16);
    } else {
        unpack_bits(to, size, row, from->bits, count);
    }
}

// GDAL's sparse files leave out what is all no-data, or else all 0.
static void fill_omitted_piece(file_reading *in, const raster *page, void *to, tmsize_t bytes) {
    uint64_t bits = 0;
    const size_t size = skerry_type_size(page->type);
    memset(to, 0, bytes);
    if (page->has_no_data)
        bits_of_value(page->no_data, page->type, &bits);
    else
        add_note(in->picture, NOTE_MISSING_TILES, "strips or tiles that it omits are read as 0");
    for (size_t i = 0; bits && i < bytes / size; i++) set_bits_at(to, size, (int64_t)i, bits);
}

static bool decode_piece(file_reading *in, TIFF *tiff, const raster *page, uint32_t index, void *to,
                         tmsize_t size) {
    if (!TIFFGetStrileOffset(tiff, index) && !TIFFGetStrileByteCount(tiff, index)) {
        fill_omitted_piece(in, page, to, size);
        return true;
    }
    const tmsize_t got =
        (TIFFIsTiled(tiff) ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, index, to, size);
    return (got == size && !tiff_has_failed()) || tiff_failure("a strip or tile is incomplete");
}

static bool place_piece(file_reading *in, TIFF *tiff, const raster *page, const piece *from,
                        int64_t top, int64_t left, int plane, uint8_t *to) {
    const size_t size = skerry_type_size(page->type);
    const int64_t step = page->shape[1] * page->samples * size;
    const int64_t rows = MIN(from->height, page->shape[0] - top);
    const int64_t columns = MIN(from->width, page->shape[1] - left);
    const uint32_t index = from->tiled ? TIFFComputeTile(tiff, left, top, 0, plane)
                                       : TIFFComputeStrip(tiff, top, plane);
    to += top * step + left * page->samples * size;
    if (!from->decoded) return decode_piece(in, tiff, page, index, to, rows * step);

    if (!decode_piece(in, tiff, page, index, from->decoded,
                      (from->tiled ? from->height : rows) * from->row_bytes))
        return false;
    for (int64_t y = 0; y < rows; y++, to += step) {
        const bool separate = from->samples < page->samples;
        unpack_row(from, y, separate ? from->row : to, size, columns * from->samples);
        for (int64_t x = 0; separate && x < columns; x++)
            set_bits_at(to, size, x * page->samples + plane, bits_at(from->row, size, x));
    }
    return true;
}

static bool prepare_pieces(TIFF *tiff, const raster *page, piece *each) {
    const size_t size = skerry_type_size(page->type);
    const int64_t strip_rows = long_field(tiff, TIFFTAG_ROWSPERSTRIP, UINT32_MAX);
    each->tiled = TIFFIsTiled(tiff);
    each->bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1);
    each->samples = has_separate_planes(tiff) ? 1 : page->samples;
    each->width = each->tiled ? long_field(tiff, TIFFTAG_TILEWIDTH, 0) : page->shape[1];
    each->height =
        each->tiled ? long_field(tiff, TIFFTAG_TILELENGTH, 0) : MIN(strip_rows, page->shape[0]);
    each->row_bytes = (each->width * each->samples * each->bits + 7) / 8;
    if (!each->width || !each->height) return tiff_failure("its strips or tiles are empty");
    if (!each->tiled && each->samples == page->samples && (size_t)each->bits == 8 * size)
        return true; // such strips are decoded in place
    // A tile may be larger than its page, so the limit on pages does not cover it.
    if ((double)each->height * (double)each->row_bytes >
        fmax(4 * (double)raster_bytes(page), 0x1p28))
        return FAIL("damaged TIFF: its tiles are far larger than its pages");
    return (each->decoded = allocate(each->height, each->row_bytes)) &&
           (each->row = allocate(each->width, size));
}

static uint32_t piece_count(TIFF *tiff) {
    return TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
}

static bool pieces_are_in_file(const file_reading *in, TIFF *tiff) {
    const uint32_t count = piece_count(tiff);
    for (uint32_t i = 0; i < count; i++)
        if (!require_bytes(in, TIFFGetStrileOffset(tiff, i),
                           (double)TIFFGetStrileByteCount(tiff, i)))
            return false;
    return true;
}

// WebP's RIFF container names its chunk of pixels "VP8L" if they are exact, and "VP8 " if not. An
// extended header or an alpha chunk may come first.
static bool is_lossy_webp(const uint8_t *bytes, uint64_t size) {
    enum { RIFF_HEADER = 12, CHUNK_HEADER = 8 };
    uint32_t length;
    for (uint64_t at = RIFF_HEADER; at + CHUNK_HEADER <= size;
         at += CHUNK_HEADER + (uint64_t)length + length % 2) {
        if (!memcmp(bytes + at, "VP8 ", 4)) return true;
        memcpy(&length, bytes + at + 4, sizeof length);
    }
    return false;
}

// Version 4 of LERC, which is TIFF's, states the largest error after a signature and nine numbers.
// Whole numbers are exact up to an error of 1/2. Deflate may be wrapped around it all.
static bool is_lossy_lerc(TIFF *tiff, const uint8_t *bytes, uint64_t size) {
    enum { ERROR_OFFSET = 6 + 9 * 4 };
    double error;
    uint8_t header[ERROR_OFFSET + sizeof error] = {0};
    uLongf length = sizeof header;
    if (long_field(tiff, TIFFTAG_LERC_ADD_COMPRESSION, 0) == LERC_ADD_COMPRESSION_DEFLATE)
        uncompress(header, &length, bytes, size); // it stops when the header is full
    else
        memcpy(header, bytes, MIN(size, length));
    memcpy(&error, header + ERROR_OFFSET, sizeof error);
    return length == sizeof header && !memcmp(header, "Lerc2 \4", 7) && error > 0.5;
}

// Codecs that can also be exact say which they are in each strip or tile.
static void find_lossy_codec(const file_reading *in, TIFF *tiff, raster *page) {
    const int compression = short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (compression != COMPRESSION_WEBP && compression != COMPRESSION_LERC) return;
    for (uint32_t i = 0, count = piece_count(tiff); i < count && !page->lossy_codec; i++) {
        const uint8_t *bytes = in->bytes + TIFFGetStrileOffset(tiff, i);
        const uint64_t size = TIFFGetStrileByteCount(tiff, i);
        if (compression == COMPRESSION_WEBP ? is_lossy_webp(bytes, size)
                                            : is_lossy_lerc(tiff, bytes, size))
            page->lossy_codec = compression == COMPRESSION_WEBP ? "lossy WebP" : "lossy LERC";
    }
}

bool decode_tiff_page(file_reading *in, TIFF *tiff, raster *page, int first_plane, uint8_t *to) {
    watch_tiff_errors("damaged or truncated TIFF");
    if (!pieces_are_in_file(in, tiff)) return false;
    find_lossy_codec(in, tiff, page);
    if (needs_conversion(tiff)) {
        // Asking for the file's own orientation keeps the rows as they are stored.
        const int done = TIFFReadRGBAImageOriented(
            tiff, page->shape[1], page->shape[0], (uint32_t *)to,
            short_field(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT), true);
        return (done && !tiff_has_failed()) || tiff_failure("its colours could not be converted");
    }
    piece each = {0};
    bool done = prepare_pieces(tiff, page, &each);
    for (int plane = 0; done && plane < page->samples / each.samples; plane++)
        for (int64_t top = 0; done && top < page->shape[0]; top += each.height)
            for (int64_t left = 0; done && left < page->shape[1]; left += each.width)
                done = place_piece(in, tiff, page, &each, top, left, first_plane + plane, to);
    free(each.decoded);
    free(each.row);

    const int64_t to_invert =
        page->type == SKERRY_BOOL && page->display.min_is_white ? raster_pixels(page) : 0;
    for (int64_t i = 0; done && i < to_invert; i++) to[i] ^= 1;
    return done;
}
