// Writing what came of one input file.
#include "pipeline/pipeline.h"

#include "formats/restore.h"
#include "outputs/geojson.h"
#include "outputs/overlay.h"
#include "outputs/preview.h"

#include <string.h>

static bool save(const char *path, file_format format, const picture *content) {
    staged_file file;
    const bool written = stage_file(&file, path) && write_picture(file.stream, format, content);
    return finish_file(&file, written) || could_not_write(path);
}

static picture_content content_of(const job *self) {
    if (self->asked->writes != HOLDS_VALUES) return self->asked->writes;
    if (self->result.rasters->type == SKERRY_BOOL) return HOLDS_MASK;
    return self->source.rasters->was_scaled ? HOLDS_NEW_VALUES : HOLDS_VALUES;
}

static bool save_result(job *self) {
    const file_format format = self->file->output_format;
    const bool in_colour = format == FORMAT_PNG || format == FORMAT_TIFF;
    picture content = self->result;
    content.kept = self->source.kept;
    content.content = content_of(self);
    for (size_t i = 0; self->asked->writes == HOLDS_VALUES && i < content.count; i++)
        if (!restore_meaning(&content.rasters[i], &self->source.rasters[i], in_colour))
            return false;
    note_losses(&self->source, &content, format);
    return save(self->file->output, format, &content);
}

static backdrop backdrop_of(const job *self, size_t index) {
    const job_image *image = &self->images[index];
    if (image->intensity.type) return (backdrop){&image->intensity};
    return (backdrop){&image->input, raster_of_image(self, index)->model == MODEL_PACKED_RGB,
                      !has_threshold(self->asked)};
}

static bool save_drawing(job *self, bool is_overlay) {
    if (!self->image_count) return FAIL("it has no pixels to draw");
    const size_t index = self->image_count / 2;
    if (self->image_count > 1)
        add_note(&self->source, NOTE_PARTIAL_PREVIEW, "the %s image %zu, the middle one of %zu",
                 is_overlay            ? "overlay shows"
                 : self->file->overlay ? "preview and the overlay show"
                                       : "preview shows",
                 index, self->image_count);
    const drawing shown = drawing_of(self, index, is_overlay);
    picture drawn = {0};
    const bool done =
        (is_overlay ? draw_overlay(&shown, backdrop_of(self, index), &drawn)
                    : draw_preview(&shown, &drawn)) &&
        save(is_overlay ? self->file->overlay : self->file->preview, FORMAT_PNG, &drawn);
    free_picture(&drawn);
    return done;
}

static bool write_geojson(const job *self, int map, FILE *file) {
    begin_geojson(file, map);
    const job_image *image = self->images;
    bool follows = false;
    for (size_t part = 0; part < self->source.count; part++) {
        const raster *array = &self->source.rasters[part];
        for (int64_t i = 0; i < raster_images(array); i++, image++) {
            const table_part rows = rows_of(self, image);
            if (!add_features(file, &rows, &image->shapes, array, i, follows)) return false;
            follows |= image->count > 0;
        }
    }
    return end_geojson(file);
}

static bool save_geojson(job *self) {
    const int map = map_of(&self->source.rasters->geometry);
    for (size_t i = 1; i < self->source.count; i++)
        if (map_of(&self->source.rasters[i].geometry) != map)
            return FAIL("its pages differ in their coordinate systems, and GeoJSON has only one");
    if (!map)
        add_note(&self->source, NOTE_UNNAMED_MAP,
                 "its coordinate system has no EPSG code, so the outlines cannot name it, and a "
                 "GIS takes them for WGS 84 until you assign it");
    staged_file file;
    const bool written =
        stage_file(&file, self->file->geojson) && write_geojson(self, map, file.stream);
    return finish_file(&file, written) || could_not_write(self->file->geojson);
}

static void note_orientation(job *self) {
    const geometry *place = &self->source.rasters->geometry;
    if (place->orientation > 1)
        add_note(&self->source, NOTE_UNTURNED_OUTLINES,
                 "its outlines are of the pixels as they are stored, which a viewer may turn or "
                 "mirror for its orientation tag");
}

void write_job(job *self) {
    const bool done = !self->failed &&
                      (!self->file->output || is_streamed(self) || save_result(self)) &&
                      (!self->file->geojson || save_geojson(self)) &&
                      (!self->file->preview || save_drawing(self, false)) &&
                      (!self->file->overlay || save_drawing(self, true));
    if (done && self->asked->outlines) note_orientation(self);
    if (!done && !self->failed) fail_job(self);
    memcpy(self->notes, self->source.notes, sizeof self->notes);
    memset(self->source.notes, 0, sizeof self->notes);
    free_pixels(self);
}
