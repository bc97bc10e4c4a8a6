// Reading one input file into images for the library.
#include "images/job.h"

#include "images/interpret.h"
#include "images/streaming.h"

#include <string.h>

// 0 when only a table is wanted, which the library fills without a label image.
static skerry_type output_type(const job *self, skerry_type input) {
    const settings *asked = self->asked;
    if (asked->cleaning) return is_by_value(asked) ? input : SKERRY_BOOL;
    if (!asked->output && !asked->preview) return 0;
    if (asked->label_type) return asked->label_type;
    return self->file->output_format == FORMAT_PNG ? SKERRY_UINT16 : SKERRY_INT32;
}

// Beside its samples, a pixel needs its output and, typically, two bytes of the library's scratch.
static bool claim_pixels(void *owner, double pixels, double bytes) {
    const job *self = owner;
    const bool copies_values = self->asked->cleaning && is_by_value(self->asked);
    const double output =
        copies_values ? bytes : pixels * (double)skerry_type_size(output_type(self, 0));
    return self->claim(self->owner, bytes + output + 2 * pixels);
}

static bool claim_samples(void *owner, double pixels, double bytes) {
    const job *self = owner;
    return (void)pixels, self->claim(self->owner, bytes);
}

// Intensities stay in their file if the image does.
static bool leaves_pixels(void *owner, double pixels, double bytes) {
    const job *self = owner;
    return self->source.rasters->data ? false
                                      : is_streamed(self) || needs_slabs(self, pixels, bytes);
}

static int64_t image_count(const raster *array) {
    int64_t count = 1;
    for (int axis = 0; axis < array->ndim - array->image_axes; axis++) count *= array->shape[axis];
    return count;
}

// Image `index` of a part of the picture, with the axes of `layout`.
static skerry_array image_view(const picture *whole, size_t part, const raster *layout,
                               int64_t index) {
    if (!whole->count) return (skerry_array){0};
    const raster *array = &whole->rasters[part];
    const size_t offset = raster_bytes(array) / image_count(layout) * index;
    return (skerry_array){array->data ? (uint8_t *)array->data + offset : NULL, array->type,
                          layout->image_axes, layout->shape + layout->ndim - layout->image_axes};
}

static bool add_result(job *self, const raster *input) {
    const skerry_type type = output_type(self, input->type);
    if (!type) return true;
    raster *output = add_raster(&self->result, type, input->ndim, input->shape);
    if (!output) return false;
    output->image_axes = input->image_axes;
    if (is_streamed(self)) return true;
    output->data = allocate(raster_bytes(output), 1);
    return output->data != NULL;
}

// Axes of length 1 do not count, because formats differ in which they keep.
static bool same_shape(const raster *a, const raster *b) {
    for (int i = 0, k = 0;; i++, k++) {
        while (i < a->ndim && a->shape[i] == 1) i++;
        while (k < b->ndim && b->shape[k] == 1) k++;
        if (i == a->ndim || k == b->ndim) return i == a->ndim && k == b->ndim;
        if (a->shape[i] != b->shape[k]) return false;
    }
}

static bool read_intensities(job *self, read_options options) {
    const char *path = self->file->intensity;
    if (!path)
        return FAIL("%s has no image of the same name to take intensities from",
                    self->asked->intensity);
    // Measuring an image against itself means the same channel, unless another is named.
    if (self->asked->intensity_channel.kind || strcmp(path, self->file->path) != 0)
        options.channel = self->asked->intensity_channel;
    options.channel_option = "--intensity-channel";
    options.claim = claim_samples;
    picture *values = &self->intensities;
    if (!read_picture(path, &options, values) || !interpret_intensities(values, &options))
        return FAIL("its intensity image %s: %s", path, failure_cause());
    if (values->rasters->palette && values->rasters->model == MODEL_GREY && !options.channel.kind)
        add_note(&self->source, NOTE_INTENSITY_PALETTE,
                 "its intensities are the brightness of a palette's colours; --intensity-channel "
                 "index takes the stored numbers");
    bool same = values->count == self->source.count;
    for (size_t i = 0; same && i < values->count; i++)
        same = same_shape(&values->rasters[i], &self->source.rasters[i]);
    return same || FAIL("its intensity image %s has another shape", path);
}

static void calibrate(const job *self, job_image *image) {
    const settings *asked = self->asked;
    const double *mm = self->source.geometry.voxel_mm;
    const int ndim = image->input.ndim;
    image->voxel_mm3 = mm[0] * mm[1] * mm[2];
    image->unit = !asked->spacing_count && self->source.geometry.nifti_header ? "mm" : NULL;
    for (int axis = 0; axis < ndim; axis++)
        image->spacing[axis] = image->unit            ? mm[3 - ndim + axis]
                               : asked->spacing_count ? asked->spacing[axis % asked->spacing_count]
                                                      : 1;
}

static bool add_images(job *self, size_t part) {
    const settings *asked = self->asked;
    const raster *input = &self->source.rasters[part];
    if (asked->spacing_count > 1 && asked->spacing_count != input->image_axes)
        return FAIL("--spacing has %d numbers, and the image has %d axes", asked->spacing_count,
                    input->image_axes);
    const int64_t count = image_count(input);
    self->is_batch |= part > 0 || input->ndim > input->image_axes;
    self->columns |= columns_for(asked, input->image_axes, self->is_batch);
    for (int64_t i = 0; i < count; i++) {
        job_image *image = &self->images[self->image_count++];
        *image = (job_image){
            image_view(&self->source, part, input, i), image_view(&self->result, part, input, i),
            image_view(&self->intensities, part, input, i), asked->labelling.threshold};
        calibrate(self, image);
        const int64_t pixels = raster_pixels(input) / count;
        if (asked->otsu && !otsu_threshold(input, i * pixels, (i + 1) * pixels, &image->threshold))
            return false;
    }
    if (count && !part)
        note_surprises(&self->source, input, self->asked, scalar_value(self->images->threshold));
    return true;
}

static bool read_images(job *self) {
    read_options options = self->asked->reading;
    options.claim = claim_pixels;
    options.leaves = leaves_pixels;
    options.owner = self;
    picture *source = &self->source;
    if (!read_picture(self->file->path, &options, source) ||
        !interpret_picture(source, self->asked))
        return false;

    if (self->asked->intensity && !read_intensities(self, options)) return false;

    enum { BYTES_FOR_IMAGE = 1024 }; // its views, here and in the library, and its line of text
    size_t count = 0;
    for (size_t i = 0; i < source->count; i++) count += image_count(&source->rasters[i]);
    if (!self->claim(self->owner, (double)count * BYTES_FOR_IMAGE)) return false;
    self->images = allocate(count, sizeof *self->images);
    bool done = self->images != NULL;
    for (size_t i = 0; done && i < source->count; i++) done = add_result(self, &source->rasters[i]);
    for (size_t i = 0; done && i < source->count; i++) done = add_images(self, i);
    return done;
}

void read_job(job *self) {
    if (!read_images(self)) fail_job(self);
}
