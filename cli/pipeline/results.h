// The text for a finished file.
#pragma once

#include "pipeline/job.h"

// Formats a computed job's lines and its rows of the table. A failure marks the job.
void format_results(job *self);

// Prints the rows of an image, or of a slab of it, that `measured` holds from `first` on.
void print_rows(const job *self, const job_image *image, const measurements *measured,
                int64_t first, int64_t count, FILE *stream);
