// Reading one input file into images for the library.
#include "pipeline/pipeline.h"

#include "formats/alignment.h"
#include "formats/meaning.h"
#include "formats/restore.h"
#include "inputs/interpret.h"
#include "inputs/labels.h"
#include "options/choosing.h"
#include "pipeline/channels.h"
#include "pipeline/streaming.h"

#include <math.h>
#include <string.h>

// Beside its samples, a pixel needs its output and, typically, two bytes of the library's scratch.
static bool claim_pixels(void *owner, double pixels, double bytes) {
    const job *self = owner;
    // An output of the input's own type takes as many bytes as it does.
    const size_t size = skerry_type_size(self->asked->operation->output_type(self, 0));
    const double output = size || !self->file->output ? pixels * (double)size : bytes;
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

// Image `index` of a part of the picture, with the axes of `layout`.
static skerry_array image_view(const picture *whole, size_t part, const raster *layout,
                               int64_t index) {
    if (!whole->count) return (skerry_array){0};
    const raster *array = &whole->rasters[part];
    const size_t offset = raster_bytes(array) / raster_images(layout) * index;
    return (skerry_array){array->data ? (uint8_t *)array->data + offset : NULL, array->type,
                          layout->image_axes, layout->shape + layout->ndim - layout->image_axes};
}

static bool add_result(job *self, const raster *input) {
    const skerry_type type = self->asked->operation->output_type(self, input->type);
    if (!type) return true;
    raster *output = add_raster(&self->result, type, input->ndim, input->shape);
    if (!output) return false;
    output->image_axes = input->image_axes;
    memcpy(output->axes, input->axes, sizeof output->axes);
    output->geometry = input->geometry;
    if (is_streamed(self)) return true;
    output->data = allocate(raster_bytes(output), 1);
    return output->data != NULL;
}

static void pass_on_notes(job *self, const picture *intensities, const char *path) {
    static const note_kind kinds[] = {NOTE_INTENSITY_PALETTE, NOTE_TURNED};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (intensities->notes[kinds[i]])
            add_note(&self->source, kinds[i], "%s", intensities->notes[kinds[i]]);
    const bool is_itself = !strcmp(path, self->file->path);
    if (intensities->rasters->hidden && !is_itself)
        add_note(&self->source, NOTE_NO_DATA,
                 "its intensity image has no-data pixels, which count as NaN");
}

static bool read_intensities(job *self, read_options options, int index) {
    const char *path = self->file->intensities[index];
    if (!path)
        return FAIL("%s has no image of the same name to take intensities from",
                    self->asked->intensities[index]);
    // Measuring an image against itself means the same channel, unless another is named.
    if (self->asked->intensity_channel.kind || strcmp(path, self->file->path) != 0)
        options.channel = self->asked->intensity_channel;
    options.channel_option = "--intensity-channel";
    options.claim = claim_samples;
    picture *values = &self->intensities[index];
    if (!read_picture(path, &options, values) || !interpret_intensities(values, &options))
        return FAIL("its intensity image %s: %s", path, failure_cause());
    // Pixel sizes that the user has overridden need not agree.
    if (!align_picture(values, &self->source, &options, !self->asked->spacing_count)) {
        const char *planes = values->notes[NOTE_MAY_BE_COLOURS];
        return FAIL("its intensity image %s %s%s%s", path, failure_cause(), planes ? ": " : "",
                    planes ? planes : "");
    }
    pass_on_notes(self, values, path);
    return true;
}

static bool read_prediction(job *self, read_options options) {
    const settings *asked = self->asked;
    const char *path = *self->file->intensities;
    if (!path)
        return FAIL("%s has no image of the same name to compare it with", *asked->intensities);
    options.claim = claim_samples;
    picture *values = self->intensities;
    if (!make_labels(&self->source, &options, asked)) return false;
    if (!read_picture(path, &options, values) || !interpret_picture(values, &options, asked) ||
        !make_labels(values, &options, asked))
        return FAIL("its prediction %s: %s", path, failure_cause());
    if (!align_picture(values, &self->source, &options, !asked->spacing_count))
        return FAIL("its prediction %s %s", path, failure_cause());
    for (note_kind kind = 0; kind < NOTE_KINDS; kind++)
        if (values->notes[kind])
            add_note(&self->source, kind, "its prediction %s: %s", path, values->notes[kind]);
    return true;
}

static void calibrate(const job *self, const raster *input, job_image *image) {
    const geometry *place = &input->geometry;
    const int axes = input->image_axes;
    if (self->source.kept.nifti_header) {
        const double mm = *place->unit.text ? convert_unit(1, place->unit.text, "mm") : 1;
        image->voxel_mm3 = 1;
        for (int axis = 0; axis < 3; axis++) image->voxel_mm3 *= place->spacing[axis] * mm;
    }
    const int given = self->asked->spacing_count;
    image->unit = !given && is_calibrated(place, axes) ? place->unit.text : NULL;
    for (int axis = 0; axis < axes; axis++)
        image->spacing[axis] = image->unit ? place->spacing[3 - axes + axis]
                               : given     ? self->asked->spacing[axis % given]
                                           : 1;
}

static void note_calibration(job *self, const raster *input) {
    const geometry *place = &input->geometry;
    if (!self->asked->spacing_use || self->asked->spacing_count || !is_calibrated(place, 2)) return;
    if (is_calibrated(place, input->image_axes))
        add_note(&self->source, NOTE_CALIBRATED,
                 "it is calibrated, and %s in %s; --spacing 1 gives pixels",
                 self->asked->spacing_use, place->unit.text);
    else
        add_note(&self->source, NOTE_PARTLY_CALIBRATED,
                 "it does not say how far apart its slices are, so it is measured in pixels; "
                 "--spacing Z,%g,%g gives %s",
                 place->spacing[AXIS_Y], place->spacing[AXIS_X], place->unit.text);
}

static bool add_images(job *self, size_t part) {
    const settings *asked = self->asked;
    const raster *input = &self->source.rasters[part];
    if (asked->spacing_count > 1 && asked->spacing_count != input->image_axes)
        return FAIL("--spacing has %d numbers, and the image has %d axes", asked->spacing_count,
                    input->image_axes);
    const int64_t count = raster_images(input);
    self->is_batch |= part > 0 || input->ndim > input->image_axes;
    if (!add_columns(asked, input->image_axes, self->is_batch,
                     &self->tables[COMPONENT_TABLE].columns))
        return false;
    for (int64_t i = 0; i < count; i++) {
        job_image *image = &self->images[self->image_count++];
        *image = (job_image){image_view(&self->source, part, input, i),
                             image_view(&self->result, part, input, i),
                             .threshold = asked->labelling.threshold};
        skerry_array channels[MOST_INTENSITIES] = {0};
        for (int k = 0; k < asked->intensity_count; k++)
            channels[k] = image_view(&self->intensities[k], part, input, i);
        image->intensity = *channels;
        if (asked->names_intensities && !stack_channels(self, channels, image)) return false;
        const int64_t pixels = raster_pixels(input) / count;
        image->background =
            input->has_background
                ? (skerry_scalar){SKERRY_SCALAR_INT, .as_int = (int64_t)input->background}
                : asked->labelling.background;
        if (input->hidden && memchr(input->hidden + i * pixels, HIDDEN_NO_DATA, pixels))
            image->hidden = input->hidden + i * pixels;
        calibrate(self, input, image);
        if (!find_min_size(asked, input->image_axes, image->spacing, image->unit, &image->min_size))
            return false;
        if (asked->otsu && !otsu_threshold(input, i * pixels, (i + 1) * pixels, &image->threshold))
            return false;
    }
    note_calibration(self, input);
    if (count && !part && !asked->comparing.is_on)
        note_surprises(&self->source, input, self->asked, scalar_value(self->images->threshold));
    return true;
}

// Each thread works on one image at a time, so a long batch needs no more than a short one.
static bool claim_for_computing(const job *self) {
    const settings *asked = self->asked;
    if (!asked->operation->scratch_bytes) return true;
    double largest = 0;
    for (size_t i = 0; i < self->image_count; i++)
        largest = fmax(largest, (double)image_pixels(&self->images[i]));
    const double at_once = fmin(largest * thread_count(asked), job_pixels(self));
    return self->claim(self->owner, asked->operation->scratch_bytes(self, at_once));
}

static bool claim_for_writing(const job *self) {
    double bytes = 0;
    for (size_t i = 0; self->asked->writes == HOLDS_VALUES && i < self->source.count; i++)
        bytes += restoring_bytes(&self->source.rasters[i]);
    // The pictures are made one after the other, and an overlay is the larger.
    if (self->image_count && (self->file->preview || self->file->overlay)) {
        const drawing shown = drawing_of(self, self->image_count / 2, self->file->overlay);
        bytes += drawing_bytes(&shown);
    }
    return bytes == 0 || self->claim(self->owner, bytes);
}

static bool check_outlines_apply(const job *self) {
    for (size_t i = 0; self->asked->outlines && i < self->source.count; i++) {
        const int axes = self->source.rasters[i].image_axes;
        if (axes != 2)
            return FAIL("--outlines takes 2D images, and it %s",
                        axes == 3 ? "is a volume; --slices outlines each slice" : "has 1 axis");
    }
    return true;
}

bool read_job(job *self) {
    read_options options = self->asked->reading;
    options.claim = claim_pixels;
    options.leaves = leaves_pixels;
    options.owner = self;
    picture *source = &self->source;
    if (!read_picture(self->file->path, &options, source) ||
        !interpret_picture(source, &options, self->asked) || !check_outlines_apply(self))
        return false;

    for (int i = 0; i < self->asked->intensity_count; i++)
        if (!(self->asked->comparing.is_on ? read_prediction(self, options)
                                           : read_intensities(self, options, i)))
            return false;

    enum { BYTES_FOR_IMAGE = 1280 }; // its views, here and in the library, and its line of text
    size_t count = 0;
    for (size_t i = 0; i < source->count; i++) count += raster_images(&source->rasters[i]);
    if (!self->claim(self->owner,
                     (double)count * (double)(BYTES_FOR_IMAGE +
                                              (self->asked->contacts ? sizeof(measurements) : 0))))
        return false;
    self->images = allocate(count, sizeof *self->images);
    bool done = self->images != NULL;
    for (size_t i = 0; done && i < source->count; i++) done = add_result(self, &source->rasters[i]);
    for (size_t i = 0; done && i < source->count; i++) done = add_images(self, i);
    // Only while the file is read can a job that is refused memory start again.
    return done && claim_for_computing(self) && claim_for_writing(self);
}
