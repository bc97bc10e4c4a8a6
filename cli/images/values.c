// Numbers, lists and names on the command line.
#include "images/values.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool parse_scalar(const char *text, skerry_scalar *scalar) {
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

bool parse_count(const char *text, int64_t least, int64_t most, int64_t *count) {
    skerry_scalar scalar;
    if (!parse_scalar(text, &scalar)) return false;
    const double value = scalar_value(scalar);
    if (value < (double)least || value > (double)most || value > 0x1p62 || value != floor(value))
        return false;
    *count = (int64_t)value;
    return true;
}

bool parse_small_count(const char *text, int least, int most, int32_t *count) {
    int64_t wide;
    if (!parse_count(text, least, most, &wide)) return false;
    *count = (int32_t)wide;
    return true;
}

bool parse_channel(const char *text, channel_choice *choice) {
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
    return parse_small_count(text, 0, INT32_MAX, &choice->number);
}

bool parse_format(const char *text, file_format *format) {
    char extension[16];
    size_t stem;
    snprintf(extension, sizeof extension, ".%s", text + (*text == '.'));
    *format = format_of_name(extension, &stem);
    return !stem && output_extension(*format);
}

bool parse_connectivity(const char *text, int32_t *connectivity) {
    const uint32_t valid = 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4 | 1 << 6 | 1 << 8 | 1 << 18 | 1 << 26;
    return parse_small_count(text, 1, 26, connectivity) && valid >> *connectivity & 1;
}

bool parse_label_type(const char *text, skerry_type *type) {
    *type = parse_type(text);
    return *type == SKERRY_UINT16 || *type == SKERRY_INT32 || *type == SKERRY_UINT32 ||
           *type == SKERRY_INT64;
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

bool parse_colour(const char *text, colour_choice *colour) {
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

bool parse_spacing(const char *text, settings *asked) {
    asked->spacing_count = parse_list(text, asked->spacing);
    for (int i = 0; i < asked->spacing_count; i++)
        if (!isfinite(asked->spacing[i]) || asked->spacing[i] <= 0) return false;
    return asked->spacing_count > 0;
}

bool parse_wrap(const char *text, uint32_t *wrap) {
    double axes[3];
    const int count = parse_list(text, axes);
    for (int i = 0; i < count; i++) {
        if (axes[i] != 0 && axes[i] != 1 && axes[i] != 2) return false;
        *wrap |= 1U << (int)axes[i];
    }
    return count > 0;
}
