// The parameters of a watershed, with those of the steps before and after it.
#pragma once

#include "ops/distance/distance.h"
#include "ops/watershed/parameters.h"
#include "runs/components.h"

typedef struct {
    sk_components regions; // without markers: how they are then numbered, chosen and measured
    sk_flooding flooding;
    sk_distancing distancing; // if the terrain is distances
} sk_watershed;
