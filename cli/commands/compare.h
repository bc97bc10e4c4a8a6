// Compares a cleaned image with its input.
#pragma once

#include "pipeline/job.h"

// Fills the image's `changes`.
bool compare_cleaned(skerry_context *context, const settings *asked, job_image *image, int threads);
