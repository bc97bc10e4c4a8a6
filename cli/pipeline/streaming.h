// Labelling a file a slab at a time, where that is the way to stay within --memory.
#pragma once

#include "pipeline/job.h"

// Whether there is a budget, and the options allow slabs.
bool may_use_slabs(const settings *asked);

// Whether pixels of this size should be left in their file, if its format allows that.
bool needs_slabs(const job *self, double pixels, double bytes);

// Whether they were, or else are in memory but leave too little of it for their worst case.
bool goes_in_slabs(const job *self);

// Computes such a job. Labels that have no place in memory go to their file, and the table's rows
// to `spilled_rows`.
bool label_in_slabs(job *self, int threads);

// Asks the library whether it can measure these columns in parts.
bool slabs_have_columns(const char *columns);
