// Labels for --instances, whose table comes without any.
#pragma once

#include "pipeline/job.h"

// Gives each pixel of a measured batch the number of its row in its image, from 1, as int32.
bool number_instances(const image_batch *call, skerry_measure_options options);
