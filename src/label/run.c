// Brings a request's arrays to the device that runs it, and its results back.
#include "label/run.h"

#include "core/array.h"
#include "core/context.h"
#include "core/interrupt.h"
#include "core/status.h"
#include "device/pointers.h"
#include "label/blocks/divide.h"
#include "label/spread.h"
#include "schedule/placement.h"
#include "schedule/staging.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    skerry_context *context;
    const sk_request *request;
    skerry_location place;
    const sk_queue *queue; // NULL if no GPU is involved
    sk_placed_work *work;  // NULL for the request's own
    void *state;
} venue;

static skerry_status run_back_end(skerry_context *context, const sk_queue *queue,
                                  const sk_plan *plan, int64_t *counts, sk_regions *regions) {
    const sk_request *request = plan->request;
    const skerry_execution *execution = &request->options->execution;
    if (queue)
        return sk_label_on_gpu(
            queue, plan, SKERRY_CUDA(queue->gpu) == request->location ? execution->workspace : NULL,
            execution->workspace_size, counts, regions);
    return sk_label_on_cpu(context, plan, counts, regions);
}

// Whether the table passes through host memory, rather than being filled by a kernel.
static bool table_needs_host(const venue *at) {
    const sk_request *request = at->request;
    return request->table && (at->place == SKERRY_HOST || at->place != request->location ||
                              (request->settings.least_row && !at->work));
}

skerry_status sk_run_plan(skerry_context *context, const sk_queue *queue, sk_plan *plan,
                          int64_t *counts, sk_regions *regions) {
    SK_TRY(run_back_end(context, queue, plan, counts, regions));
    if (!plan->request->fill_holes) return SKERRY_OK;
    sk_plan_holes(plan);
    return run_back_end(context, queue, plan, NULL, NULL);
}

// The arrays are in the place where the work runs.
static skerry_status run_on(const venue *at, const skerry_array *const lists[SK_LISTS],
                            int64_t *counts) {
    const sk_queue *queue = at->place == SKERRY_HOST ? NULL : at->queue;
    if (at->work) return at->work(at->state, at->context, queue, lists);
    sk_plan plan;
    SK_TRY(sk_plan_create(&plan, at->request, lists[SK_IMAGES], lists[SK_OUTPUTS],
                          lists[SK_INTENSITIES]));
    sk_regions regions = {0};
    skerry_status status =
        sk_run_plan(at->context, queue, &plan, counts, table_needs_host(at) ? &regions : NULL);
    if (!status && table_needs_host(at)) status = sk_fill_table(&plan, &regions, counts, at->queue);
    free(regions.data);
    sk_plan_destroy(&plan);
    return status;
}

static skerry_status run_in_place(const venue *at, int64_t *counts) {
    const skerry_array *lists[SK_LISTS];
    sk_list_arrays(at->request, lists);
    return run_on(at, lists, counts);
}

static skerry_status stage_and_run(const venue *at, sk_staging *staging, int64_t *counts) {
    const sk_request *request = at->request;
    const skerry_array *lists[SK_LISTS];
    const size_t kinds = sk_list_arrays(request, lists);
    SK_TRY(sk_staging_begin(staging, kinds * request->count));
    size_t next = 0;
    for (int list = 0; list < SK_LISTS; list++) {
        if (!lists[list]) continue;
        for (size_t i = 0; i < request->count; i++)
            staging->operands[next + i] = (skerry_operand){lists[list][i], sk_list_access(list)};
        lists[list] = staging->arrays + next;
        next += request->count;
    }
    SK_TRY(sk_staging_send(staging));
    SK_TRY(run_on(at, lists, counts));
    return sk_staging_fetch(staging);
}

static skerry_status run_staged(const venue *at, int64_t *counts) {
    sk_staging staging = {at->place, at->queue};
    const skerry_status status = sk_staging_end(&staging, stage_and_run(at, &staging, counts));
    sk_staging_release(&staging);
    return status;
}

// A wrong pointer would fault in a kernel, and take the process's whole CUDA context with it.
static skerry_status check_reachable(const sk_queue *queue, const skerry_array *arrays,
                                     size_t count, const char *name) {
    sk_allocation_cache cache = {0};
    for (size_t i = 0; arrays && i < count; i++) {
        if (!sk_element_count(&arrays[i])) continue;
        sk_allocation found;
        SK_TRY(sk_find_allocation(count > 1 ? &cache : NULL, arrays[i].data, &found));
        if (!sk_gpu_reaches(queue->gpu, &found))
            return sk_fail(SKERRY_ERROR_ARGUMENT, "%s is not in the memory of cuda:%d", name,
                           queue->gpu);
    }
    return SKERRY_OK;
}

static skerry_status run_with_host_counts(const venue *at, int64_t *counts);

// `at->queue` is the caller's stream, on the GPU that holds the data.
static skerry_status run_gpu_data(const venue *at, int64_t *counts) {
    const sk_request *request = at->request;
    SK_TRY(check_reachable(at->queue, request->images, request->count, "image"));
    SK_TRY(check_reachable(at->queue, request->outputs, request->count, "out"));
    SK_TRY(check_reachable(at->queue, request->intensities, request->count, "intensity"));
    if (at->place == request->location && !table_needs_host(at)) return run_in_place(at, counts);

    SK_TRY(sk_refuse_capture(at->queue, "works through the host"));
    int64_t *host_counts = sk_allocate(request->image_count, sizeof *host_counts);
    if (!host_counts) return SKERRY_ERROR_MEMORY;
    skerry_status status = run_with_host_counts(at, host_counts);
    if (!status && counts)
        status =
            sk_queue_copy(at->queue, counts, host_counts, request->image_count * sizeof *counts);
    if (!status) status = sk_queue_wait(at->queue);
    free(host_counts);
    return status;
}

static skerry_status run_on_other_gpu(const venue *at, int64_t *counts) {
    sk_queue queue;
    SK_TRY(sk_queue_open(&queue, at->context, at->place - SKERRY_CUDA(0), NULL));
    venue there = *at;
    there.queue = &queue;
    return sk_queue_close(&queue, run_staged(&there, counts));
}

static skerry_status run_with_host_counts(const venue *at, int64_t *counts) {
    const sk_request *request = at->request;
    if (at->place == request->location) return run_in_place(at, counts);
    if (at->place == SKERRY_HOST) return run_staged(at, counts);
    if (at->queue) SK_TRY(sk_queue_wait(at->queue));
    return run_on_other_gpu(at, counts);
}

static skerry_status run_in_one_place(venue at, int64_t *counts) {
    const sk_request *request = at.request;
    const skerry_execution *execution = &request->options->execution;
    SK_TRY(sk_place(execution->device, request->location, &at.place));
    if (request->location == SKERRY_HOST) return run_with_host_counts(&at, counts);

    sk_queue queue;
    SK_TRY(
        sk_queue_open(&queue, at.context, request->location - SKERRY_CUDA(0), execution->stream));
    at.queue = &queue;
    return sk_queue_close(&queue, run_gpu_data(&at, counts));
}

skerry_status sk_run_placed(skerry_context *context, const sk_request *request,
                            sk_placed_work *work, void *state) {
    sk_watch watch;
    sk_watch_begin(&watch, &request->options->execution);
    const venue at = {context, request, .work = work, .state = state};
    return sk_watch_end(&watch, run_in_one_place(at, NULL));
}

static skerry_status run_checked(skerry_context *context, const sk_request *request,
                                 int64_t *counts) {
    int lanes;
    SK_TRY(sk_count_block_lanes(request, &lanes));
    if (lanes > 1 && sk_is_worth_dividing(context, request, lanes))
        return sk_divide(context, request, lanes, counts);
    const skerry_status status = request->location == SKERRY_HOST && sk_is_worth_spreading(request)
                                     ? sk_spread(context, request, counts)
                                     : run_in_one_place((venue){context, request}, counts);
    return status == SKERRY_ERROR_MEMORY && lanes ? sk_divide(context, request, lanes, counts)
                                                  : status;
}

skerry_status sk_run_request(skerry_context *context, sk_request *request, int64_t *counts) {
    SK_TRY(sk_check_call(context, &request->options->execution));
    SK_TRY(sk_check_request(request));
    sk_watch watch;
    sk_watch_begin(&watch, &request->options->execution);
    return sk_watch_end(&watch, run_checked(context, request, counts));
}

skerry_status sk_request_workspace_size(sk_request *request, size_t *bytes) {
    if (!bytes) return sk_fail(SKERRY_ERROR_ARGUMENT, "bytes is a null pointer");
    request->sizing = true;
    SK_TRY(sk_check_request(request));
    sk_plan plan;
    SK_TRY(sk_plan_create(&plan, request, request->images, NULL, NULL));
    size_t for_holes = 0;
    skerry_status status = sk_gpu_workspace_size(&plan, bytes);
    if (!status && request->fill_holes) {
        sk_plan_holes(&plan);
        status = sk_gpu_workspace_size(&plan, &for_holes);
    }
    if (!status) *bytes = SK_MAX(*bytes, for_holes);
    sk_plan_destroy(&plan);
    return status;
}
