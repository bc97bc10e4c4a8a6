// Units of length and time, and questions about a geometry.
#include "formats/geometry.h"

#include "formats/elements.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { PIXELS, LENGTH, TIME, ANGLE } quantity;

typedef struct {
    quantity measures;
    double size;           // in picometres or microseconds, where whole numbers convert exactly
    const char *names[16]; // the first is ours
} known_unit;

static const known_unit units[] = {
    {PIXELS, 0, {"", "pixel", "px", "voxel", "reference frame"}},
    {LENGTH, 1, {"pm"}},
    {LENGTH, 100, {"angstrom", "\u00c5", "\u212b", "\\u00C5", "\xc5", "&#197;"}},
    {LENGTH, 1e3, {"nm", "nanometer", "nanometre"}},
    {LENGTH,
     1e6,
     {"um", "\u00b5m", "\u03bcm", "\\u00B5m", "\\u03BCm", "\xb5m", "&#181;m", "&#xB5;m", "&#956;m",
      "micron", "micrometer", "micrometre"}},
    {LENGTH, 1e9, {"mm", "millimeter", "millimetre"}},
    {LENGTH, 1e10, {"cm", "centimeter", "centimetre"}},
    {LENGTH, 1e12, {"m", "meter", "metre"}},
    {LENGTH, 1e15, {"km", "kilometer", "kilometre"}},
    {LENGTH, 254e8, {"inch", "inches", "in"}},
    {LENGTH, 3048e8, {"ft", "foot", "feet"}},
    {LENGTH, 1200e12 / 3937, {"ftUS"}},
    {TIME, 1, {"us", "\u00b5s", "\\u00B5s", "&#181;s", "usec", "microsecond"}},
    {TIME, 1e3, {"ms", "msec", "millisecond"}},
    {TIME, 1e6, {"sec", "s", "second"}},
    {TIME, 60e6, {"min", "minute"}},
    {TIME, 3600e6, {"hour", "h", "hr"}},
    {TIME, 86400e6, {"day", "d"}},
    {ANGLE, 0, {"deg", "degree", "\u00b0", "\\u00B0"}},
    {ANGLE, 0, {"rad", "radian"}},
    {ANGLE, 0, {"arcmin"}},
    {ANGLE, 0, {"arcsec"}},
};

// Words may be plural and in any letter case. Symbols may not: "ms" is no metres, "Mm" no "mm".
static bool spells(const char *text, const char *name) {
    const size_t length = strlen(name);
    if (length <= 2) return !strcmp(text, name);
    return !strncasecmp(text, name, length) && (!text[length] || !strcasecmp(text + length, "s"));
}

static const known_unit *find_unit(const char *text) {
    for (const known_unit *unit = units; unit < units + COUNT_OF(units); unit++)
        for (const char *const *name = unit->names; *name; name++)
            if (spells(text, *name)) return unit;
    return NULL;
}

unit_name parse_unit(const char *text, int length) {
    while (length && isspace((unsigned char)text[length - 1])) length--;
    while (length && isspace((unsigned char)*text)) text++, length--;
    unit_name name;
    snprintf(name.text, sizeof name.text, "%.*s", length, text);
    const known_unit *known = find_unit(name.text);
    if (known) snprintf(name.text, sizeof name.text, "%s", known->names[0]);
    for (char *at = name.text; *at; at++)
        if (*at < ' ' || *at > '~') *at = '?';
    return name;
}

double convert_unit(double amount, const char *from, const char *to) {
    if (!strcmp(from, to)) return amount;
    const known_unit *a = find_unit(from), *b = find_unit(to);
    if (!a || !b || a->measures != b->measures || b->size == 0) return 0;
    return a->size > b->size ? amount * (a->size / b->size) : amount / (b->size / a->size);
}

bool is_calibrated(const geometry *self, int axes) {
    if (!*self->unit.text) return false;
    const known_unit *known = find_unit(self->unit.text);
    bool sized = !known || known->measures == LENGTH;
    for (int axis = 3 - axes; axis < 3; axis++)
        sized &= isnormal(self->spacing[axis]) && self->spacing[axis] > 0;
    return sized;
}

double undo_single_precision(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.*g", FLT_DIG, value);
    const double decimal = strtod(text, NULL);
    return fabs(decimal - value) <= FLT_EPSILON * fabs(value) ? decimal : value;
}

double vector_length(const double vector[3]) {
    return hypot(hypot(vector[0], vector[1]), vector[2]);
}

bool has_metric_spacing(const geometry *place) {
    return is_calibrated(place, 2) && convert_unit(1, place->unit.text, "m") > 0;
}
