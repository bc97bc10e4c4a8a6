// Numbers, lists and names on the command line.
#include "options/values.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool parse_scalar(const char *text, void *field) {
    skerry_scalar *scalar = field;
    char *end;
    const int base = strncasecmp(text, "0x", 2) ? 10 : 16;
    errno = 0;
    if (*text == '-')
        *scalar = (skerry_scalar){SKERRY_SCALAR_INT, .as_int = strtoll(text, &end, base)};
    else
        *scalar = (skerry_scalar){SKERRY_SCALAR_UINT, .as_uint = strtoull(text, &end, base)};
    if (*end || errno) *scalar = (skerry_scalar){SKERRY_SCALAR_REAL, .as_real = strtod(text, &end)};
    return end > text && !*end && !isspace((unsigned char)*text) && !isnan(scalar_value(*scalar));
}

static bool parse_threshold(const char *text, void *field) {
    settings *asked = field;
    asked->otsu = !strcasecmp(text, "otsu");
    return asked->otsu || parse_scalar(text, &asked->labelling.threshold);
}

static bool parse_split(const char *text, void *field) {
    skerry_label_options *options = field;
    options->split = true;
    return !text ||
           (parse_scalar(text, &options->prominence) &&
            isfinite(scalar_value(options->prominence)) && scalar_value(options->prominence) >= 0);
}

static bool parse_largest_hole(const char *pixels, void *field) {
    *(int64_t *)field = INT64_MAX;
    return !pixels || parse_count(pixels, 0, INT64_MAX, field);
}

static bool parse_shape(const char *text, void *field) { return parse_raw_shape(text, field); }

static bool parse_any_type(const char *text, void *field) {
    return (*(skerry_type *)field = parse_type(text)) != 0;
}

static bool parse_channel(const char *text, void *field) {
    channel_choice *choice = field;
    static const struct {
        const char *name;
        channel_choice choice;
    } named[] = {{"red", {CHANNEL_COLOUR, 0}},
                 {"green", {CHANNEL_COLOUR, 1}},
                 {"blue", {CHANNEL_COLOUR, 2}},
                 {"alpha", {CHANNEL_ALPHA}},
                 {"index", {CHANNEL_INDEX}}};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        *choice = named[i].choice;
        if (*text && !strncasecmp(text, named[i].name, strlen(text))) return true;
    }
    choice->kind = CHANNEL_NUMBER;
    return parse_count(text, 0, INT32_MAX, &choice->number);
}

static bool parse_format(const char *text, void *field) {
    file_format *format = field;
    char extension[16];
    size_t stem;
    snprintf(extension, sizeof extension, ".%s", text + (*text == '.'));
    *format = format_of_name(extension, &stem);
    return !stem && output_extension(*format);
}

static bool parse_connectivity(const char *text, void *field) {
    int32_t *connectivity = field;
    const uint32_t valid = 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4 | 1 << 6 | 1 << 8 | 1 << 18 | 1 << 26;
    return parse_count(text, 1, 26, connectivity) && valid >> *connectivity & 1;
}

static bool parse_label_type(const char *text, void *field) {
    skerry_type *type = field;
    *type = parse_type(text);
    return *type == SKERRY_UINT16 || *type == SKERRY_INT32 || *type == SKERRY_UINT32 ||
           *type == SKERRY_INT64;
}

static bool parse_distance_type(const char *text, void *field) {
    const skerry_type *type = field;
    return parse_label_type(text, field) || *type == SKERRY_FLOAT32 || *type == SKERRY_FLOAT64;
}

// Reads up to three numbers with commas between them. Gives how many, or 0.
static int parse_list(const char *text, double numbers[3]) {
    for (int count = 0; count < 3; text++) {
        char *end;
        numbers[count++] = strtod(text, &end);
        if (end == text || (*end && *end != ',')) break;
        if (!*end) return count;
        text = end;
    }
    return 0;
}

static bool parse_colour(const char *text, colour_choice *colour) {
    static const char *const names[][2] = {
        {"black", "#000000"}, {"white", "#ffffff"},   {"red", "#ff0000"},  {"green", "#00ff00"},
        {"blue", "#0000ff"},  {"magenta", "#ff00ff"}, {"cyan", "#00ffff"}, {"yellow", "#ffff00"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcasecmp(text, names[i][0])) text = names[i][1];
    double levels[3];
    if (*text == '#' && strlen(text) == 7 && strspn(text + 1, "0123456789abcdefABCDEF") == 6) {
        const long packed = strtol(text + 1, NULL, 16);
        for (int i = 0; i < 3; i++) levels[i] = (uint8_t)(packed >> (16 - 8 * i));
    } else if (parse_list(text, levels) != 3) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        if (levels[i] < 0 || levels[i] > UINT8_MAX || levels[i] != floor(levels[i])) return false;
        colour->rgb[i] = (uint8_t)levels[i];
    }
    return colour->given = true;
}

static bool parse_spacing(const char *text, void *field) {
    settings *asked = field;
    asked->spacing_count = parse_list(text, asked->spacing);
    for (int i = 0; i < asked->spacing_count; i++)
        if (!isfinite(asked->spacing[i]) || asked->spacing[i] <= 0) return false;
    return asked->spacing_count > 0;
}

static bool parse_wrap(const char *text, void *field) {
    uint32_t *wrap = field;
    double axes[3];
    const int count = parse_list(text, axes);
    for (int i = 0; i < count; i++) {
        if (axes[i] != 0 && axes[i] != 1 && axes[i] != 2) return false;
        *wrap |= 1U << (int)axes[i];
    }
    return count > 0;
}

static bool parse_background(const char *text, void *field) {
    settings *asked = field;
    asked->labelling.no_background = !strcasecmp(text, "none");
    return asked->labelling.no_background || parse_colour(text, &asked->background_colour) ||
           parse_scalar(text, &asked->labelling.background);
}

const value_kind threshold_value = {parse_threshold, "a number or otsu", "otsu"};
const value_kind background_value = {
    parse_background, "a number, none, or a colour such as white, #ff8000 or 255,128,0",
    "none white black"};
const value_kind spacing_value = {parse_spacing,
                                  "one positive number, or one for each axis, as in 2,0.5,0.5"};
const value_kind number_value = {parse_scalar, "a number"};
const value_kind split_value = {parse_split, "a prominence of 0 or more"};
const value_kind hole_value = {parse_largest_hole, "a number of pixels"};
const value_kind connectivity_value = {parse_connectivity,
                                       "4 or 8 in 2D, 6, 18 or 26 in 3D, or 1, 2 or 3"};
const value_kind axes_value = {.expected = "1, 2 or 3", .least = 1, 3};
const value_kind wrap_value = {parse_wrap, "axes from 0 to 2, as in 0,1"};
const value_kind channel_value = {parse_channel,
                                  "a number from 0, or red, green, blue, alpha or index",
                                  "red green blue alpha index"};
const value_kind format_value = {parse_format, "npy, png, tif, nii, nii.gz or raw",
                                 "npy png tif nii nii.gz raw"};
const value_kind shape_value = {parse_shape, "HxW or DxHxW"};
const value_kind type_value = {
    parse_any_type, "a type such as uint8, int16 or float32",
    "bool uint8 int8 uint16 int16 uint32 int32 uint64 int64 float16 bfloat16 float32 float64"};
const value_kind label_type_value = {parse_label_type, "uint16, int32, uint32 or int64",
                                     "uint16 int32 uint32 int64"};
const value_kind distance_type_value = {parse_distance_type,
                                        "float32, float64, uint16, int32, uint32 or int64",
                                        "float32 float64 uint16 int32 uint32 int64"};
