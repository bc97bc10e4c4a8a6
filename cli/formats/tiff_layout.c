// What the pages of a TIFF file mean, according to ImageJ's, OME's or tifffile's description.
#include "formats/tiff_shared.h"

#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

int64_t series_length(const tiff_series *series, char axis) {
    int64_t length = 1;
    for (int i = 0; series->axes[i]; i++)
        if (series->axes[i] == axis) length *= series->lengths[i];
    return length;
}

static int64_t series_plane(const tiff_series *series, int64_t frame, int64_t slice,
                            int64_t channel) {
    int64_t plane = 0, step = 1;
    for (int i = (int)strlen(series->axes) - 1; i >= 0; step *= series->lengths[i--]) {
        int64_t *index = series->axes[i] == 'T'   ? &frame
                         : series->axes[i] == 'Z' ? &slice
                                                  : &channel;
        plane += *index % series->lengths[i] * step;
        *index /= series->lengths[i];
    }
    return plane;
}

int64_t series_page(const tiff_series *series, int64_t frame, int64_t slice, int64_t channel) {
    const int64_t plane = series_plane(series, frame, slice, channel);
    return series->pages ? series->pages[plane] : series->first_page + plane;
}

// A double, because the lengths come from the file and their product may be absurd.
static double plane_count(const tiff_series *series) {
    double planes = 1;
    for (int i = 0; series->axes[i]; i++) planes *= (double)series->lengths[i];
    return planes;
}

static bool add_series(tiff_layout *layout, const tiff_series *series) {
    if (!grow(&layout->series, layout->count, sizeof *series)) return false;
    layout->series[layout->count++] = *series;
    return true;
}

void free_tiff_layout(tiff_layout *layout) {
    for (size_t i = 0; i < layout->count; i++) free(layout->series[i].pages);
    free(layout->series);
    *layout = (tiff_layout){0};
}

// Reads the pages as a plain stack if that cannot be wrong, or if the user has said what they are.
static bool disagrees(const file_reading *in, const char *writer, double planes, int64_t pages,
                      tiff_layout *layout) {
    free_tiff_layout(layout);
    return pages == 1 || in->options->image_axes ||
           FAIL("its %s description of %.0f planes does not match its %" PRId64
                " pages, as in a set of files; read them with --slices, or as a volume with --ndim "
                "3",
                writer, planes, pages);
}

// ---- ImageJ: lines of key=value ----

static const char *imagej_value(const char *description, const char *key) {
    char line_start[32];
    const int length = snprintf(line_start, sizeof line_start, "\n%s=", key);
    const char *found = strstr(description, line_start);
    return found ? found + length : "";
}

static int64_t imagej_count(const char *description, const char *key) {
    const int64_t count = strtoll(imagej_value(description, key), NULL, 10);
    return MAX(count, 1);
}

static bool read_imagej(file_reading *in, const char *description, int64_t pages,
                        tiff_layout *layout) {
    geometry *kept = &in->picture->geometry;
    const char *unit = imagej_value(description, "unit");
    snprintf(kept->unit, sizeof kept->unit, "%.*s", (int)strcspn(unit, "\n"), unit);
    kept->slice_spacing = strtod(imagej_value(description, "spacing"), NULL);
    kept->frame_interval = strtod(imagej_value(description, "finterval"), NULL);

    tiff_series series = {"TZC",
                          {imagej_count(description, "frames"), imagej_count(description, "slices"),
                           imagej_count(description, "channels")}};
    if (plane_count(&series) == 1) series.lengths[1] = imagej_count(description, "images");
    const double planes = plane_count(&series);
    // Past 4 GiB, ImageJ writes the first page's directory only.
    series.contiguous = pages == 1 && planes > 1 && planes <= (double)in->size;
    if (planes == (double)pages || series.contiguous) return add_series(layout, &series);
    if (planes > (double)pages)
        return FAIL("truncated: ImageJ wrote %.0f pages, and %" PRId64 " are left", planes, pages);
    return planes == (double)series.lengths[1] || disagrees(in, "ImageJ", planes, pages, layout);
}

// ---- OME: XML, of which only attributes of Pixels and TiffData matter ----

// Finds the next start tag with that name, in any namespace, and gives what follows the name.
static const char *next_element(const char *at, const char *end, const char *name) {
    const size_t length = strlen(name);
    while ((at = memchr(at, '<', end - at))) {
        const char *word = ++at;
        at += strcspn(at, " \t\r\n/<>");
        if (at >= end) break;
        const char *local = at - length;
        if ((size_t)(at - word) >= length && !strncmp(local, name, length) &&
            (local == word || local[-1] == ':'))
            return at;
    }
    return NULL;
}

static const char *attribute(const char *element, const char *name) {
    const size_t length = strlen(name);
    for (const char *at = element; *at && *at != '>'; at++) {
        if (!isspace((unsigned char)*at) || strncmp(at + 1, name, length) != 0) continue;
        const char *after = at + 1 + length;
        if (*after == '=' || isspace((unsigned char)*after)) return after + strspn(after, " =\"'");
    }
    return "";
}

static int64_t count_attribute(const char *element, const char *name, int64_t otherwise) {
    const char *value = attribute(element, name);
    return isdigit((unsigned char)*value) ? strtoll(value, NULL, 10) : otherwise;
}

// TiffData elements may put the planes on any pages. `*complete` says whether all have one.
static bool map_planes(const char *pixels, const char *end, int64_t pages, tiff_series *series,
                       bool *complete) {
    const int64_t planes = (int64_t)plane_count(series);
    const char *data = next_element(pixels, end, "TiffData");
    *complete = true;
    if (!data) return true;
    series->pages = allocate(planes, sizeof *series->pages);
    if (!series->pages) return false;
    for (int64_t plane = 0; plane < planes; plane++) series->pages[plane] = -1;
    for (; data; data = next_element(data, end, "TiffData")) {
        int64_t page = count_attribute(data, "IFD", 0);
        int64_t left = count_attribute(data, "PlaneCount", *attribute(data, "IFD") ? 1 : pages);
        int64_t plane =
            series_plane(series, count_attribute(data, "FirstT", 0),
                         count_attribute(data, "FirstZ", 0), count_attribute(data, "FirstC", 0));
        while (left-- > 0 && plane < planes && page < pages && series->pages[plane] < 0)
            series->pages[plane++] = page++;
    }
    for (int64_t plane = 0; plane < planes; plane++) *complete &= series->pages[plane] >= 0;
    return true;
}

// The size of a pixel along an axis in micrometres, or 0.
static double physical_size(const char *pixels, char axis) {
    static const struct {
        const char *name;
        double micrometres;
    } units[] = {{"", 1},      {"µm", 1},   {"um", 1},   {"&#181;m", 1},
                 {"nm", 1e-3}, {"mm", 1e3}, {"cm", 1e4}, {"m", 1e6}};
    char name[24];
    snprintf(name, sizeof name, "PhysicalSize%c", axis);
    const double size = strtod(attribute(pixels, name), NULL);
    snprintf(name, sizeof name, "PhysicalSize%cUnit", axis);
    const char *unit = attribute(pixels, name);
    const size_t length = strcspn(unit, "\"'");
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (length == strlen(units[i].name) && !strncmp(unit, units[i].name, length))
            return size * units[i].micrometres;
    return 0;
}

static void keep_physical_size(const char *pixels, geometry *kept) {
    const double width = physical_size(pixels, 'X'), height = physical_size(pixels, 'Y');
    if (width > 0 && height > 0)
        *kept = (geometry){1 / width,         1 / height, UNIT_NONE,
                           kept->orientation, "micron",   physical_size(pixels, 'Z')};
}

static bool read_ome(file_reading *in, const char *xml, int samples, int64_t pages,
                     tiff_layout *layout) {
    const char *end = xml + strlen(xml), *pixels = next_element(xml, end, "Pixels");
    if (pixels) keep_physical_size(pixels, &in->picture->geometry);
    double planes = 0;
    for (const char *next; pixels; pixels = next) {
        next = next_element(pixels, end, "Pixels");
        const char *order = attribute(pixels, "DimensionOrder"); // such as XYCZT, the fastest first
        tiff_series series = {.first_page = (int64_t)planes};
        for (int i = 0; i < 3 && strspn(order, "XYZCT") == 5; i++) {
            const char axis = series.axes[i] = order[4 - i];
            const int64_t length =
                count_attribute(pixels, (char[]){'S', 'i', 'z', 'e', axis, 0}, 1);
            series.lengths[i] = MAX(axis == 'C' ? length / samples : length, 1);
        }
        planes += plane_count(&series);
        bool complete = planes <= (double)pages && strchr(series.axes, 'Z') &&
                        strchr(series.axes, 'C') && strchr(series.axes, 'T');
        if (complete && !(add_series(layout, &series) &&
                          map_planes(pixels, next ? next : end, pages,
                                     &layout->series[layout->count - 1], &complete)))
            return false;
        if (!complete) return disagrees(in, "OME", planes, pages, layout);
    }
    return planes == (double)pages || disagrees(in, "OME", planes, pages, layout);
}

// ---- tifffile: JSON with the array's shape, and perhaps a letter for each axis ----

static bool read_shaped(const file_reading *in, const json_t *description, const raster *page,
                        int64_t pages, tiff_layout *layout) {
    const json_t *shape = json_object_get(description, "shape");
    const char *letters = json_string_value(json_object_get(description, "axes"));
    int count = (int)MIN(json_array_size(shape), SKERRY_MAX_AXES);
    if (letters && strlen(letters) != (size_t)count) letters = NULL;
    tiff_series series = {0};
    for (int i = 0; i < count; i++)
        series.lengths[i] = json_integer_value(json_array_get(shape, i));

    // The last axes are those of one page.
    double in_page = 1;
    const double page_size = (double)page->shape[0] * (double)page->shape[1] * page->samples;
    while (count > 0 && in_page < page_size) in_page *= (double)series.lengths[--count];
    if (in_page != page_size) return true;
    for (int i = 0; i < count; i++) {
        if (series.lengths[i] < 1) return true;
        const int letter = letters ? letters[i] : 'Q';
        const bool unnamed_depth = strchr("QI", letter) && i == count - 1;
        series.axes[i] = letter == 'C' ? 'C' : letter == 'Z' || unnamed_depth ? 'Z' : 'T';
    }
    const double planes = plane_count(&series);
    series.contiguous = pages == 1 && planes <= (double)in->size &&
                        json_is_true(json_object_get(description, "truncated"));
    return (planes != (double)pages && !series.contiguous) || add_series(layout, &series);
}

bool read_tiff_layout(file_reading *in, const char *description, const raster *first_page,
                      int64_t pages, tiff_layout *layout) {
    if (!strncmp(description, "ImageJ=", 7)) return read_imagej(in, description, pages, layout);
    if (next_element(description, description + strlen(description), "OME"))
        return read_ome(in, description, first_page->samples, pages, layout);
    json_t *shaped = *description == '{' ? json_loads(description, 0, NULL) : NULL;
    const bool done = !shaped || read_shaped(in, shaped, first_page, pages, layout);
    json_decref(shaped);
    return done;
}
