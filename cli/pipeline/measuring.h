// What must be settled for a file's table once the file has been read.
#pragma once

#include "pipeline/job.h"

// Chooses the columns, and claims memory for the rows. `jobs_at_once` is how many
// tables may be in memory together.
bool prepare_table(job *self, int jobs_at_once, int threads);
