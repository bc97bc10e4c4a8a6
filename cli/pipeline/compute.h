// The calls into the library.
#pragma once

#include "pipeline/job.h"

// Images of one kind go to the library in one call, whichever job they belong to.
void compute_jobs(skerry_context *context, job *const *jobs, size_t count, int threads);

// The library's options for an image, without its intensities.
skerry_measure_options options_for(const settings *asked, const job_image *image, int threads);

// Those that only tell the foreground, for a look at some of the image's pixels on the CPU.
skerry_label_options foreground_rule(const settings *asked, const job_image *image, int threads);

// Records the cause of a status, in the command's terms. True if it is no failure.
bool explain_status(skerry_status status, const settings *asked, const job_image *image);

// Runs the library on one pixel, so that wrong options or a missing GPU are reported once, before
// any work.
skerry_status try_settings(skerry_context *context, const settings *asked);
