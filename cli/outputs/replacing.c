// The check that an output does not take the place of a file that is the user's own.
#include "outputs/replacing.h"

#include "formats/formats.h"

#include <string.h>

static bool holds_data(const char *path) {
    const file_facts file = facts_of(path);
    return file.is_regular && file.size;
}

bool is_foreign_image(const char *path) { return holds_data(path) && !is_marked_file(path); }

bool is_foreign_text(const char *path, const char *extension, const char *opening) {
    const char *dot = strrchr(path, '.');
    if (!holds_data(path) || (dot && !strcasecmp(dot, extension))) return false;
    FILE *file = fopen(path, "re");
    while (file && *opening && getc(file) == *opening) opening++;
    if (file) fclose(file);
    return *opening;
}
