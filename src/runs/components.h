// All stages in turn: the back ends that label components, and measure them.
#pragma once

#include "image/backends.h"
#include "image/labelled_run.h"
#include "runs/labelling.h"
#include "table/columns.h"

// Their parameters. Labels are painted if there is an output, and the records are regions.
typedef struct {
    sk_labelling labelling;
    bool first_pixels; // a label is the index of the component's first pixel
    bool measures;
    sk_measuring measuring;
} sk_components;

skerry_status sk_label_on_host(sk_host_task *task);
skerry_status sk_label_on_gpu(sk_gpu_task *task);
skerry_status sk_label_workspace(const sk_plan *plan, const void *parameters, size_t *bytes);

extern const sk_backends sk_label_backends;

// These refuse more than SK_MOST_LISTED_RUNS. The second makes an empty list on the host.
skerry_status sk_check_run_count(uint64_t count);
skerry_status sk_make_room_for_runs(sk_scratch *scratch, uint64_t most, sk_records *runs);

// An operation's cost, if its parameters begin with an sk_labelling.
double sk_labelling_cost(const void *parameters, const skerry_array *images);
