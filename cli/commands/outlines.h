// skerry label --outlines and --overlay: their options, and the shapes of the objects.
#pragma once

#include "pipeline/job.h"

extern const option_row outline_options[];

// Exits if the options cannot work, or others would be lost on them.
void check_outline_options(const settings *asked);

// Gives each image of a batch that has labels and rows its polygons or its codes.
bool find_outlines(const image_batch *call);
