// The calls into the library.
#pragma once

#include "pipeline/job.h"

// Images of one kind go to the library in one call, whichever job they belong to.
void compute_jobs(skerry_context *context, job *const *jobs, size_t count, int threads);

// Runs the library on one pixel, so that wrong options or a missing GPU are reported once, before
// any work.
skerry_status try_settings(skerry_context *context, const settings *asked);
