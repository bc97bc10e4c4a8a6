// Geometry in PNG: sCAL has the size of a pixel, pHYs the print resolution, eXIf the orientation.
#include "formats/exif.h"
#include "formats/png_shared.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// sCAL holds metres as text, so the exponent in "0.25e-6" can say what unit they were.
static const struct {
    const char *exponent, *unit;
} prefixes[] = {{"e-9", "nm"}, {"e-6", "um"}, {"e-3", "mm"}, {"e-2", "cm"}, {"", "m"}};

static void read_pixel_size(const char *width, const char *height, geometry *place) {
    size_t row = 0;
    while (*prefixes[row].exponent &&
           strcmp(width + strcspn(width, "e"), prefixes[row].exponent) != 0)
        row++;
    const char *unit = prefixes[row].unit;
    place->unit = parse_unit(unit, (int)strlen(unit));
    place->spacing[AXIS_Y] = undo_single_precision(convert_unit(strtod(height, NULL), "m", unit));
    place->spacing[AXIS_X] = undo_single_precision(convert_unit(strtod(width, NULL), "m", unit));
}

void read_png_geometry(png_structp png, png_infop info, geometry *place) {
    int unit = 0;
    char *width, *height;
    if (png_get_sCAL_s(png, info, &unit, &width, &height) && unit == PNG_SCALE_METER)
        read_pixel_size(width, height, place);

    const double across = png_get_x_pixels_per_meter(png, info);
    const double down = png_get_y_pixels_per_meter(png, info);
    if (across > 0 && down > 0) {
        place->print_unit = PRINT_CENTIMETRE;
        place->print_resolution[AXIS_Y] = down / 100;
        place->print_resolution[AXIS_X] = across / 100;
    }
    png_uint_32 size = 0;
    png_bytep exif = NULL;
    png_get_eXIf_1(png, info, &size, &exif);
    place->orientation = exif_orientation(exif, size);
}

static void set_pixel_size(png_structp png, png_infop info, const geometry *place) {
    size_t row = 0;
    while (*prefixes[row].exponent && strcmp(place->unit.text, prefixes[row].unit) != 0) row++;
    char sizes[3][40];
    for (int axis = AXIS_Y; axis <= AXIS_X; axis++) {
        const double size =
            convert_unit(place->spacing[axis], place->unit.text, prefixes[row].unit);
        if (!isnormal(size)) return;
        const int length = sprintf(sizes[axis], "%.15g", size);
        if (strchr(sizes[axis], 'e'))
            sprintf(sizes[axis], "%.15E", convert_unit(size, prefixes[row].unit, "m"));
        else
            sprintf(sizes[axis] + length, "%s", prefixes[row].exponent);
    }
    png_set_sCAL_s(png, info, PNG_SCALE_METER, sizes[AXIS_X], sizes[AXIS_Y]);
}

// Most programs know only pHYs, so it takes the size of a pixel too.
static double pixels_in_metre(const geometry *place, int axis) {
    if (has_metric_spacing(place))
        return round(1 / convert_unit(place->spacing[axis], place->unit.text, "m"));
    const double units = convert_unit(1, "m", place->print_unit == PRINT_INCH ? "inch" : "cm");
    return round(place->print_resolution[axis] * units);
}

void set_png_geometry(png_structp png, png_infop info, const geometry *place) {
    if (has_metric_spacing(place)) set_pixel_size(png, info, place);
    const double across = pixels_in_metre(place, AXIS_X), down = pixels_in_metre(place, AXIS_Y);
    if (across >= 1 && down >= 1 && fmax(across, down) <= PNG_UINT_31_MAX)
        png_set_pHYs(png, info, (png_uint_32)across, (png_uint_32)down, PNG_RESOLUTION_METER);
    exif_data exif = exif_with_orientation(place->orientation);
    if (place->orientation > 1) png_set_eXIf_1(png, info, sizeof exif.bytes, exif.bytes);
}
