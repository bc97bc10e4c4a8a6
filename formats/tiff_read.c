// Reading TIFF: finds the pages, groups them into arrays, and decodes them through libtiff.
#include "formats/codecs.h"
#include "formats/tiff_shared.h"

#include <stdlib.h>
#include <string.h>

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
    bool uniform;            // all pages are of one size and kind
    uint64_t mask_directory; // of the page that says which pixels are valid, or 0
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
    if (!open_mapped(&reader)) return false;
    const char *software = "";
    TIFFGetField(reader.tiff, TIFFTAG_SOFTWARE, &software);
    const bool marked = !strcmp(software, tiff_mark(reader.tiff).text);
    TIFFClose(reader.tiff);
    return marked;
}

// ---- Pages ----

// Polarity does not matter for 1-bit pages, because they are read as displayed.
static bool same_kind(const raster *a, const raster *b) {
    const display *first = &a->display, *second = &b->display;
    bool same = raster_length(a, 0) == raster_length(b, 0) &&
                raster_length(a, 1) == raster_length(b, 1) && a->type == b->type &&
                a->samples == b->samples && a->alpha_sample == b->alpha_sample &&
                a->model == b->model && first->palette_size == second->palette_size &&
                a->ceiling == b->ceiling &&
                (first->min_is_white == second->min_is_white || a->type == SKERRY_BOOL);
    for (int i = 0; same && i < first->palette_size; i++)
        same = !memcmp(first->palette[i].rgb, second->palette[i].rgb, sizeof first->palette->rgb);
    return same;
}

static bool list_page(tiff_reader *reader, raster *first) {
    raster later = {0};
    const bool done = describe_tiff_page(reader->tiff, reader->pages ? &later : first) &&
                      grow(&reader->directories, reader->pages, sizeof *reader->directories);
    if (done) {
        reader->uniform = !reader->pages || (reader->uniform && same_kind(first, &later));
        reader->directories[reader->pages++] = TIFFCurrentDirOffset(reader->tiff);
    }
    free(later.display.palette);
    return done;
}

static bool list_pages(tiff_reader *reader, raster *first) {
    for (;;) {
        uint32_t kind = 0;
        TIFFGetField(reader->tiff, TIFFTAG_SUBFILETYPE, &kind);
        if (kind == FILETYPE_MASK) reader->mask_directory = TIFFCurrentDirOffset(reader->tiff);
        // Thumbnails, pyramid levels and masks are not pages of the image.
        const bool auxiliary = kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
        if (!auxiliary && !list_page(reader, first)) return false;
        if (TIFFLastDirectory(reader->tiff)) break;
        watch_tiff_errors("damaged or truncated TIFF");
        if (!TIFFReadDirectory(reader->tiff)) return tiff_failure("a page is missing");
    }
    return reader->pages || FAIL("it holds only reduced-resolution pages");
}

static bool go_to_directory(const tiff_reader *reader, uint64_t directory) {
    return TIFFCurrentDirOffset(reader->tiff) == directory ||
           TIFFSetSubDirectory(reader->tiff, directory) || tiff_failure("a page is missing");
}

static bool go_to_page(const tiff_reader *reader, int64_t page) {
    return go_to_directory(reader, reader->directories[page]);
}

// ---- The layout ----

// Without a description, pages of one kind are a volume, and any others are separate images.
static bool make_plain_layout(tiff_reader *reader) {
    const int64_t count = reader->uniform ? 1 : reader->pages;
    tiff_series series = {"Z", {reader->uniform ? reader->pages : 1}};
    for (; series.first_page < count; series.first_page++)
        if (!add_series(&reader->layout, &series)) return false;
    if (count > 1 && reader->in->options->image_axes != 2)
        add_note(reader->in->picture, NOTE_SEPARATE_PAGES,
                 "its pages differ in size or kind, so each is a separate image");
    return true;
}

// Each array that tifffile wrote is described on its first page. If any is not, none counts.
static bool read_tifffile_layout(tiff_reader *reader) {
    tiff_layout *layout = &reader->layout;
    for (int64_t first = 0, pages; first < reader->pages; first += pages) {
        raster page = {0};
        tiff_series series = {.first_page = first};
        const bool found = go_to_page(reader, first) && describe_tiff_page(reader->tiff, &page);
        free(page.display.palette);
        if (!found) return false;
        pages =
            read_tifffile_series(reader->in, reader->tiff, &page, reader->pages - first, &series);
        if (!pages) {
            forget_series(layout);
            return true;
        }
        if (!add_series(layout, &series)) return false;
    }
    const size_t arrays = layout->count;
    if (arrays == 1) return true;
    if (reader->uniform) join_tifffile_series(layout);
    const bool could_stack = layout->count == 1 && series_length(layout->series, 'Z') == 1;
    if (!reader->in->options->image_axes)
        add_note(reader->in->picture, NOTE_SEPARATE_PAGES,
                 "it holds %zu arrays, and each is a separate image%s", arrays,
                 could_stack ? "; --ndim 3 makes them one volume" : "");
    return true;
}

static bool read_description(tiff_reader *reader, int samples) {
    tiff_layout *layout = &reader->layout;
    const char *description = layout->description = strdup(page_description(reader->tiff));
    if (!description) return FAIL("out of memory");
    layout->writer = is_imagej(description)     ? WRITER_IMAGEJ
                     : is_tifffile(description) ? WRITER_TIFFFILE
                     : is_ome(description)      ? WRITER_OME
                                                : WRITER_UNKNOWN;
    switch (layout->writer) {
    case WRITER_IMAGEJ: return read_imagej_layout(reader->in, reader->pages, layout);
    case WRITER_OME: return read_ome_layout(reader->in, samples, reader->pages, layout);
    case WRITER_TIFFFILE: return read_tifffile_layout(reader);
    default: return true;
    }
}

static bool find_layout(tiff_reader *reader) {
    raster first = {0};
    const bool done = list_pages(reader, &first) && go_to_page(reader, 0) &&
                      keep_geotiff_tags(reader->tiff, &reader->in->picture->kept) &&
                      read_description(reader, first.samples) &&
                      (reader->layout.count || make_plain_layout(reader));
    free(first.display.palette);
    return done;
}

// ---- Series of pages ----

// A page as a plane of its series.
static bool describe_plane(const tiff_reader *reader, const tiff_series *series, int64_t plane,
                           raster *page) {
    if (!go_to_page(reader, page_of_plane(series, plane)) ||
        !describe_tiff_page(reader->tiff, page))
        return false;
    // tifffile calls an array of bool min-is-white, also in OME, and reads it back as it was.
    if (reader->layout.writer != WRITER_UNKNOWN && page->type == SKERRY_BOOL)
        page->display.min_is_white = false;
    if (!series->planes_a_page) return true;
    if (page->samples != series->planes_a_page || !has_separate_planes(reader->tiff))
        return FAIL("the pages of its stack differ in kind");
    page->samples = 1;
    page->alpha_sample = 0;
    if (page->model == MODEL_RGB) page->model = MODEL_GREY;
    return true;
}

// Without a unit, a resolution gives the pixels' proportions.
static void read_resolution(TIFF *tiff, geometry *place) {
    float resolution[3] = {0};
    uint16_t unit = 0;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &place->orientation);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &resolution[AXIS_Y]);
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &resolution[AXIS_X]);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    if (!(resolution[AXIS_Y] > 0 && resolution[AXIS_X] > 0)) return;
    place->print_unit = unit == RESUNIT_NONE ? 0 : unit;
    for (int axis = AXIS_Y; axis <= AXIS_X; axis++) {
        if (place->print_unit)
            place->print_resolution[axis] = resolution[axis];
        else
            place->spacing[axis] = undo_single_precision(1.0 / resolution[axis]);
    }
}

static void read_meaning(const tiff_reader *reader, const tiff_series *series, raster *target) {
    const tiff_layout *layout = &reader->layout;
    const channel_choice choice = reader->in->options->channel;
    read_resolution(reader->tiff, &target->geometry);
    target->display.is_lookup_table = layout->writer != WRITER_UNKNOWN;
    if (layout->writer == WRITER_IMAGEJ) read_imagej_meaning(layout->description, target);
    if (layout->writer == WRITER_OME)
        read_ome_geometry(layout->description, series->ome_pixels, &target->geometry);
    if (series->own_geometry) read_tifffile_meaning(page_description(reader->tiff), target);
    read_geotiff_meaning(reader->tiff, target->samples > 1 ? choice.number : 0, target);
}

static bool describe_series(const tiff_reader *reader, const tiff_series *series) {
    raster *target = add_raster(reader->in->picture, SKERRY_UINT8, 1, (int64_t[]){0});
    if (!target || !describe_plane(reader, series, 0, target)) return false;
    read_meaning(reader, series, target);
    const int64_t frames = series_length(series, 'T'), slices = series_length(series, 'Z');
    const int64_t lengths[] = {frames, slices, target->shape[0], target->shape[1]};
    target->ndim = 0;
    for (int axis = 0; axis < 4; axis++) {
        if (axis < 2 && lengths[axis] == 1) continue;
        target->axes[target->ndim] = (series->named ? "TZYX" : "QQYX")[axis];
        target->shape[target->ndim++] = lengths[axis];
    }
    target->image_axes = slices > 1 ? 3 : 2;
    return true;
}

static bool copy_contiguous_plane(const tiff_reader *reader, const raster *target, int64_t plane,
                                  uint8_t *to, size_t bytes) {
    const size_t size = skerry_type_size(target->type);
    uint16_t compression = COMPRESSION_NONE, bits = 1;
    TIFFGetField(reader->tiff, TIFFTAG_BITSPERSAMPLE, &bits);
    TIFFGetField(reader->tiff, TIFFTAG_COMPRESSION, &compression);
    const uint64_t start = TIFFGetStrileOffset(reader->tiff, 0);
    if (compression != COMPRESSION_NONE || TIFFIsTiled(reader->tiff) || bits != 8 * size ||
        (size_t)TIFFScanlineSize(reader->tiff) * raster_length(target, 1) != bytes)
        return FAIL("truncated: it describes a stack, and has only the first page");
    if (!require_bytes(reader->in, start, (double)(plane + 1) * (double)bytes)) return false;
    memcpy(to, reader->in->bytes + start + plane * bytes, bytes);
    if (TIFFIsByteSwapped(reader->tiff)) swap_bytes(to, size, (int64_t)(bytes / size));
    return true;
}

static bool decode_plane(const tiff_reader *reader, const tiff_series *series, raster *target,
                         int64_t plane, uint8_t *to) {
    raster page = {0};
    const int sample = (int)(plane % MAX(series->planes_a_page, 1));
    const bool done = describe_plane(reader, series, plane, &page) &&
                      (same_kind(&page, target) || FAIL("the pages of its stack differ in kind")) &&
                      decode_tiff_page(reader->in, reader->tiff, &page, sample, to);
    if (page.lossy_codec) target->lossy_codec = page.lossy_codec;
    free(page.display.palette);
    return done;
}

static bool decode_series(const tiff_reader *reader, const tiff_series *series, raster *target) {
    int channel = 0;
    if (series_length(series, 'C') > 1) {
        if (!choose_channel(reader->in->options, series_length(series, 'C'), &channel))
            return false;
        target->channel_chosen = true;
    }
    if (!allocate_raster(reader->in, target) ||
        (series->contiguous && !go_to_page(reader, series->first_page)))
        return false;
    const int64_t slices = series_length(series, 'Z'), planes = series_length(series, 'T') * slices;
    const size_t bytes = raster_bytes(target) / planes;
    for (int64_t plane = 0; plane < planes; plane++) {
        const int64_t stored = series_plane(series, plane / slices, plane % slices, channel);
        uint8_t *to = (uint8_t *)target->data + plane * bytes;
        if (!(series->contiguous ? copy_contiguous_plane(reader, target, stored, to, bytes)
                                 : decode_plane(reader, series, target, stored, to)))
            return false;
    }
    return true;
}

// GDAL can keep no-data in a page of its own, where 0 marks it.
static bool decode_mask(const tiff_reader *reader, raster *target) {
    raster mask = {0};
    const bool found =
        go_to_directory(reader, reader->mask_directory) && describe_tiff_page(reader->tiff, &mask);
    free(mask.display.palette);
    if (!found || target->ndim != 2 || raster_bytes(&mask) != (size_t)raster_pixels(target) ||
        mask.shape[0] != target->shape[0] || mask.shape[1] != target->shape[1])
        return found;
    uint8_t *flags = target->hidden = allocate(raster_bytes(&mask), 1);
    if (!flags || !decode_tiff_page(reader->in, reader->tiff, &mask, 0, flags)) return false;
    for (size_t i = 0, count = raster_bytes(&mask); i < count; i++)
        flags[i] = flags[i] ? 0 : HIDDEN_NO_DATA;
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
    if (done && reader.mask_directory && reader.pages == 1)
        done = decode_mask(&reader, in->picture->rasters);
    forget_series(&reader.layout);
    free(reader.layout.description);
    free(reader.directories);
    TIFFClose(reader.tiff);
    return done;
}
