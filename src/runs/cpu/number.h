// Turns a strip's forest into labels.
#pragma once

#include "runs/cpu/image.h"
#include "runs/cpu/simd_portable.h"

// A parent precedes its children, so one pass in order is enough.
static sk_id number_runs(sk_id *parent, sk_id first, sk_id run, sk_id end, sk_id *next_label) {
    sk_id next = *next_label;
    for (bool foreign = false; run < end && !foreign;) {
        const sk_id stop = SK_MIN(run + BLOCK_RUNS, end);
        if (stop - run == BLOCK_RUNS && number_block(parent, first, run, &next)) run = stop;
        for (; run < stop && !(foreign = parent[run] < first); run++) {
            const sk_id up = parent[run];
            parent[run] = next; // a root then reads its own new label, without a branch
            parent[run] = parent[up];
            next += up == run;
        }
    }
    *next_label = next;
    return run;
}
