// Just enough XML for OME's and GDAL's descriptions.
#include "formats/tiff_shared.h"

#include <ctype.h>
#include <string.h>

const char *next_element(const char *at, const char *end, const char *name) {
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

const char *attribute(const char *element, const char *name) {
    const size_t length = strlen(name);
    for (const char *at = element; *at && *at != '>'; at++) {
        if (!isspace((unsigned char)*at) || strncmp(at + 1, name, length) != 0) continue;
        const char *after = at + 1 + length;
        if (*after == '=' || isspace((unsigned char)*after)) return after + strspn(after, " =\"'");
    }
    return "";
}
