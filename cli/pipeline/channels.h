// Several intensity images as the channels of one.
#pragma once

#include "pipeline/job.h"

// Copies one array for each --intensity into the image's own, along a new last axis.
bool stack_channels(const job *self, const skerry_array *channels, job_image *image);
