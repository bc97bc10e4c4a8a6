// Failing a job, and freeing what it holds.
#include "pipeline/job.h"

#include "formats/mapping.h"

#include <stdlib.h>
#include <string.h>

void fail_job(job *self) {
    free(self->failure);
    self->failure = strdup(failure_cause());
    self->failed = true;
}

bool check_inputs_unchanged(const job *self) {
    return check_unchanged(self->source.mapping) &&
           (check_unchanged(self->intensities.mapping) ||
            FAIL("its intensity image %s: %s", self->file->intensity, failure_cause()));
}

double job_pixels(const job *self) {
    double pixels = 0;
    for (size_t i = 0; i < self->image_count; i++) pixels += (double)image_pixels(&self->images[i]);
    return pixels;
}

void free_pixels(job *self) {
    free_picture(&self->source);
    free_picture(&self->intensities);
    free_picture(&self->result);
    for (size_t i = 0; i < self->image_count; i++) release_measurements(self->images[i].measured);
    free(self->images);
    self->images = NULL;
    self->image_count = 0;
}

void reset_job(job *self) {
    free_pixels(self);
    free(self->failure);
    free(self->lines.bytes);
    free(self->rows.bytes);
    if (self->spilled_rows) fclose(self->spilled_rows);
    for (int kind = 0; kind < NOTE_KINDS; kind++) free(self->notes[kind]);
    *self = (job){self->asked, self->file, self->claim, self->owner};
}
