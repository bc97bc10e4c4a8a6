// Writing TIFF through libtiff: one page a slice, deflated, with the axes as ImageJ describes them.
#include "formats/tiff_shared.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { STRIP_BYTES = 256 << 10 }; // stays in the cache, and is much longer than deflate's window

static int64_t page_count(const raster *source) {
    return raster_pixels(source) / raster_length(source, 0) / raster_length(source, 1);
}

static void set_description(TIFF *tiff, const raster *source, const geometry *kept) {
    const int64_t pages = page_count(source);
    const int64_t slices = source->image_axes == 3 ? raster_length(source, 2) : 1;
    if (pages == 1 && !*kept->unit) return;
    char text[400];
    int length = sprintf(text,
                         "ImageJ=1.11a\nimages=%" PRId64 "\nslices=%" PRId64 "\nframes=%" PRId64
                         "\nhyperstack=true\n",
                         pages, slices, pages / slices);
    if (*kept->unit) length += sprintf(text + length, "unit=%s\n", kept->unit);
    if (kept->slice_spacing != 0)
        length += sprintf(text + length, "spacing=%.17g\n", kept->slice_spacing);
    if (kept->frame_interval != 0)
        sprintf(text + length, "finterval=%.17g\n", kept->frame_interval);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, text);
}

static bool set_palette(TIFF *tiff, const raster *source) {
    const size_t size = (size_t)1 << 8 * skerry_type_size(source->type);
    uint16_t *map = calloc(3 * size, sizeof *map);
    if (!map) return FAIL("out of memory");
    const int scale = source->ceiling > UINT8_MAX ? 1 : 257;
    for (int i = 0; i < source->palette_size; i++)
        for (int c = 0; c < 3; c++) map[c * size + i] = source->palette[i].rgb[c] * scale;
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
    TIFFSetField(tiff, TIFFTAG_COLORMAP, map, map + size, map + 2 * size);
    free(map);
    return true;
}

static bool set_fields(TIFF *tiff, const raster *source, const geometry *kept, int64_t strip_rows) {
    const char kind = type_kind(source->type);
    const int grey = source->min_is_white ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)raster_length(source, 0));
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)raster_length(source, 1));
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)strip_rows);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)skerry_type_size(source->type));
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, source->samples);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                 kind == 'f'   ? SAMPLEFORMAT_IEEEFP
                 : kind == 'i' ? SAMPLEFORMAT_INT
                               : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, source->model == MODEL_RGB ? PHOTOMETRIC_RGB : grey);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, 2); // on long runs, libdeflate is slower at level 1
    if (kept->orientation) TIFFSetField(tiff, TIFFTAG_ORIENTATION, kept->orientation);
    if (kept->resolution_unit) {
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, kept->x_resolution);
        TIFFSetField(tiff, TIFFTAG_YRESOLUTION, kept->y_resolution);
        TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, kept->resolution_unit);
    }
    return source->model != MODEL_PALETTE || set_palette(tiff, source);
}

// libtiff's messages leave out the system's reason, such as a full disk.
static bool libtiff_failed(void) {
    return errno ? write_failed() : tiff_failure("could not write");
}

file_mark tiff_mark(TIFF *tiff) {
    const uint32_t last = TIFFNumberOfStrips(tiff) - 1;
    return make_mark(TIFFGetStrileOffset(tiff, last) + TIFFGetStrileByteCount(tiff, last));
}

static bool write_pages(TIFF *tiff, const raster *source, const geometry *kept) {
    const int64_t height = raster_length(source, 1);
    const int64_t step = (int64_t)raster_bytes(source) / page_count(source) / height;
    const int64_t strip_rows = MAX(STRIP_BYTES / step, 1);
    if (source->type == SKERRY_BFLOAT16) return FAIL(".tif cannot hold bfloat16; .raw can");
    if (height > UINT32_MAX || raster_length(source, 0) > UINT32_MAX)
        return FAIL("it is too large for .tif; .npy holds it");
    uint8_t *scaled = allocate(strip_rows, step), *from = source->data;
    bool done = scaled != NULL;
    for (int64_t page = 0; done && page < page_count(source); page++) {
        done = set_fields(tiff, source, kept, MIN(strip_rows, height));
        errno = 0;
        for (int64_t top = 0; done && top < height; top += strip_rows) {
            const int64_t bytes = MIN(strip_rows, height - top) * step;
            void *strip =
                source->type == SKERRY_BOOL ? bool_to_black_and_white(scaled, from, bytes) : from;
            done = TIFFWriteEncodedStrip(tiff, top / strip_rows, strip, bytes) >= 0 ||
                   libtiff_failed();
            from += bytes;
        }
        if (done && !page) TIFFSetField(tiff, TIFFTAG_SOFTWARE, tiff_mark(tiff).text);
        done = done && (TIFFWriteDirectory(tiff) || libtiff_failed());
    }
    free(scaled);
    return done;
}

bool write_tiff(FILE *file, const picture *content) {
    // Classic TIFF ends at 4 GiB. Deflate can grow data a little, and each page has a directory.
    double most_bytes = 0;
    for (size_t i = 0; i < content->count; i++)
        most_bytes += 1.01 * (double)raster_bytes(&content->rasters[i]) +
                      (double)page_count(&content->rasters[i]) * 2048;
    watch_tiff_errors("libtiff");
    errno = 0;
    const int descriptor = dup(fileno(file));
    TIFF *tiff =
        descriptor < 0 ? NULL : TIFFFdOpen(descriptor, "TIFF", most_bytes < 4e9 ? "w" : "w8");
    if (!tiff) {
        libtiff_failed();
        if (descriptor >= 0) close(descriptor);
        return false;
    }
    if (content->count == 1) set_description(tiff, content->rasters, &content->geometry);
    bool done = true;
    for (size_t i = 0; done && i < content->count; i++)
        done = write_pages(tiff, &content->rasters[i], &content->geometry);
    TIFFClose(tiff);
    return done;
}
