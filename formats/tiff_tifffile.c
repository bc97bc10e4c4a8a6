// tifffile's description, on the first page of each array: JSON with its shape, and perhaps a
// letter for each axis. Skerry writes it for files of several arrays, which ImageJ's cannot
// describe.
#include "formats/tiff_shared.h"

#include <jansson.h>
#include <string.h>

// Under this key, our own descriptions hold ImageJ's for the array.
#define IMAGEJ_KEY "ImageJ"

static json_t *parse(const char *description) {
    return *description == '{' ? json_loads(description, 0, NULL) : NULL;
}

bool is_tifffile(const char *description) {
    json_t *parsed = parse(description);
    const bool has_shape = json_is_array(json_object_get(parsed, "shape"));
    json_decref(parsed);
    return has_shape;
}

// tifffile stores an array of 3 or 4 slices as the planes of one colour image, unless it is told
// the axes. Only the user can say that they are colours.
static bool planes_are_slices(file_reading *in, const raster *page, int letter) {
    if (letter) return letter != 'S' && letter != 'C';
    if (in->options->channel.kind) return false;
    add_note(in->picture, NOTE_MAY_BE_COLOURS,
             "its %d planes are read as slices; if they are colours or channels, %s picks one",
             page->samples, in->options->channel_option);
    return true;
}

// Leaves the axes that run from page to page, and gives their number, or -1.
static int read_lengths(const json_t *shape, const raster *page, tiff_series *series) {
    if (json_array_size(shape) > SKERRY_MAX_AXES) return -1;
    int count = (int)json_array_size(shape);
    for (int i = 0; i < count; i++) {
        series->lengths[i] = json_integer_value(json_array_get(shape, i));
        if (series->lengths[i] < 1) return -1;
    }
    double in_page = 1;
    const double page_size = (double)page->shape[0] * (double)page->shape[1] * page->samples;
    while (count > 0 && in_page < page_size) in_page *= (double)series->lengths[--count];
    return in_page == page_size ? count : -1;
}

static int64_t read_series(file_reading *in, TIFF *tiff, const json_t *description,
                           const raster *page, int64_t pages_left, tiff_series *series) {
    const json_t *shape = json_object_get(description, "shape");
    const char *letters = json_string_value(json_object_get(description, "axes"));
    if (letters && strlen(letters) != json_array_size(shape)) letters = NULL;
    int count = read_lengths(shape, page, series);
    if (count < 0) return 0;
    if (has_separate_planes(tiff) && series->lengths[count] == page->samples &&
        planes_are_slices(in, page, letters ? letters[count] : 0)) {
        series->planes_a_page = page->samples;
        count++;
    }
    for (int i = 0; i < count; i++) {
        const int letter = letters ? letters[i] : 'Q';
        const bool unnamed_depth = strchr("QI", letter) && i == count - 1;
        series->axes[i] = letter == 'C' ? 'C' : letter == 'Z' || unnamed_depth ? 'Z' : 'T';
    }
    series->named = letters && strpbrk(letters, "ZT");
    const double planes = plane_count(series), pages = planes / MAX(series->planes_a_page, 1);
    series->contiguous = pages > 1 && planes <= (double)in->size &&
                         json_is_true(json_object_get(description, "truncated"));
    return series->contiguous ? 1 : pages <= (double)pages_left ? (int64_t)pages : 0;
}

int64_t read_tifffile_series(file_reading *in, TIFF *tiff, const raster *page, int64_t pages_left,
                             tiff_series *series) {
    json_t *description = parse(page_description(tiff));
    const int64_t pages = read_series(in, tiff, description, page, pages_left, series);
    series->own_geometry = json_object_get(description, IMAGEJ_KEY);
    json_decref(description);
    return pages;
}

void join_tifffile_series(tiff_layout *layout) {
    tiff_series *first = layout->series;
    const size_t axes = strlen(first->axes);
    for (const tiff_series *each = first; each < first + layout->count; each++)
        if (each->contiguous || each->own_geometry || strcmp(each->axes, first->axes) != 0 ||
            each->planes_a_page != first->planes_a_page ||
            memcmp(each->lengths, first->lengths, axes * sizeof *first->lengths) != 0)
            return;
    if (axes == SKERRY_MAX_AXES) return;
    memmove(first->axes + 1, first->axes, axes + 1);
    memmove(first->lengths + 1, first->lengths, axes * sizeof *first->lengths);
    first->axes[0] = 'T';
    first->lengths[0] = (int64_t)layout->count;
    layout->count = 1;
}

void read_tifffile_meaning(const char *description, raster *target) {
    json_t *parsed = parse(description);
    const char *imagej = json_string_value(json_object_get(parsed, IMAGEJ_KEY));
    if (imagej) read_imagej_meaning(imagej, target);
    json_decref(parsed);
}

char *describe_as_tifffile(const raster *source) {
    const int64_t slices = raster_depth(source);
    const int64_t lengths[] = {page_count(source) / slices, slices, raster_length(source, 1),
                               raster_length(source, 0), source->samples};
    char axes[COUNT_OF(lengths) + 1] = "", *letter = axes;
    json_t *shape = json_array();
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        if (lengths[i] == 1 && !strchr("YX", "TZYXS"[i])) continue;
        *letter++ = "TZYXS"[i];
        json_array_append_new(shape, json_integer(lengths[i]));
    }
    json_t *description = json_pack("{so ss ss}", "shape", shape, "axes", axes, IMAGEJ_KEY,
                                    describe_as_imagej(source).text);
    char *text = json_dumps(description, 0);
    json_decref(description);
    return text;
}
