// The work on one input file, in three steps: read, compute and write.
#pragma once

#include "images/inputs.h"
#include "images/table.h"

// One image or volume that is labelled on its own. A file with batch axes has several.
typedef struct {
    skerry_array input, output, intensity; // the last two have no type when there is none
    skerry_scalar threshold;
    int64_t count;
    measurements *measured;
    int64_t first_row;
    double spacing[3]; // along the input's axes: from --spacing, or the file's calibration, or 1
    const char *unit;  // of a calibrated file's spacing, until the pixels are freed; otherwise NULL
    double voxel_mm3;  // of a NIfTI file
} job_image;

typedef struct {
    char *bytes;
    size_t size;
} text;

typedef struct {
    const settings *asked;
    const input_file *file;
    // Asks for memory before it is allocated. A refusal fails the step, and records the cause.
    bool (*claim)(void *owner, double bytes);
    void *owner;

    picture source, intensities, result;
    job_image *images;
    size_t image_count;
    bool is_batch;

    // What outlives the pixels.
    bool failed;
    char *failure;      // NULL if there was no memory for it
    text lines;         // for standard output
    text rows;          // for the table
    FILE *spilled_rows; // in their place, from a file that was labelled in slabs
    int64_t row_count;
    column_set columns;
    char *notes[NOTE_KINDS];
} job;

// A step that fails marks the job, and later steps pass over it.
void read_job(job *self);

// Images of one kind go to the library in one call, whichever job they belong to.
void compute_jobs(skerry_context *context, job *const *jobs, size_t count, int threads);

// Whether the pixels were left in their file, to be labelled in slabs.
static inline bool is_streamed(const job *self) {
    return self->source.count && self->source.rasters->stored.file;
}

// The library's options for an image, without its intensities.
skerry_measure_options options_for(const settings *asked, const job_image *image, int threads);

// Records the cause of a status, in the command's terms. True if it is no failure.
bool explain_status(skerry_status status, const settings *asked, const job_image *image);

// Writes the job's files, formats its text and frees its pixels.
void write_job(job *self);

// Marks the job as failed, for the cause that this thread recorded last.
void fail_job(job *self);

// Fails if a file has changed since the job began to read it.
bool check_inputs_unchanged(const job *self);

void free_pixels(job *self);

// Frees everything that the steps made, so that the job could start again.
void reset_job(job *self);

// Runs the library on one pixel, so that wrong options or a missing GPU are reported once, before
// any work. Returns an exit status.
int try_settings(skerry_context *context, const settings *asked);

// Writes one line for each image: plain, or JSON.
void print_results(const job *self, FILE *stream);

// Writes the job's rows of the table.
void print_rows(const job *self, FILE *stream);
