// The content of an image file in memory.
#include "formats/picture.h"

#include "formats/mapping.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

raster *add_raster(picture *self, skerry_type type, int ndim, const int64_t *shape) {
    if (!grow(&self->rasters, self->count, sizeof(raster))) return NULL;
    raster *added = &self->rasters[self->count++];
    *added = (raster){.type = type, .ndim = ndim, .samples = 1};
    added->image_axes = ndim <= 3 ? ndim : 0;
    memcpy(added->shape, shape, ndim * sizeof *shape);
    for (int axis = 0; axis < ndim; axis++)
        added->axes[axis] = axis == ndim - 1 ? 'X' : axis == ndim - 2 ? 'Y' : 'Q';
    return added;
}

int64_t raster_pixels(const raster *self) {
    int64_t pixels = 1;
    for (int axis = 0; axis < self->ndim; axis++) pixels *= self->shape[axis];
    return pixels;
}

size_t raster_bytes(const raster *self) {
    return raster_pixels(self) * self->samples * skerry_type_size(self->type);
}

int64_t raster_length(const raster *self, int from_last) {
    return from_last < self->ndim ? self->shape[self->ndim - 1 - from_last] : 1;
}

int64_t raster_images(const raster *self) {
    int64_t count = 1;
    for (int axis = 0; axis < self->ndim - self->image_axes; axis++) count *= self->shape[axis];
    return count;
}

int64_t raster_depth(const raster *self) {
    const bool named = self->ndim >= 3 && self->axes[self->ndim - 3] == 'Z';
    return named || self->image_axes == 3 ? raster_length(self, 2) : 1;
}

int transparent_entry(const display *shown) {
    for (int i = 0; i < shown->palette_size; i++)
        if (!shown->palette[i].alpha) return i;
    return -1;
}

bool palette_is_grey(const display *shown) {
    for (int i = 0; i < shown->palette_size; i++) {
        const uint16_t *rgb = shown->palette[i].rgb;
        if (shown->palette[i].alpha && (rgb[0] != rgb[1] || rgb[1] != rgb[2])) return false;
    }
    return true;
}

void replace_data(raster *self, void *data, skerry_type type) {
    if (!self->borrowed) free(self->data);
    self->data = data;
    self->borrowed = false;
    self->type = type;
    self->samples = 1;
    self->alpha_sample = 0;
}

void add_note(picture *self, note_kind kind, const char *format, ...) {
    if (self->notes[kind]) return;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&self->notes[kind], format, arguments) < 0) self->notes[kind] = NULL;
    va_end(arguments);
}

void free_picture(picture *self) {
    for (size_t i = 0; i < self->count; i++) {
        if (!self->rasters[i].borrowed) free(self->rasters[i].data);
        if (self->rasters[i].stored.file) fclose(self->rasters[i].stored.file);
        free(self->rasters[i].display.palette);
        free(self->rasters[i].hidden);
    }
    free(self->rasters);
    free(self->kept.nifti_header);
    for (size_t i = 0; i < self->kept.geotiff_count; i++) free(self->kept.geotiff_tags[i].values);
    free(self->kept.geotiff_tags);
    for (int kind = 0; kind < NOTE_KINDS; kind++) free(self->notes[kind]);
    unmap_file(self->mapping, self->mapping_size);
    *self = (picture){0};
}
