// What a job asks of the library, how it fails, and freeing what it holds.
#include "pipeline/job.h"

#include "formats/mapping.h"

#include <stdlib.h>
#include <string.h>

skerry_measure_options options_for(const settings *asked, const job_image *image, int threads) {
    skerry_measure_options options = {asked->labelling, .moments = asked->moments,
                                      .unconnected = asked->instances, .columns = asked->columns};
    options.label.min_size = image->min_size;
    options.label.execution.threads = threads;
    options.label.threshold = image->threshold;
    options.label.background = image->background;
    if (is_by_value(asked))
        options.label.mode = SKERRY_MODE_BY_VALUE; // floats were checked on reading
    memcpy(options.spacing, image->spacing, image->input.ndim * sizeof *image->spacing);
    return options;
}

skerry_label_options spaced_options(const skerry_measure_options *options) {
    skerry_label_options spaced = options->label;
    memcpy(spaced.spacing, options->spacing, sizeof spaced.spacing);
    return spaced;
}

skerry_label_options labelling_options(const skerry_measure_options *options) {
    return options->label.split || options->label.keep_count ? spaced_options(options)
                                                             : options->label;
}

void clear_filters(skerry_label_options *options) {
    options->min_size = options->largest = 0;
    options->keep_count = 0;
}

skerry_label_options foreground_rule(const settings *asked, const job_image *image, int threads) {
    skerry_label_options options = options_for(asked, image, threads).label;
    options.execution.device = "cpu";
    options.connectivity = 0;
    options.wrap = 0;
    clear_filters(&options);
    options.values = NULL;
    options.value_count = 0;
    options.fill_holes = 0;
    options.split = false;
    options.prominence = (skerry_scalar){0};
    return options;
}

// A mask is what cleaning gives when it is asked to drop and fill nothing.
bool make_mask(skerry_context *context, skerry_label_options rule, const skerry_array *input,
               void *mask) {
    const skerry_array output = {mask, SKERRY_BOOL, input->ndim, input->shape};
    return !skerry_clean(context, input, &output, 1, &(skerry_clean_options){rule}) ||
           FAIL("%s", skerry_error_message());
}

skerry_type type_like_input(const job *self, skerry_type input) {
    return is_by_value(self->asked) ? input : SKERRY_BOOL;
}

bool explain_status(skerry_status status, const settings *asked, const job_image *image) {
    if (status != SKERRY_ERROR_OVERFLOW || asked->writes != HOLDS_LABELS)
        return !status || FAIL("%s", skerry_error_message());
    if (image->output.type == SKERRY_UINT16 && !asked->output_type)
        return FAIL("it has more than 65535 components, which .png cannot hold; .tif and .npy can");
    return FAIL("it has more components than %s can number; --label-type int64 in .npy holds any",
                skerry_type_name(image->output.type));
}

void fail_job(job *self) {
    free(self->failure);
    self->failure = strdup(failure_cause());
    self->failed = true;
}

bool check_inputs_unchanged(const job *self) {
    if (!check_unchanged(self->source.mapping)) return false;
    for (int i = 0; i < self->asked->intensity_count; i++)
        if (!check_unchanged(self->intensities[i].mapping))
            return FAIL("its %s %s: %s", partner_name(self->asked), self->file->intensities[i],
                        failure_cause());
    return true;
}

double job_pixels(const job *self) {
    double pixels = 0;
    for (size_t i = 0; i < self->image_count; i++) pixels += (double)image_pixels(&self->images[i]);
    return pixels;
}

const raster *raster_of_image(const job *self, size_t index) {
    const raster *array = self->source.rasters;
    while (index >= (size_t)raster_images(array)) index -= raster_images(array++);
    return array;
}

drawing drawing_of(const job *self, size_t index, bool is_overlay) {
    drawing result = {&self->images[index].output, raster_of_image(self, index)->geometry,
                      .enlarges = is_overlay};
    // One number for all axes changes the unit, and says nothing about the subject's proportions.
    if (self->asked->spacing_count == 3)
        memcpy(result.shape.spacing, self->asked->spacing, sizeof result.shape.spacing);
    return result;
}

table_part rows_of(const job *self, const job_image *image) {
    return (table_part){self->file->path,
                        image - self->images,
                        image->voxel_mm3,
                        image->unit,
                        self->tables[COMPONENT_TABLE].columns,
                        image->measured,
                        image->first_row,
                        image->count};
}

void free_shapes(job_image *image) {
    for (int level = 0; level < SKERRY_MAX_LEVELS; level++) free(image->shapes.levels[level]);
    image->shapes = (skerry_ragged){0};
}

void free_pixels(job *self) {
    free_picture(&self->source);
    for (int i = 0; i < MOST_INTENSITIES; i++) free_picture(&self->intensities[i]);
    free_picture(&self->result);
    for (size_t i = 0; i < self->image_count; i++) {
        release_measurements(self->images[i].measured);
        release_measurements(self->images[i].contacts);
        free_shapes(&self->images[i]);
        free(self->images[i].scores);
        free(self->images[i].stacked.data);
    }
    free(self->images);
    self->images = NULL;
    self->image_count = 0;
}

static void free_rows(table_rows *table) {
    free(table->rows.bytes);
    if (table->spilled) fclose(table->spilled);
}

void reset_job(job *self) {
    free_pixels(self);
    free(self->failure);
    free(self->lines.bytes);
    for (table_kind kind = 0; kind < TABLE_KINDS; kind++) free_rows(&self->tables[kind]);
    free_rows(&self->coco_draft);
    for (int kind = 0; kind < NOTE_KINDS; kind++) free(self->notes[kind]);
    *self = (job){self->asked, self->file, self->claim, self->owner};
}
