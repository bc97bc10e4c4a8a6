// Compares a cleaned image with its input.
#pragma once

#include "images/job.h"

// Fills the image's `changes`.
bool compare_cleaned(skerry_context *context, const settings *asked, job_image *image, int threads);
