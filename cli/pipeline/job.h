// The work on one input file, in three steps: read, compute and write. A step that fails marks
// the job, and later steps pass over it.
#pragma once

#include "inputs/inputs.h"
#include "outputs/planes.h"
#include "outputs/scores.h"
#include "outputs/table.h"

typedef struct {
    double value;
    double share; // of its pixels, that it lost
} class_loss;

enum { MOST_NAMED_LOSSES = 12 };

// What cleaning has changed in an image.
typedef struct {
    int64_t removed, filled; // pixels
    // The classes that lost over a tenth, and the worst of them in order. A mask has one class.
    int heavy_losses;
    class_loss worst[MOST_NAMED_LOSSES];
    bool too_many_classes; // lost pixels for all of them to be followed
} image_changes;

// One image or volume that is labelled on its own. A file with batch axes has several.
typedef struct {
    skerry_array input, output, intensity; // the last two have no type when there is none
    struct {
        void *data;
        int64_t shape[4];
    } stacked; // what `intensity` points to, if it has channels
    skerry_scalar threshold;
    int64_t min_size; // in pixels
    int64_t count;    // of its components, or of the pixels that expanding changed
    double greatest_distance;
    image_changes changes;
    class_scores *scores; // `count` of them, from comparing
    measurements *measured, *contacts;
    int64_t first_row;
    skerry_ragged shapes;     // its outlines or run-length codes, if it has objects
    skerry_scalar background; // the user's, or what stands for it in this file
    const uint8_t *hidden;    // as in a raster, but NULL unless it has no-data pixels

    double spacing[3]; // along the input's axes: from --spacing, or the file's calibration, or 1
    const char *unit;  // of a calibrated file's spacing, until the pixels are freed; otherwise NULL
    double voxel_mm3;  // of a NIfTI file
} job_image;

typedef struct {
    char *bytes;
    size_t size;
} text;

// A file's part of a table.
typedef struct {
    text rows;
    FILE *spilled; // in their place, where they are many
    int64_t count;
    column_set columns;
} table_rows;

typedef struct {
    const settings *asked;
    const input_file *file;
    // Asks for memory before it is allocated. A refusal fails the step, and records the cause.
    bool (*claim)(void *owner, double bytes);
    void *owner;

    picture source, intensities[MOST_INTENSITIES], result;
    job_image *images;
    size_t image_count;
    bool is_batch;
    double spare_memory; // bytes beyond its claims that it could have, once it has been read

    // What outlives the pixels.
    bool failed;
    char *failure; // NULL if there was no memory for it
    text lines;    // for the user
    table_rows tables[TABLE_KINDS], coco_draft;
    char *notes[NOTE_KINDS];
} job;

// The arguments of one call into the library.
typedef struct {
    skerry_context *context;
    const settings *asked;
    job_image *const *images;
    size_t count;
    skerry_array *inputs, *outputs, *intensities; // the last is NULL without any
    int64_t *counts;
    skerry_measure_options options;
} image_batch;

// What a command computes and writes. All else is the same for every image command.
struct image_operation {
    bool (*compute)(const image_batch *call);
    skerry_type (*output_type)(const job *self, skerry_type input); // 0 for no output
    // Prints what came of an image, after its name. NULL prints no line.
    void (*describe)(const settings *asked, const job_image *image, FILE *stream);
    bool describes_on_stderr;
    // Optional. The most memory that the computing takes, beyond what plain labelling does, when
    // so many of the job's pixels are under way at once.
    double (*scratch_bytes)(const job *self, double pixels);

    // Optional, for a command with a table of its own. The first takes what it needs of a job that
    // has succeeded, on any thread. The second takes the place of run_pipeline and of --stats.
    bool (*keep)(const job *self);
    bool (*run_all)(skerry_context *context, const settings *asked, const input_list *inputs);
};

// Whether the pixels were left in their file, to be labelled in slabs.
static inline bool is_streamed(const job *self) {
    return self->source.count && self->source.rasters->stored.file;
}

static inline int64_t image_pixels(const job_image *image) {
    int64_t pixels = 1;
    for (int axis = 0; axis < image->input.ndim; axis++) pixels *= image->input.shape[axis];
    return pixels;
}

// Of all its images.
double job_pixels(const job *self);

// `*count` elements of a contiguous array from `first` on, as an array of one axis.
static inline skerry_array stretch_of(const skerry_array *array, int64_t first,
                                      const int64_t *count) {
    return (skerry_array){(char *)array->data + first * skerry_type_size(array->type), array->type,
                          1, count};
}

// The raster that an image of the job is part of.
const raster *raster_of_image(const job *self, size_t index);

// The labels of an image as a preview or an overlay shows them.
drawing drawing_of(const job *self, size_t index, bool is_overlay);

// An image's part of the table.
table_part rows_of(const job *self, const job_image *image);

// Prints the rows of an image, or of a slab of it, that `measured` holds from `first` on.
void print_rows(const job *self, const job_image *image, const measurements *measured,
                int64_t first, int64_t count, FILE *stream);

// The library's options for an image, without its intensities.
skerry_measure_options options_for(const settings *asked, const job_image *image, int threads);

// Those options for calls that make no table: with the spacing among them, and for labelling, which
// takes a spacing only to split or keep.
skerry_label_options spaced_options(const skerry_measure_options *options);
skerry_label_options labelling_options(const skerry_measure_options *options);

// Takes out all that drops components.
void clear_filters(skerry_label_options *options);

// Those that only tell the foreground, for a look at some of the image's pixels on the CPU.
skerry_label_options foreground_rule(const settings *asked, const job_image *image, int threads);

// Gives `mask` a 0 or 1 for each pixel. `rule` is binary, and comes from `foreground_rule`.
bool make_mask(skerry_context *context, skerry_label_options rule, const skerry_array *input,
               void *mask);

// The type of an output that has the input's values, or is a mask of it.
skerry_type type_like_input(const job *self, skerry_type input);

// Records the cause of a status, in the command's terms. True if it is no failure.
bool explain_status(skerry_status status, const settings *asked, const job_image *image);

// Marks the job as failed, for the cause that this thread recorded last.
void fail_job(job *self);

// Fails if a file has changed since the job began to read it.
bool check_inputs_unchanged(const job *self);

void free_shapes(job_image *image);
void free_pixels(job *self);

// Frees everything that the steps made, so that the job could start again.
void reset_job(job *self);
