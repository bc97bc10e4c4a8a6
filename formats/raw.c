// Headerless files: little-endian elements in C order.
#include "formats/codecs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool parse_raw_shape(const char *text, raw_layout *layout) {
    for (int axis = 0; axis < 3 && isdigit((unsigned char)*text); axis++) {
        char *end;
        layout->shape[axis] = strtoll(text, &end, 10);
        if (!layout->shape[axis]) return false;
        if (!*end) layout->ndim = axis + 1;
        if (tolower((unsigned char)*end) != 'x') return !*end;
        text = end + 1;
    }
    return false;
}

skerry_type parse_type(const char *text) {
    for (skerry_type type = SKERRY_BOOL; skerry_type_size(type); type++) {
        char short_name[24]; // as NPP writes it
        snprintf(short_name, sizeof short_name, "%zu%c", 8 * skerry_type_size(type),
                 type_kind(type) == 'i' ? 's' : type_kind(type));
        if (!strcasecmp(text, skerry_type_name(type)) || !strcasecmp(text, short_name)) return type;
    }
    return 0;
}

// Reads a name that ends like _1280x720_8u.raw, which is width by height.
static raw_layout layout_in_name(const char *path) {
    const char *extension = strrchr(path, '.');
    if (!extension || strcasecmp(extension, ".raw") != 0) return (raw_layout){0};
    char tail[80];
    const size_t length = MIN((size_t)(extension - path), sizeof tail - 1);
    memcpy(tail, extension - length, length);
    tail[length] = '\0';

    char *type = strrchr(tail, '_');
    if (!type) return (raw_layout){0};
    *type++ = '\0';
    const char *shape = strrchr(tail, '_');
    raw_layout named = {.type = parse_type(type)};
    if (!shape || !parse_raw_shape(shape + 1, &named) || named.ndim != 2 || !named.type)
        return (raw_layout){0};
    return (raw_layout){2, {named.shape[1], named.shape[0]}, named.type};
}

raw_layout raw_layout_of(const char *path, const raw_layout *given) {
    const raw_layout named = layout_in_name(path);
    raw_layout layout = given->ndim ? *given : named;
    layout.type = given->type ? given->type : named.type;
    return layout;
}

double raw_size(const raw_layout *layout) {
    double size = layout->ndim ? (double)skerry_type_size(layout->type) : 0;
    for (int axis = 0; axis < layout->ndim; axis++) size *= (double)layout->shape[axis];
    return size;
}

bool read_raw(file_reading *in) {
    const raw_layout layout = raw_layout_of(in->path, &in->options->raw);
    if (!layout.ndim || !layout.type)
        return FAIL("a headerless file needs --shape HxW (or DxHxW) and --dtype, or a name that "
                    "ends like _1280x720_8u.raw");
    raster *target = add_raster(in->picture, layout.type, layout.ndim, layout.shape);
    if (!target || !take_or_leave_elements(in, target, 0, false)) return false;
    if (raster_bytes(target) < in->size)
        add_note(in->picture, NOTE_EXTRA_BYTES,
                 "only the first %zu of its %zu bytes were read; --shape and --dtype change that",
                 raster_bytes(target), in->size);
    return true;
}

bool write_raw(FILE *file, const picture *content) {
    return write_bytes(file, content->rasters->data, raster_bytes(content->rasters));
}
