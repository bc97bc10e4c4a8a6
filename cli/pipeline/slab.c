// Reads a slab, passes it to the library, and writes what comes back.
#include "pipeline/slab.h"

#include "formats/stored.h"
#include "outputs/staging.h"

#include <stdlib.h>

typedef struct {
    int64_t shape[3], origin[3], pixels;
    skerry_block block;
    skerry_array labels, intensity;
    skerry_measure_options options;
} loaded_slab;

// A view of the slab in the image's array, if that is in memory. Otherwise the slab gets memory of
// its own, filled from `source` if there is one.
static bool load_array(const stream *self, const loaded_slab *at, const skerry_array *whole,
                       const picture *source, skerry_array *array) {
    if (!whole->type) return true;
    const int64_t size = (int64_t)skerry_type_size(whole->type), first = at->origin[self->axis];
    *array = *whole;
    array->shape = at->shape;
    if (whole->data) {
        array->data = (char *)whole->data + first * self->plane_pixels * size;
        return true;
    }
    array->data = allocate(at->pixels, size);
    const int64_t planes = (self->image - self->work->images) * whole->shape[self->axis];
    return array->data &&
           (!source || read_elements(source->rasters, (planes + first) * self->plane_pixels,
                                     at->pixels, array->data));
}

// `at` starts zeroed, and must be unloaded after a failure too.
static bool load(const stream *self, slab part, loaded_slab *at) {
    const job *work = self->work;
    const job_image *image = self->image;
    for (int axis = 0; axis < image->input.ndim; axis++) at->shape[axis] = image->input.shape[axis];
    at->origin[self->axis] = part.first;
    at->shape[self->axis] = part.end - part.first;
    at->pixels = at->shape[self->axis] * self->plane_pixels;
    at->block = (skerry_block){
        .origin = at->origin, .whole_shape = image->input.shape, .measured = work->asked->stats};
    at->options = options_for(work->asked, image, self->threads);
    at->options.intensities = image->intensity.type ? &at->intensity : NULL;
    return load_array(self, at, &image->input, &work->source, &at->block.image) &&
           load_array(self, at, &image->intensity, work->intensities, &at->intensity);
}

static void unload(const stream *self, const loaded_slab *at) {
    if (!self->image->input.data) free(at->block.image.data);
    if (!self->image->output.data) free(at->labels.data);
    if (!self->image->intensity.data) free(at->intensity.data);
}

bool summarise_slab(stream *self, slab part, skerry_packet *summary) {
    const double pixels = (double)((part.end - part.first) * self->plane_pixels);
    const double left =
        self->work->spare_memory - pixels * bytes_a_pixel(self->image) - (double)self->rest.size;
    self->too_large = left < pixels * LIBRARY_BYTES;
    if (self->too_large) return false;
    loaded_slab at = {0};
    bool done = load(self, part, &at);
    at.block.memory_limit = (size_t)left;
    done = done &&
           succeeded(self, skerry_block_summarise(self->context, &at.block, summary, &at.options));
    unload(self, &at);
    return done;
}

static bool write_rows(stream *self, skerry_packet *rows, const skerry_measure_options *options) {
    job *work = self->work;
    skerry_measure_options whole = *options;
    if (whole.intensities) whole.intensities = &self->image->intensity;
    measurements *measured = create_measurements(&self->image->input, &whole);
    const bool done = measured &&
                      succeeded(self, skerry_block_table(rows, 1, &measured->table, options)) &&
                      !measured->out_of_memory;
    if (done)
        print_rows(work, self->image, measured, 0, measured->table.rows,
                   work->tables[COMPONENT_TABLE].spilled);
    release_measurements(measured);
    return done && (flush_file(work->tables[COMPONENT_TABLE].spilled) ||
                    could_not_write(work->asked->stats));
}

bool finish_slab(stream *self, slab part, const skerry_packet *numbering) {
    const skerry_array *output = &self->image->output;
    loaded_slab at = {0};
    skerry_packet rows = {0};
    const bool done =
        load(self, part, &at) && load_array(self, &at, output, NULL, &at.labels) &&
        succeeded(self, skerry_block_finish(self->context, &at.block, numbering,
                                            output->type ? &at.labels : NULL,
                                            at.block.measured ? &rows : NULL, &at.options)) &&
        (!self->labels ||
         write_bytes(self->labels, at.labels.data, at.pixels * skerry_type_size(output->type)) ||
         could_not_write(self->work->file->output)) &&
        (!rows.data || write_rows(self, &rows, &at.options));
    skerry_packet_free(&rows);
    unload(self, &at);
    return done;
}
