// Runs a back end on a GPU: its workspace, and the way of its counts to the caller.
#include "core/status.h"
#include "device/mailbox.h"
#include "device/memory.h"
#include "image/backends.h"

#include <string.h>

static skerry_status check_workspace(const sk_site *site, size_t needed) {
    bool reachable;
    SK_TRY(sk_queue_can_reach(site->queue, site->workspace, &reachable));
    if (!reachable || (uintptr_t)site->workspace % 256)
        SK_REFUSE("the workspace must be memory of cuda:%d, aligned to 256 bytes",
                  site->queue->gpu);
    if (site->workspace_size < needed)
        SK_REFUSE("the workspace has %zu bytes, but %zu are needed", site->workspace_size, needed);
    return SKERRY_OK;
}

skerry_status sk_provide_workspace(sk_gpu_task *task, size_t bytes, void **workspace) {
    const sk_site *site = task->site;
    if ((*workspace = site->workspace)) return check_workspace(site, bytes);
    if (bytes > task->own_workspace_size) {
        void *smaller = task->own_workspace;
        task->own_workspace = NULL;
        SK_TRY(sk_queue_free(site->queue, smaller, SKERRY_OK));
        SK_TRY(sk_queue_allocate(site->queue, bytes, &task->own_workspace));
        task->own_workspace_size = bytes;
    }
    *workspace = task->own_workspace;
    return SKERRY_OK;
}

skerry_status sk_run_step(const sk_gpu_task *task, const sk_backends *backends,
                          const void *parameters, const sk_plan *plan, sk_carver space,
                          size_t end) {
    sk_site site = *task->site;
    site.workspace = sk_carve(&space, 0);
    site.workspace_size = end - space.used;
    return backends->on_gpu(
        &(sk_gpu_task){&site, parameters, plan, task->results, task->counts, task->mailbox});
}

skerry_status sk_run_within(sk_gpu_task *task, const sk_backends *backends, const void *parameters,
                            const sk_plan *plan, sk_results *results) {
    sk_gpu_task step = *task;
    step.parameters = parameters;
    step.plan = plan;
    step.results = results;
    if (!results->counts) step.counts = NULL;
    const skerry_status status = backends->on_gpu(&step);
    task->own_workspace = step.own_workspace;
    task->own_workspace_size = step.own_workspace_size;
    return status;
}

skerry_status sk_collect_counts(sk_gpu_task *task, uint64_t *total) {
    SK_TRY(sk_mailbox_collect(task->site->queue));
    task->collected = true;
    *total = 0;
    for (int64_t i = 0; i < task->plan->images; *total += task->mailbox[i++]) {
        if (task->mailbox[i] < 0 || (uint64_t)task->mailbox[i] <= task->results->count_limit)
            continue;
        task->results->overflowing_image = i;
        task->results->overflowing_count = task->mailbox[i];
        return SKERRY_ERROR_OVERFLOW;
    }
    return SKERRY_OK;
}

static skerry_status run_kernels(sk_gpu_task *task, const sk_backends *backends) {
    const sk_queue *queue = task->site->queue;
    const size_t bytes = task->plan->images * sizeof *task->counts;
    if (task->plan->pixels) {
        const skerry_status status = backends->on_gpu(task);
        return sk_queue_free(queue, task->own_workspace, status);
    }
    if (task->mailbox) memset(task->mailbox, 0, bytes);
    return task->counts ? sk_queue_fill(queue, task->counts, 0, bytes) : SKERRY_OK;
}

// Kernels write the counts where the caller wants them if they can, and post them if the host
// needs them.
skerry_status sk_run_on_gpu(const sk_site *site, const sk_backends *backends,
                            const void *parameters, const sk_plan *plan, sk_results *results) {
    const sk_queue *queue = site->queue;
    bool direct = true;
    if (results->counts && plan->images)
        SK_TRY(sk_queue_can_reach(queue, results->counts, &direct));
    sk_gpu_task task = {site, parameters, plan, results, direct ? results->counts : NULL};
    const char *reason = results->ragged                      ? "waits to size its results"
                         : results->table || results->records ? "waits to size its table"
                         : results->wait                      ? results->wait
                         : sk_may_overflow(&task) ? "waits to check that the labels fit their type"
                         : !direct                ? "waits to return the counts in pageable memory"
                                                  : NULL;
    if (!reason) return run_kernels(&task, backends);

    const size_t bytes = plan->images * sizeof *task.counts;
    SK_TRY(sk_refuse_capture(queue, reason));
    SK_TRY(sk_mailbox_open(queue, bytes, (void **)&task.mailbox));
    skerry_status status = run_kernels(&task, backends);
    if (!status && !direct) status = sk_queue_wait(queue);
    if (!status && !direct) memcpy(results->counts, task.mailbox, bytes);
    return sk_mailbox_close(queue, status);
}
