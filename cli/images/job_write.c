// Writing what came of one input file.
#include "images/job.h"

#include "images/colours.h"
#include "images/preview.h"
#include "images/staging.h"

#include <string.h>

static bool save(const char *path, file_format format, const picture *content) {
    staged_file file;
    const bool written = stage_file(&file, path) && write_picture(file.stream, format, content);
    return finish_file(&file, written) || could_not_write(path);
}

// A cleaned image has the input's values, and in an image file they get their colours back.
static bool inherit_colours(raster *output, raster *input) {
    output->model = input->model;
    output->ceiling = input->ceiling;
    output->min_is_white = input->min_is_white;
    output->palette = input->palette;
    output->palette_size = input->palette_size;
    input->palette = NULL;
    return restore_colours(output);
}

static bool save_result(job *self) {
    const file_format format = self->file->output_format;
    const bool has_colours =
        self->asked->cleaning && (format == FORMAT_PNG || format == FORMAT_TIFF);
    picture content = self->result;
    content.geometry = self->source.geometry;
    content.holds_labels = !self->asked->cleaning;
    for (size_t i = 0; has_colours && i < content.count; i++)
        if (content.rasters[i].type != SKERRY_BOOL &&
            !inherit_colours(&content.rasters[i], &self->source.rasters[i]))
            return false;
    return save(self->file->output, format, &content);
}

static bool save_preview(job *self) {
    if (!self->image_count) return FAIL("it has no pixels to draw");
    const size_t shown = self->image_count / 2;
    if (self->image_count > 1)
        add_note(&self->source, NOTE_PARTIAL_PREVIEW,
                 "the preview shows image %zu, the middle one of %zu", shown, self->image_count);
    picture preview = {0};
    const bool done = draw_preview(&self->images[shown].output, &self->source.geometry, &preview) &&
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
