// From a spacing and a shape to whole weights.
#pragma once

#include "image/operation.h"
#include "ops/distance/parameters.h"

// Fills in all but the result and what belongs to it. The labelling must have been checked.
skerry_status sk_set_up_distances(const sk_request *request, const sk_labelling *labelling,
                                  const double spacing[3], int32_t spacing_axes, bool border,
                                  sk_distancing *asked);

// Weights and borders are indexed by the caller's axes. The unit is 0 if the spacing cannot be
// used.
sk_metric sk_choose_metric(const sk_distancing *asked, int axes, const int64_t *shape);

// Here they are indexed by SK_Z, SK_Y and SK_X.
sk_metric sk_metric_of(const sk_distancing *asked, const sk_image_batch *batch);
