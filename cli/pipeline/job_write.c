// Writing what came of one input file.
#include "pipeline/pipeline.h"

#include "formats/restore.h"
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

// The raster that an image of the job is part of.
static const raster *raster_of_image(const picture *source, size_t index) {
    const raster *array = source->rasters;
    while (index >= (size_t)raster_images(array)) index -= raster_images(array++);
    return array;
}

static bool save_preview(job *self) {
    if (!self->image_count) return FAIL("it has no pixels to draw");
    const size_t shown = self->image_count / 2;
    if (self->image_count > 1)
        add_note(&self->source, NOTE_PARTIAL_PREVIEW,
                 "the preview shows image %zu, the middle one of %zu", shown, self->image_count);
    picture preview = {0};
    const bool done = draw_preview(&self->images[shown].output,
                                   &raster_of_image(&self->source, shown)->geometry, &preview) &&
                      save(self->file->preview, FORMAT_PNG, &preview);
    free_picture(&preview);
    return done;
}

void write_job(job *self) {
    const bool done = !self->failed &&
                      (!self->file->output || is_streamed(self) || save_result(self)) &&
                      (!self->file->preview || save_preview(self));
    if (!done && !self->failed) fail_job(self);
    memcpy(self->notes, self->source.notes, sizeof self->notes);
    memset(self->source.notes, 0, sizeof self->notes);
    free_pixels(self);
}
