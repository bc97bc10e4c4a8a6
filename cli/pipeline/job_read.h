// Reading one input file into images for the library.
#pragma once

#include "pipeline/job.h"

void read_job(job *self);
