// Compares an output with its input.
#pragma once

#include "pipeline/job.h"

// How many pixels of the image's output differ from `before`, which has its type.
int64_t count_changed(const job_image *image, const void *before);

// Fills the image's `changes`.
bool compare_cleaned(skerry_context *context, const settings *asked, job_image *image, int threads);
