// Brings a request's arrays to the device that runs it, and its results back.
#include "image/place.h"

#include "core/array.h"
#include "core/status.h"
#include "device/pointers.h"
#include "device/selection.h"
#include "image/ragged.h"
#include "image/spread.h"
#include "schedule/staging.h"

#include <stdlib.h>

typedef struct {
    skerry_context *context;
    const sk_request *request;
    sk_placed_work *work; // NULL for the operation's own
    void *state;
    skerry_location place;
    const sk_queue *queue; // NULL if no GPU is involved
} placement;

// Whether a table or a ragged result passes through records, rather than being filled by the back
// end.
static bool table_needs_host(const placement *at) {
    const sk_request *request = at->request;
    const skerry_operation *about = &request->operation->about;
    const bool is_one_part = about->nesting && request->images == 1;
    return (about->has_table || about->nesting) && !at->work &&
           ((at->place == SKERRY_HOST && !is_one_part) || at->place != request->location ||
            request->table_needs_host || !request->pixels);
}

// The arrays are in the place where the work runs.
static skerry_status run_on(const placement *at, const sk_operands *operands, int64_t *counts) {
    const sk_request *request = at->request;
    const sk_operation *operation = request->operation;
    const skerry_execution *execution = &request->options->execution;
    const bool takes_workspace = at->place == request->location && operation->backends->workspace;
    const sk_site site = {at->context, at->place == SKERRY_HOST ? NULL : at->queue,
                          execution->threads, takes_workspace ? execution->workspace : NULL,
                          execution->workspace_size};
    if (at->work) return at->work(at->state, &site, operands);

    sk_plan plan;
    SK_TRY(sk_plan_create(&plan, operands));
    sk_records records = {0};
    sk_results results = request->results;
    results.counts = counts;
    if (table_needs_host(at))
        results.records = &records;
    else if (operation->about.has_table)
        results.table = request->call->table;
    else if (operation->about.nesting)
        results.ragged = request->call->ragged;
    skerry_status status =
        sk_run_plan(&site, operation->backends, request->parameters, &plan, &results);
    if (status == SKERRY_ERROR_OVERFLOW)
        (void)sk_check_count(request, results.overflowing_image, results.overflowing_count);
    if (!status && results.records)
        status = operation->about.nesting
                     ? sk_fill_ragged(request->call->ragged, request->location,
                                      operation->about.nesting, plan.images, &records, at->queue)
                     : operation->fill_table(request, &plan, &records, counts, at->queue);
    free(records.data);
    sk_plan_destroy(&plan);
    return status;
}

static skerry_status stage_and_run(const placement *at, sk_staging *staging, int64_t *counts) {
    sk_operands staged = at->request->operands;
    size_t given = 0, next = 0;
    for (int list = 0; list < SKERRY_MAX_OPERANDS; list++) given += staged.lists[list] != NULL;
    SK_TRY(sk_staging_begin(staging, given * staged.count));
    for (int list = 0; list < SKERRY_MAX_OPERANDS; list++) {
        if (!staged.lists[list]) continue;
        for (size_t i = 0; i < staged.count; i++)
            staging->operands[next + i] =
                (skerry_operand){staged.lists[list][i], sk_access_of(at->request, list)};
        staged.lists[list] = staging->arrays + next;
        next += staged.count;
    }
    SK_TRY(sk_staging_send(staging));
    SK_TRY(run_on(at, &staged, counts));
    return sk_staging_fetch(staging);
}

static skerry_status run_staged(const placement *at, int64_t *counts) {
    sk_staging staging = {at->place, at->queue};
    const skerry_status status = sk_staging_end(&staging, stage_and_run(at, &staging, counts));
    sk_staging_release(&staging);
    return status;
}

static skerry_status run_with_host_counts(const placement *at, int64_t *counts) {
    if (at->place == at->request->location) return run_on(at, &at->request->operands, counts);
    if (at->place == SKERRY_HOST) return run_staged(at, counts);
    if (at->queue) SK_TRY(sk_queue_wait(at->queue));
    sk_queue queue;
    SK_TRY(sk_queue_open(&queue, at->context, at->place - SKERRY_CUDA(0), NULL));
    placement there = *at;
    there.queue = &queue;
    return sk_queue_close(&queue, run_staged(&there, counts));
}

// A wrong pointer would fault in a kernel, and take the process's whole CUDA context with it.
static skerry_status check_reachable(const sk_queue *queue, const skerry_array *arrays,
                                     size_t count, const char *name) {
    sk_allocation_cache cache = {0};
    for (size_t i = 0; i < count; i++) {
        if (!sk_element_count(&arrays[i])) continue;
        sk_allocation found;
        SK_TRY(sk_find_allocation(count > 1 ? &cache : NULL, arrays[i].data, &found));
        if (!sk_gpu_reaches(queue->gpu, &found))
            SK_REFUSE("%s is not in the memory of cuda:%d", name, queue->gpu);
    }
    return SKERRY_OK;
}

// `at->queue` is the caller's stream, on the GPU that holds the data.
static skerry_status run_gpu_data(const placement *at, int64_t *counts) {
    const sk_request *request = at->request;
    const sk_operands *operands = &request->operands;
    for (int list = 0; list < SKERRY_MAX_OPERANDS; list++)
        if (operands->lists[list])
            SK_TRY(check_reachable(at->queue, operands->lists[list], operands->count,
                                   request->operation->about.roles[list].name));
    if (at->place == request->location && !table_needs_host(at))
        return run_on(at, operands, counts);

    SK_TRY(sk_refuse_capture(at->queue, "works through the host"));
    int64_t *host_counts = sk_allocate(request->images, sizeof *host_counts);
    if (!host_counts) return SKERRY_ERROR_MEMORY;
    skerry_status status = run_with_host_counts(at, host_counts);
    if (!status && counts)
        status = sk_queue_copy(at->queue, counts, host_counts, request->images * sizeof *counts);
    if (!status) status = sk_queue_wait(at->queue);
    free(host_counts);
    return status;
}

skerry_status sk_run_placed(skerry_context *context, const sk_request *request,
                            sk_placed_work *work, void *state) {
    const skerry_execution *execution = &request->options->execution;
    int64_t *counts = request->results.counts;
    placement at = {context, request, work, state};
    SK_TRY(sk_place(execution->device, request->location, &at.place));
    if (request->location == SKERRY_HOST) return run_with_host_counts(&at, counts);
    sk_queue queue;
    SK_TRY(sk_queue_open(&queue, context, request->location - SKERRY_CUDA(0), execution->stream));
    at.queue = &queue;
    return sk_queue_close(&queue, run_gpu_data(&at, counts));
}

skerry_status sk_place_request(skerry_context *context, const sk_request *request) {
    return sk_is_worth_spreading(request) ? sk_spread(context, request)
                                          : sk_run_placed(context, request, NULL, NULL);
}
