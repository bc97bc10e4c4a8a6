// The options that choose components: by size, by any column, and by class.
#include "options/choosing.h"

#include "options/shared.h"
#include "options/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CONDITIONS = 64, MOST_VALUES = 256 };

static bool parse_min_size(const char *text, void *field) {
    static const struct {
        const char *name;
        double mm3;
    } litres[] = {{"L", 1e6}, {"mL", 1e3}, {"uL", 1}, {"\u00b5L", 1}, {"nL", 1e-3}, {"pL", 1e-6}};
    settings *asked = field;
    if (parse_count(text, 0, INT64_MAX, &asked->labelling.min_size)) return true;
    char *unit;
    const double amount = strtod(text, &unit);
    if (!isfinite(amount) || amount <= 0) return false;
    unit += *unit == ' ';
    for (size_t i = 0; i < COUNT_OF(litres); i++) {
        asked->least_size = (physical_size){text, amount * litres[i].mm3, {"mm"}, 3};
        if (!strcasecmp(unit, litres[i].name)) return true;
    }
    const int length = (int)strlen(unit) - 1;
    if (length < 1 || !strchr("23", unit[length])) return false;
    asked->least_size = (physical_size){text, amount, parse_unit(unit, length), unit[length] - '0'};
    return convert_unit(1, asked->least_size.unit.text, "m") > 0;
}

static bool parse_part(const char *text, size_t length, skerry_scalar *number) {
    const phrase part = format_phrase("%.*s", (int)length, text);
    const char *digits = !strcasecmp(part.text, "true")    ? "1"
                         : !strcasecmp(part.text, "false") ? "0"
                                                           : part.text;
    return length < sizeof part.text && number_value.parse(digits, number);
}

static bool parse_condition(const char *text, void *field) {
    static skerry_condition conditions[MOST_CONDITIONS];
    static phrase columns[MOST_CONDITIONS];
    skerry_label_options *options = field;
    const char *equals = strrchr(text, '=');
    if (!equals || equals == text) return false;
    const size_t index = options->keep_count++;
    if (index == MOST_CONDITIONS) usage_error("--keep can be given %d times", MOST_CONDITIONS);
    options->keep = conditions;
    columns[index] = format_phrase("%.*s", (int)(equals - text), text);
    skerry_condition *added = &conditions[index];
    added->column = columns[index].text;
    // The library would count the images of its call, which are not those of one file.
    if (!strcmp(added->column, "image")) usage_error("--keep cannot choose by the column image");

    const char *least = equals + 1, *colon = strchr(least, ':'), *most = colon ? colon + 1 : least;
    const size_t length = strcspn(least, ":");
    return (length || *most) && (!length || parse_part(least, length, &added->least)) &&
           (!*most || parse_part(most, strlen(most), &added->most));
}

static bool parse_classes(const char *text, void *field) {
    static skerry_scalar values[MOST_VALUES];
    skerry_label_options *options = field;
    options->values = values;
    for (options->value_count = 0; options->value_count < MOST_VALUES; text++) {
        const size_t length = strcspn(text, ",");
        if (!parse_part(text, length, &values[options->value_count++])) break;
        text += length;
        if (!*text) return true;
    }
    return false;
}

static const value_kind min_size_value = {
    parse_min_size, "a number of pixels, or a size such as 50um2, 100mm3 or 2mL"};
static const value_kind condition_value = {
    parse_condition, "COLUMN=VALUE or COLUMN=LEAST:MOST, as in area=50: or touches_border=false"};
static const value_kind classes_value = {parse_classes, "up to 256 numbers, as in 2,5"};

const option_row filter_options[] = {
    {"min-size", "N",
     "drop components of fewer than N pixels, or below a size such as 50um2, 100mm3 or 2mL",
     ALL_SETTINGS, &min_size_value},
    {"keep", "COLUMN=RANGE",
     "keep components whose column has a value, or lies in LEAST:MOST, as in area=50: or "
     "touches_border=false; may be repeated",
     SETTING(labelling), &condition_value, .repeats = true},
    {"largest", "K", "keep the K largest components of each value", SETTING(labelling.largest),
     &positive_value},
    {"values", "V,...", "drop components and fill holes of these classes only", SETTING(labelling),
     &classes_value, .needs = "--min-size or --keep or --largest or --fill-holes",
     .excludes = "--binary or --threshold or --invert"},
    {0}};

// How many conditions have a column that starts with one of the words, which end in NULL.
static size_t count_conditions(const settings *asked, const char *const *words) {
    size_t count = 0;
    for (; *words; words++)
        for (size_t i = 0; i < asked->labelling.keep_count; i++)
            count += !strncmp(asked->labelling.keep[i].column, *words, strlen(*words));
    return count;
}

bool keeps_by_intensity(const settings *asked) {
    return count_conditions(asked, (const char *[]){"intensity", "centroid_weighted", NULL});
}

bool keeps_by_spacing(const settings *asked) {
    static const char *const unscaled[] = {"label",          "bbox",   "value",    "num_pixels",
                                           "touches_border", "extent", "solidity", "euler_number",
                                           "intensity",      NULL};
    return count_conditions(asked, unscaled) < asked->labelling.keep_count;
}

bool uses_column(const settings *asked, const char *word) {
    return (asked->columns && strstr(asked->columns, word)) ||
           count_conditions(asked, (const char *[]){word, NULL});
}

bool find_min_size(const settings *asked, int axes, const double *spacing, const char *unit,
                   int64_t *pixels) {
    const physical_size *size = &asked->least_size;
    *pixels = asked->labelling.min_size;
    if (!size->typed) return true;
    if (size->axes != axes)
        return FAIL("--min-size %s is for images of %d axes, not %d", size->typed, size->axes,
                    axes);
    if (!unit && !asked->spacing_count)
        return FAIL("it is not calibrated, so --min-size %s needs --spacing, in %s", size->typed,
                    size->unit.text);
    const double scale = unit ? convert_unit(1, unit, size->unit.text) : 1;
    if (scale == 0)
        return FAIL("--min-size %s cannot be converted to its unit, %s", size->typed, unit);
    double count = size->amount;
    for (int axis = 0; axis < axes; axis++) count /= spacing[axis] * scale;
    // Rounding must not drop a component of just that size.
    *pixels = (int64_t)fmin(ceil(count * (1 - 1e-13)), 0x1p62);
    return true;
}
