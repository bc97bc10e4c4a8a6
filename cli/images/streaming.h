// Labelling a file that does not fit in --memory, a slab at a time.
#pragma once

#include "images/job.h"

// Whether a file of this size should go in slabs, if its format allows that.
bool needs_slabs(const job *self, double pixels, double bytes);

// Computes a job whose pixels were left in their file. It writes the labels, and the table's rows
// to `spilled_rows`.
bool label_in_slabs(job *self, int threads);
