// A first guess at what labelling a host array costs.
#pragma once

#include "label/plan.h"

// Seconds a pixel on one host thread. It reads a few pixels, since noise costs several times as
// much as smooth shapes do.
double sk_host_effort(const skerry_array *images, const sk_settings *settings);
