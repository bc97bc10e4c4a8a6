// ImageJ's description of a TIFF file: lines of key=value.
#include "formats/scaling.h"
#include "formats/tiff_shared.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool is_imagej(const char *description) { return !strncmp(description, "ImageJ=", 7); }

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

static tiff_series imagej_series(const char *description) {
    tiff_series series = {"TZC",
                          {imagej_count(description, "frames"), imagej_count(description, "slices"),
                           imagej_count(description, "channels")},
                          .named = true};
    if (plane_count(&series) == 1) series.lengths[1] = imagej_count(description, "images");
    return series;
}

bool read_imagej_layout(const file_reading *in, int64_t pages, tiff_layout *layout) {
    tiff_series series = imagej_series(layout->description);
    const double planes = plane_count(&series);
    // Past 4 GiB, ImageJ writes the first page's directory only.
    series.contiguous = pages == 1 && planes > 1 && planes <= (double)in->size;
    if (planes == (double)pages || series.contiguous) return add_series(layout, &series);
    if (planes > (double)pages)
        return FAIL("truncated: ImageJ wrote %.0f pages, and %" PRId64 " are left", planes, pages);
    return planes == (double)series.lengths[1] ||
           layout_disagrees(in, "ImageJ", planes, pages, layout);
}

// ---- Geometry ----

static double imagej_number(const char *description, const char *key, double otherwise) {
    const char *text = imagej_value(description, key);
    const double number = strtod(text, NULL);
    return *text && isfinite(number) ? number : otherwise;
}

static unit_name imagej_unit(const char *description, const char *key, unit_name otherwise) {
    const char *text = imagej_value(description, key);
    const int length = (int)strcspn(text, "\n");
    return length ? parse_unit(text, length) : otherwise;
}

static bool is_whole(double number) { return fabs(number - round(number)) < 0.01; }

// ImageJ takes a scan's dots per inch for a calibration, and saves them as one.
static bool is_print_resolution(const char *description, const geometry *place) {
    return !strcmp(place->unit.text, "inch") && !*imagej_value(description, "spacing") &&
           is_whole(1 / place->spacing[AXIS_X]) && is_whole(1 / place->spacing[AXIS_Y]);
}

// The resolution tags count pixels in the description's unit, whatever their own unit is. The one
// exception is ImageJ's too: centimetres beside "um".
static void read_spacing(const char *description, geometry *place) {
    const unit_name unit = place->unit = imagej_unit(description, "unit", (unit_name){""});
    const bool in_centimetres = place->print_unit == PRINT_CENTIMETRE &&
                                !strncmp(imagej_value(description, "unit"), "um\n", 3);
    for (int axis = AXIS_Y; *unit.text && axis <= AXIS_X; axis++) {
        if (place->print_unit)
            place->spacing[axis] =
                undo_single_precision((in_centimetres ? 1e4 : 1) / place->print_resolution[axis]);
        else if (place->spacing[axis] == 0)
            place->spacing[axis] = 1;
    }
    if (*unit.text) place->print_unit = 0;

    // ImageJ leaves out a slice spacing of 1.
    const bool has_slices = imagej_series(description).lengths[1] > 1;
    const double depth = fabs(imagej_number(description, "spacing", has_slices && *unit.text));
    place->spacing[AXIS_Z] =
        convert_unit(depth, imagej_unit(description, "zunit", unit).text, unit.text);
    place->spacing[AXIS_Y] = convert_unit(place->spacing[AXIS_Y],
                                          imagej_unit(description, "yunit", unit).text, unit.text);
    if (!is_print_resolution(description, place)) return;
    *place = (geometry){.print_resolution = {0, round(1 / place->spacing[AXIS_Y]),
                                             round(1 / place->spacing[AXIS_X])},
                        .print_unit = PRINT_INCH,
                        .orientation = place->orientation};
}

// ---- Values ----

// "cf" numbers the functions of ImageJ's curve fitter, and c0 to c4 are their coefficients.
static value_scale calibration_function(const char *description, const raster *target) {
    double p[5];
    for (int i = 0; i < 5; i++)
        p[i] = imagej_number(description, (char[]){'c', (char)('0' + i), 0}, 0);
    const double a = p[0], b = p[1], c = p[2], d = p[3];
    const double number = imagej_number(description, "cf", -1);
    switch (number >= 0 && number < 100 ? (int)number : -1) {
    case 0: // ImageJ holds signed numbers as unsigned ones, and shifts them back with this line
        return target->type == SKERRY_INT16 && a == INT16_MIN && b == 1 ? (value_scale){0}
                                                                        : linear_scale(b, a);
    case 1:
    case 2:
    case 3: return (value_scale){CURVE_POLYNOMIAL, {a, b, c, d, p[4]}};
    case 4: return (value_scale){CURVE_EXPONENTIAL, {a, b}};
    case 5: return (value_scale){CURVE_POWER, {a, b}};
    case 6: return (value_scale){CURVE_LOGARITHM, {a * log(b), a}};
    case 7: return (value_scale){CURVE_RODBARD, {a, b, c, d}};
    case 8: return (value_scale){CURVE_GAMMA_VARIATE, {a, b, c, d}};
    case 9: return (value_scale){CURVE_LOGARITHM, {a, b, c}};
    case 10: return (value_scale){CURVE_INVERSE_RODBARD, {a, b, c, d}};
    case 11: return (value_scale){CURVE_EXPONENTIAL, {a, -b, c}};
    case 12: return (value_scale){CURVE_GAUSSIAN, {a, b, c, d}};
    case 13: return (value_scale){CURVE_EXPONENTIAL, {-a, -b, a + c}};
    case 21: {
        const palette_entry *table = target->display.palette;
        const bool inverted =
            target->display.min_is_white || (table && table[0].rgb[0] > table[1].rgb[0]);
        if (target->type != SKERRY_UINT8) return (value_scale){0};
        return (value_scale){CURVE_OPTICAL_DENSITY, {inverted ? UINT8_MAX : 0, inverted ? -1 : 1}};
    }
    default: return (value_scale){0};
    }
}

static bool imagej_flag(const char *description, const char *key) {
    return !strncmp(imagej_value(description, key), "true", 4);
}

void read_imagej_meaning(const char *description, raster *target) {
    geometry *place = &target->geometry;
    read_spacing(description, place);
    place->frame_interval = imagej_number(description, "finterval", 0);
    place->time_unit = imagej_unit(description, "tunit", (unit_name){"sec"});
    target->display.is_lookup_table = !imagej_flag(description, "indexedcolor");
    if (type_kind(target->type) == 'f' || target->model == MODEL_RGB) return;
    target->scale = calibration_function(description, target);
    target->scale.clips_at_zero = imagej_flag(description, "zeroclip");
}

// ---- Writing ----

// ImageJ's own spelling, in ASCII.
static const char *spell_unit(const unit_name *unit) {
    return strcmp(unit->text, "um") != 0 ? unit->text : "micron";
}

static bool has_unit(const geometry *place) {
    return *place->unit.text && place->space != SPACE_MAP;
}

bool needs_imagej_description(const raster *source) {
    return page_count(source) > 1 || has_unit(&source->geometry) ||
           (source->model == MODEL_PALETTE && source->display.is_lookup_table);
}

imagej_description describe_as_imagej(const raster *source) {
    const geometry *place = &source->geometry;
    const int64_t pages = page_count(source);
    const int64_t slices = raster_depth(source);
    imagej_description result = {""};
    char *end = result.text;
    end += sprintf(end,
                   "ImageJ=1.11a\nimages=%" PRId64 "\nslices=%" PRId64 "\nframes=%" PRId64
                   "\nhyperstack=true\n",
                   pages, slices, pages / slices);
    if (has_unit(place)) end += sprintf(end, "unit=%s\n", spell_unit(&place->unit));
    // A spacing of 0 keeps an unknown one from being read as 1.
    if (place->spacing[AXIS_Z] > 0 || (has_unit(place) && slices > 1))
        end += sprintf(end, "spacing=%.15g\n", place->spacing[AXIS_Z]);
    if (place->frame_interval > 0)
        end += sprintf(end, "finterval=%.15g\ntunit=%s\n", place->frame_interval,
                       place->time_unit.text);
    // This key is ours: a picture's palette must not become a lookup table.
    if (source->model == MODEL_PALETTE && !source->display.is_lookup_table)
        sprintf(end, "indexedcolor=true\n");
    return result;
}
