// An operation's back ends: what they are given, and what they hand back.
#pragma once

#include "core/memory.h"
#include "device/gpu.h"
#include "image/plan.h"

// Results whose number is not known beforehand, in host memory and in the order of images. Release
// `data` with free().
typedef struct {
    void *data;
    size_t count;
} sk_records;

skerry_status sk_join_records(const sk_records *parts, size_t count, size_t size,
                              sk_records *whole);

typedef struct {
    int64_t *counts;       // NULL, or one for each image; for a GPU, in any memory
    sk_records *records;   // NULL unless they are wanted on the host
    skerry_table *table;   // in their place, one that a GPU fills itself
    skerry_ragged *ragged; // likewise, or that the host does for one image
    // Optional, on a GPU: is given the records there, once the mailbox has their counts.
    skerry_status (*inspect)(void *inspector, void *records);
    void *inspector;
    const char *wait; // optional: why else a GPU's call has to wait, which gives it a mailbox
    size_t record_size;
    size_t image_offset;  // where a record has its image's index, as a uint64_t
    uint64_t count_limit; // the greatest count that the output can hold
    int64_t safe_pixels;  // an image of up to so many cannot pass that limit
    // If an image passes it, these come with SKERRY_ERROR_OVERFLOW, for the caller to word.
    int64_t overflowing_image;
    uint64_t overflowing_count;
} sk_results;

// Where work runs.
typedef struct {
    skerry_context *context;
    const sk_queue *queue; // NULL on the host
    int threads;           // 0 means as many as the process may use
    void *workspace;       // optional, on the queue's GPU
    size_t workspace_size;
    int64_t call_pixels; // of the whole call, if the work is only a part of it
} sk_site;

// One image on the host.
typedef struct {
    skerry_context *context;
    const void *parameters; // the operation's
    const sk_image_batch *batch;
    int64_t image;       // within the batch
    int threads;         // with 1, the context's pool is left alone, so many images can run at once
    int64_t call_pixels; // which tell whether the outputs can stay in the caches
    uint64_t count_limit;  // past it, set `count` and return SKERRY_ERROR_OVERFLOW
    sk_scratch *scratch;   // SK_SCRATCHES of them
    skerry_ragged *ragged; // optional: the caller's, to fill in place of records
    bool lists_runs;       // labelling does, for a plane; the batch may then lack its output
    uint64_t count;        // result
    sk_records records;    // result
    sk_records runs;       // result: sk_labelled_runs, in scratch
} sk_host_task;

// All images of a plan, with pixels, on a GPU.
typedef struct {
    const sk_site *site;
    const void *parameters;
    const sk_plan *plan;
    sk_results *results;
    // Where kernels write the counts. Either may be NULL.
    int64_t *counts;  // the caller's
    int64_t *mailbox; // the host's
    bool collected;   // the host has read its counts, so later kernels must leave them alone
    void *own_workspace;
    size_t own_workspace_size;
} sk_gpu_task;

typedef struct {
    skerry_status (*on_host)(sk_host_task *task);
    skerry_status (*on_gpu)(sk_gpu_task *task);
    // Raises `bytes` to what on_gpu would ask for. NULL if that depends on the content, and so
    // comes from the pool.
    skerry_status (*workspace)(const sk_plan *plan, const void *parameters, size_t *bytes);
} sk_backends;

// Shares the images, or the threads, out.
skerry_status sk_run_on_host(const sk_site *site, const sk_backends *backends,
                             const void *parameters, const sk_plan *plan, sk_results *results);

// Queues the work, and waits only if the host needs its counts.
skerry_status sk_run_on_gpu(const sk_site *site, const sk_backends *backends,
                            const void *parameters, const sk_plan *plan, sk_results *results);

static inline skerry_status sk_run_plan(const sk_site *site, const sk_backends *backends,
                                        const void *parameters, const sk_plan *plan,
                                        sk_results *results) {
    return (site->queue ? sk_run_on_gpu : sk_run_on_host)(site, backends, parameters, plan,
                                                          results);
}

// Runs another back end as one step of a task on the host, on a batch of one image.
skerry_status sk_run_on_image(sk_host_task *task, const sk_backends *backends,
                              const void *parameters, const sk_image_batch *image);

// ---- For back ends on a GPU ----

// The caller's workspace, or memory from the pool. It lasts until the task ends or asks again.
skerry_status sk_provide_workspace(sk_gpu_task *task, size_t bytes, void **workspace);

// Runs another back end as one step of a task, in the part of its workspace that `space` has left.
skerry_status sk_run_step(const sk_gpu_task *task, const sk_backends *backends,
                          const void *parameters, const sk_plan *plan, sk_carver space, size_t end);

// The same with all of the workspace, and with results of its own. It needs the task's mailbox.
skerry_status sk_run_within(sk_gpu_task *task, const sk_backends *backends, const void *parameters,
                            const sk_plan *plan, sk_results *results);

// If so, the counts must be collected before anything is painted.
static inline bool sk_may_overflow(const sk_gpu_task *task) {
    return task->plan->largest_image > task->results->safe_pixels;
}

// Waits for the counts that have been posted to the mailbox, checks them and adds them up.
skerry_status sk_collect_counts(sk_gpu_task *task, uint64_t *total);
