// Reading TIFF: finds the pages, groups them into arrays, and decodes them through libtiff.
#include "formats/tiff_shared.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool is_tiff(const uint8_t *bytes, size_t size) {
    static const char signatures[][5] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
    for (size_t i = 0; size >= 4 && i < COUNT_OF(signatures); i++)
        if (!memcmp(bytes, signatures[i], 4)) return true;
    return false;
}

typedef struct {
    file_reading *in;
    uint64_t position;
    TIFF *tiff;
    uint64_t *directories; // the offset of each page's
    int64_t pages;
    bool uniform; // all pages are of one size and kind
    tiff_layout layout;
} tiff_reader;

// ---- libtiff's view of the mapped file ----

static tmsize_t read_mapped(thandle_t handle, void *to, tmsize_t size) {
    tiff_reader *reader = handle;
    if (reader->position >= reader->in->size) return 0;
    const size_t count = MIN((size_t)size, reader->in->size - reader->position);
    memcpy(to, reader->in->bytes + reader->position, count);
    reader->position += count;
    return (tmsize_t)count;
}

static toff_t mapped_size(thandle_t handle) { return ((tiff_reader *)handle)->in->size; }

static toff_t seek_mapped(thandle_t handle, toff_t offset, int whence) {
    tiff_reader *reader = handle;
    const toff_t base = whence == SEEK_END ? reader->in->size : reader->position;
    return reader->position = offset + (whence == SEEK_SET ? 0 : base);
}

static int share_mapping(thandle_t handle, void **base, toff_t *size) {
    *base = (void *)((tiff_reader *)handle)->in->bytes;
    *size = mapped_size(handle);
    return true;
}

static int close_nothing(thandle_t handle) { return (void)handle, 0; }

static bool open_mapped(tiff_reader *reader) {
    watch_tiff_errors("damaged or truncated TIFF");
    reader->tiff = TIFFClientOpen("TIFF", "r", reader, read_mapped, read_mapped, seek_mapped,
                                  close_nothing, mapped_size, share_mapping, NULL);
    return reader->tiff || tiff_failure("it has no pages");
}

bool is_marked_tiff(const uint8_t *bytes, size_t size) {
    tiff_reader reader = {&(file_reading){.bytes = bytes, .size = size}};
    if (!is_tiff(bytes, size) || !open_mapped(&reader)) return false;
    const char *software = "";
    TIFFGetField(reader.tiff, TIFFTAG_SOFTWARE, &software);
    const bool marked = !strcmp(software, tiff_mark(reader.tiff).text);
    TIFFClose(reader.tiff);
    return marked;
}

// ---- Pages ----

// Polarity does not matter for 1-bit pages, because they are read as displayed.
static bool same_kind(const raster *a, const raster *b) {
    bool same =
        raster_length(a, 0) == raster_length(b, 0) && raster_length(a, 1) == raster_length(b, 1) &&
        a->type == b->type && a->samples == b->samples && a->alpha_sample == b->alpha_sample &&
        a->model == b->model && a->palette_size == b->palette_size && a->ceiling == b->ceiling &&
        (a->min_is_white == b->min_is_white || a->type == SKERRY_BOOL);
    for (int i = 0; same && i < a->palette_size; i++)
        same = !memcmp(a->palette[i].rgb, b->palette[i].rgb, sizeof a->palette->rgb);
    return same;
}

// Thumbnails, pyramid levels and transparency masks are not pages of the image.
static bool is_auxiliary(TIFF *tiff) {
    uint32_t kind = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
    return kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

static bool list_page(tiff_reader *reader, raster *first) {
    raster later = {0};
    const bool done = describe_tiff_page(reader->tiff, reader->pages ? &later : first) &&
                      grow(&reader->directories, reader->pages, sizeof *reader->directories);
    if (done) {
        reader->uniform = !reader->pages || (reader->uniform && same_kind(first, &later));
        reader->directories[reader->pages++] = TIFFCurrentDirOffset(reader->tiff);
    }
    free(later.palette);
    return done;
}

static bool list_pages(tiff_reader *reader, raster *first) {
    for (;;) {
        if (!is_auxiliary(reader->tiff) && !list_page(reader, first)) return false;
        if (TIFFLastDirectory(reader->tiff)) break;
        watch_tiff_errors("damaged or truncated TIFF");
        if (!TIFFReadDirectory(reader->tiff)) return tiff_failure("a page is missing");
    }
    return reader->pages || FAIL("it holds only reduced-resolution pages");
}

static bool go_to_page(const tiff_reader *reader, int64_t page) {
    const uint64_t directory = reader->directories[page];
    return TIFFCurrentDirOffset(reader->tiff) == directory ||
           TIFFSetSubDirectory(reader->tiff, directory) || tiff_failure("a page is missing");
}

static void keep_resolution(TIFF *tiff, geometry *kept) {
    float across = 0, down = 0;
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &kept->orientation);
    if (!TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &across) ||
        !TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &down))
        return;
    kept->x_resolution = across;
    kept->y_resolution = down;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_RESOLUTIONUNIT, &kept->resolution_unit);
}

// Without a description, pages of one kind are a volume, and any others are separate images.
static bool make_plain_layout(tiff_reader *reader) {
    const size_t count = reader->uniform ? 1 : reader->pages;
    tiff_series *series = reader->layout.series = allocate(count, sizeof *series);
    if (!series) return false;
    reader->layout.count = count;
    for (size_t i = 0; i < count; i++)
        series[i] = (tiff_series){"Z", {reader->uniform ? reader->pages : 1}, (int64_t)i};
    if (count > 1 && reader->in->options->image_axes != 2)
        add_note(reader->in->picture, NOTE_SEPARATE_PAGES,
                 "its pages differ in size or kind, so each is a separate image");
    return true;
}

static bool find_layout(tiff_reader *reader) {
    raster first = {0};
    bool done = list_pages(reader, &first) && go_to_page(reader, 0);
    if (done) {
        const char *description = "";
        TIFFGetField(reader->tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
        keep_resolution(reader->tiff, &reader->in->picture->geometry);
        done = read_tiff_layout(reader->in, description, &first, reader->pages, &reader->layout) &&
               (reader->layout.count || make_plain_layout(reader));
    }
    free(first.palette);
    return done;
}

// ---- Series of pages ----

static bool describe_series(const tiff_reader *reader, const tiff_series *series) {
    raster *target = add_raster(reader->in->picture, SKERRY_UINT8, 1, (int64_t[]){0});
    if (!target || !go_to_page(reader, series_page(series, 0, 0, 0)) ||
        !describe_tiff_page(reader->tiff, target))
        return false;
    const int64_t frames = series_length(series, 'T'), slices = series_length(series, 'Z');
    const int64_t lengths[] = {frames, slices, target->shape[0], target->shape[1]};
    target->ndim = 0;
    for (int axis = 0; axis < 4; axis++)
        if (axis >= 2 || lengths[axis] > 1) target->shape[target->ndim++] = lengths[axis];
    target->image_axes = slices > 1 ? 3 : 2;
    return true;
}

static bool copy_contiguous_plane(const tiff_reader *reader, const raster *target, int64_t plane,
                                  uint8_t *to, size_t bytes) {
    uint16_t compression = COMPRESSION_NONE;
    TIFFGetField(reader->tiff, TIFFTAG_COMPRESSION, &compression);
    const uint64_t start = TIFFGetStrileOffset(reader->tiff, 0);
    if (compression != COMPRESSION_NONE || TIFFIsTiled(reader->tiff) ||
        (size_t)TIFFScanlineSize(reader->tiff) * raster_length(target, 1) != bytes)
        return FAIL("truncated: it describes a stack, and has only the first page");
    if (!require_bytes(reader->in, start, (double)(plane + 1) * (double)bytes)) return false;
    memcpy(to, reader->in->bytes + start + plane * bytes, bytes);
    const size_t size = skerry_type_size(target->type);
    if (TIFFIsByteSwapped(reader->tiff)) swap_bytes(to, size, (int64_t)(bytes / size));
    return true;
}

static bool decode_plane(const tiff_reader *reader, raster *target, int64_t number, uint8_t *to) {
    raster page = {0};
    const bool done = go_to_page(reader, number) && describe_tiff_page(reader->tiff, &page) &&
                      (same_kind(&page, target) || FAIL("the pages of its stack differ in kind")) &&
                      decode_tiff_page(reader->in, reader->tiff, &page, to);
    target->lossy |= page.lossy;
    free(page.palette);
    return done;
}

static bool decode_series(const tiff_reader *reader, const tiff_series *series, raster *target) {
    int channel = 0;
    if (series_length(series, 'C') > 1) {
        if (!choose_channel(reader->in->options, series_length(series, 'C'), &channel))
            return false;
        reader->in->picture->channel_chosen = true;
    }
    if (!allocate_raster(reader->in, target)) return false;
    const int64_t slices = series_length(series, 'Z'), planes = series_length(series, 'T') * slices;
    const size_t bytes = raster_bytes(target) / planes;
    for (int64_t plane = 0; plane < planes; plane++) {
        const int64_t page = series_page(series, plane / slices, plane % slices, channel);
        uint8_t *to = (uint8_t *)target->data + plane * bytes;
        if (!(series->contiguous ? copy_contiguous_plane(reader, target, page, to, bytes)
                                 : decode_plane(reader, target, page, to)))
            return false;
    }
    return true;
}

bool read_tiff(file_reading *in) {
    tiff_reader reader = {in};
    if (!open_mapped(&reader)) return false;
    bool done = find_layout(&reader);
    for (size_t i = 0; done && i < reader.layout.count; i++)
        done = describe_series(&reader, &reader.layout.series[i]);
    for (size_t i = 0; done && i < reader.layout.count; i++)
        done = decode_series(&reader, &reader.layout.series[i], &in->picture->rasters[i]);
    free_tiff_layout(&reader.layout);
    free(reader.directories);
    TIFFClose(reader.tiff);
    return done;
}
