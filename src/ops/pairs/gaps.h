// How far apart the two surfaces of a class are.
#pragma once

#include "ops/pairs/worker.h"

typedef struct {
    double hausdorff, hausdorff95, mean;
} sk_gaps;

// Neither surface is empty. `surfaces` needs no marks, and `asked` gives costs from the pixels that
// are not 0 in a mask of bytes.
skerry_status sk_measure_gaps(sk_worker on, const sk_distancing *asked, sk_surfaces surfaces,
                              sk_gaps *gaps);
