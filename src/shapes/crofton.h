// The weights that turn counts of crossings into a length or an area.
#pragma once

#include "shapes/job.h"

// For each direction, with the bits of the caller's axes: 1 for the last, then 2 and 4.
void sk_weigh_crossings(const double spacing[3], int ndim, double weights[SK_DIRECTIONS]);
