// Keeping no-data pixels empty. The library sees them as background, which it may fill.
#pragma once

#include "pipeline/job.h"

// Makes them background again in an output that is like the input. Writing then marks them.
void undo_on_no_data(const settings *asked, const job_image *image);

// Fills the holes of the image's input in place, apart from its no-data. Doing it again changes
// nothing, so a batch that failed can be tried in parts.
bool fill_around_no_data(const image_batch *call, const job_image *image);
