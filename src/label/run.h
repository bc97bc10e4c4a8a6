// Carrying out a request.
#pragma once

#include "label/backends.h"

// Checks the request, chooses where it runs, and runs it.
skerry_status sk_run_request(skerry_context *context, sk_request *request, int64_t *counts);

skerry_status sk_request_workspace_size(sk_request *request, size_t *bytes);

// Runs every pass of a plan, on the queue's GPU or, without one, on the host.
skerry_status sk_run_plan(skerry_context *context, const sk_queue *queue, sk_plan *plan,
                          int64_t *counts, sk_regions *regions);

enum { SK_IMAGES, SK_OUTPUTS, SK_INTENSITIES, SK_LISTS };

// Work on a request's lists of arrays, once they are where it runs. `queue` is NULL on the host.
typedef skerry_status sk_placed_work(void *state, skerry_context *context, const sk_queue *queue,
                                     const skerry_array *const arrays[SK_LISTS]);

// Runs other work than its labelling on a checked request's arrays, on one of its devices.
skerry_status sk_run_placed(skerry_context *context, const sk_request *request,
                            sk_placed_work *work, void *state);

// Gives the request's lists of arrays, and returns how many of them are not NULL.
static inline size_t sk_list_arrays(const sk_request *request,
                                    const skerry_array *lists[SK_LISTS]) {
    lists[SK_IMAGES] = request->images;
    lists[SK_OUTPUTS] = request->outputs;
    lists[SK_INTENSITIES] = request->intensities;
    return (size_t) !!request->images + !!request->outputs + !!request->intensities;
}

static inline skerry_access sk_list_access(int list) {
    return list == SK_OUTPUTS ? SKERRY_WRITE : SKERRY_READ;
}
