// One slab of a file that is labelled in slabs, and the state that all of them share.
#pragma once

#include "outputs/progress.h"
#include "pipeline/budget.h"
#include "pipeline/job.h"

typedef struct {
    int64_t first, end; // planes
} slab;

typedef struct {
    job *work;
    skerry_context *context;
    int threads;
    FILE *labels, *seams;
    int64_t seam_bytes;
    progress bar;

    // The image under way. It is cut along its first axis that is longer than 1.
    job_image *image;
    int axis;
    int64_t plane_pixels, thickness;
    skerry_packet rest; // the summary, and later the numbering, of the slabs after the current one
    bool too_large;     // the latest slab needed more memory than there is
} stream;

static inline double slab_element_size(const skerry_array *whole) {
    return whole->data ? 0 : (double)skerry_type_size(whole->type);
}

// Of the arrays that are not in memory as a whole.
static inline double bytes_a_pixel(const job_image *image) {
    return slab_element_size(&image->input) + slab_element_size(&image->output) +
           slab_element_size(&image->intensity);
}

static inline bool succeeded(stream *self, skerry_status status) {
    self->too_large = status == SKERRY_ERROR_MEMORY;
    return explain_status(status, self->work->asked, self->image);
}

// A failure sets `too_large` if a thinner slab could succeed.
bool summarise_slab(stream *self, slab part, skerry_packet *summary);

// Appends the slab's labels and rows to their files.
bool finish_slab(stream *self, slab part, const skerry_packet *numbering);
