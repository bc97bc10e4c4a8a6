// Writing TIFF through libtiff: one page a slice, deflated.
#include "formats/codecs.h"
#include "formats/tiff_shared.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { STRIP_BYTES = 256 << 10 }; // stays in the cache, and is much longer than deflate's window

static bool set_description(TIFF *tiff, const picture *content, const raster *source) {
    if (content->count == 1) {
        if (needs_imagej_description(source))
            TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, describe_as_imagej(source).text);
        return true;
    }
    char *description = describe_as_tifffile(source);
    if (!description) return FAIL("out of memory");
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description);
    free(description);
    return true;
}

// The unit of a spacing is in the description. That of a map is in its own tags.
static void set_geometry(TIFF *tiff, const geometry *place) {
    if (place->orientation > 1) TIFFSetField(tiff, TIFFTAG_ORIENTATION, place->orientation);
    const double *spacing = place->spacing, *print = place->print_resolution;
    const bool spaced = spacing[AXIS_Y] > 0 && spacing[AXIS_X] > 0 && place->space != SPACE_MAP;
    if (!spaced && !place->print_unit) return;
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, spaced ? 1 / spacing[AXIS_X] : print[AXIS_X]);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, spaced ? 1 / spacing[AXIS_Y] : print[AXIS_Y]);
    TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, spaced ? RESUNIT_NONE : place->print_unit);
}

static bool set_palette(TIFF *tiff, const raster *source) {
    const size_t size = (size_t)1 << 8 * skerry_type_size(source->type);
    uint16_t *map = calloc(3 * size, sizeof *map);
    if (!map) return FAIL("out of memory");
    const display *shown = &source->display;
    const int scale = shown->palette_ceiling > UINT8_MAX ? 1 : 257;
    for (int i = 0; i < shown->palette_size; i++)
        for (int c = 0; c < 3; c++) map[c * size + i] = shown->palette[i].rgb[c] * scale;
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
    TIFFSetField(tiff, TIFFTAG_COLORMAP, map, map + size, map + 2 * size);
    free(map);
    return true;
}

static bool set_fields(TIFF *tiff, const raster *source, int64_t strip_rows) {
    const char kind = type_kind(source->type);
    const int grey = source->display.min_is_white ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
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
    if (source->alpha_sample)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_UNASSALPHA});
    set_geometry(tiff, &source->geometry);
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

static bool write_pages(TIFF *tiff, const picture *content, const raster *source) {
    const int64_t height = raster_length(source, 1);
    const int64_t step = (int64_t)raster_bytes(source) / page_count(source) / height;
    const int64_t strip_rows = MAX(STRIP_BYTES / step, 1);
    if (source->type == SKERRY_BFLOAT16) return FAIL(".tif cannot hold bfloat16; .raw can");
    if (height > UINT32_MAX || raster_length(source, 0) > UINT32_MAX)
        return FAIL("it is too large for .tif; .npy holds it");
    uint8_t *scaled = allocate(strip_rows, step), *from = source->data;
    bool done = scaled != NULL;
    for (int64_t page = 0; done && page < page_count(source); page++) {
        done = set_fields(tiff, source, MIN(strip_rows, height)) &&
               (page || set_description(tiff, content, source));
        set_geotiff_tags(tiff, content, source);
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
    bool done = true;
    for (size_t i = 0; done && i < content->count; i++)
        done = write_pages(tiff, content, &content->rasters[i]);
    TIFFClose(tiff);
    return done;
}
