// OME-TIFF's description: XML, of which only the attributes of Pixels and TiffData matter.
#include "formats/tiff_shared.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool is_ome(const char *description) {
    return next_element(description, description + strlen(description), "OME");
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

// An attribute such as PhysicalSizeX, whose unit is in PhysicalSizeXUnit.
static double quantity(const char *pixels, const char *name, const char *usual_unit,
                       unit_name *unit) {
    char unit_attribute[32];
    snprintf(unit_attribute, sizeof unit_attribute, "%sUnit", name);
    const char *text = attribute(pixels, unit_attribute);
    if (!*text) text = usual_unit;
    *unit = parse_unit(text, (int)strcspn(text, "\"'"));
    const double amount = strtod(attribute(pixels, name), NULL);
    return isnormal(amount) && amount > 0 ? amount : 0;
}

void read_ome_geometry(const char *description, const char *pixels, geometry *place) {
    if (!pixels) pixels = next_element(description, description + strlen(description), "Pixels");
    if (!pixels) return;
    place->frame_interval = quantity(pixels, "TimeIncrement", "s", &place->time_unit);
    static const char *const names[] = {"PhysicalSizeZ", "PhysicalSizeY", "PhysicalSizeX"};
    double sizes[3];
    unit_name units[3];
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] = quantity(pixels, names[axis], "um", &units[axis]);
    if (sizes[AXIS_X] == 0 || sizes[AXIS_Y] == 0) return;
    place->unit = units[AXIS_X];
    for (int axis = 0; axis < 3; axis++)
        place->spacing[axis] = convert_unit(sizes[axis], units[axis].text, place->unit.text);
}

bool read_ome_layout(const file_reading *in, int samples, int64_t pages, tiff_layout *layout) {
    const char *end = layout->description + strlen(layout->description);
    const char *pixels = next_element(layout->description, end, "Pixels");
    double planes = 0;
    for (const char *next; pixels; pixels = next) {
        next = next_element(pixels, end, "Pixels");
        const char *order = attribute(pixels, "DimensionOrder"); // such as XYCZT, the fastest first
        tiff_series series = {.first_page = (int64_t)planes, .named = true, .ome_pixels = pixels};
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
        if (!complete) return layout_disagrees(in, "OME", planes, pages, layout);
    }
    return planes == (double)pages || layout_disagrees(in, "OME", planes, pages, layout);
}
