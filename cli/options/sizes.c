// Sizes with their units.
#include "options/sizes.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    double bytes;
} units[] = {{"TB", 1e12},    {"TiB", 0x1p40}, {"GB", 1e9},     {"GiB", 0x1p30}, {"MB", 1e6},
             {"MiB", 0x1p20}, {"kB", 1e3},     {"KiB", 0x1p10}, {"B", 1}};

enum { UNITS = sizeof units / sizeof *units };

phrase format_phrase(const char *format, ...) {
    phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

phrase exact_size(double bytes) {
    int unit = 0;
    while (unit < UNITS - 1 && fmod(bytes, units[unit].bytes) != 0) unit++;
    return format_phrase("%.0f %s", bytes / units[unit].bytes, units[unit].name);
}

phrase rounded_size(double bytes) {
    if (bytes < 0x1p19) return format_phrase("%.1f KiB", bytes / 0x1p10);
    const bool large = bytes >= 0x1p30;
    return format_phrase("%.1f %s", bytes / (large ? 0x1p30 : 0x1p20), large ? "GiB" : "MiB");
}

bool parse_size(const char *text, void *field) {
    const char *suffix = text + strspn(text, "0123456789.");
    char *end;
    const double number = strtod(text, &end);
    if (end != suffix) return false;
    suffix += *suffix == ' ';
    int unit = 0;
    while (unit < UNITS && strcasecmp(*suffix ? suffix : "B", units[unit].name) != 0) unit++;
    if (unit == UNITS) return false;
    const double size = round(number * units[unit].bytes);
    if (size < 1 || size >= 0x1p53 || (units[unit].bytes == 1 && size != number)) return false;
    *(uint64_t *)field = (uint64_t)size;
    return true;
}
