// Launches the kernels that a plan needs, in their order.
#include "core/memory.h"
#include "core/status.h"
#include "device/mailbox.h"
#include "label/cuda/stages.h"

#include <stdlib.h>
#include <string.h>

// Only the GPU knows how many slots of the hash tables are in use.
static skerry_status launch_slots(const pipeline *p, kernel_id id) {
    enum { MOST_SLOTS_AT_ONCE = 1 << 18 };
    return launch(p, id, blocks_for(p, SK_MIN(p->layout.job.ids, MOST_SLOTS_AT_ONCE)));
}

skerry_status sk_refuse_capture(const sk_queue *queue, const char *reason) {
    bool capturing;
    SK_TRY(sk_queue_is_capturing(queue, &capturing));
    if (!capturing) return SKERRY_OK;
    return sk_fail(SKERRY_ERROR_ARGUMENT, "this call cannot be captured in a graph, because it %s",
                   reason);
}

// A graph would replay a copy from memory that is gone by then, so it gets the list by arguments.
static skerry_status send_tilings(const pipeline *p) {
    const sk_job *job = &p->layout.job;
    bool capturing = false;
    if (job->stack_count > SK_STORED_STACKS) SK_TRY(sk_queue_is_capturing(p->queue, &capturing));
    if (job->stack_count > SK_STORED_STACKS && !capturing)
        return sk_queue_copy(p->queue, (void *)job->list, p->layout.tilings,
                             job->stack_count * sizeof *job->list);
    for (uint32_t first = 0; first < job->stack_count; first += SK_STORED_STACKS) {
        sk_store_job store = {(sk_tiling *)job->list + first,
                              SK_MIN(job->stack_count - first, SK_STORED_STACKS)};
        memcpy(store.tilings, p->layout.tilings + first, store.count * sizeof *store.tilings);
        SK_TRY(launch_with(p, KERNEL_store_tilings, 1, &store));
    }
    return SKERRY_OK;
}

// Leaves the bits of `roots` set for the components that are kept.
static skerry_status find_roots(pipeline *p) {
    const sk_job *job = &p->layout.job;
    if (job->values_seen)
        SK_TRY(sk_queue_fill(p->queue, job->values_seen, 0, sizeof *job->values_seen));
    SK_TRY(launch_tiles(p, FITTING(p, label_tiles)));
    SK_TRY(launch(p, FITTING(p, join_borders),
                  2 * SK_CEIL_DIV(job->tiles, SK_BLOCK_THREADS(p->layout.wide) / 32)));
    if (p->layout.has_planes) SK_TRY(launch_tiles(p, FITTING(p, join_planes)));
    if (!job->areas) return SKERRY_OK;
    SK_TRY(launch_words(p, KERNEL_gather_areas));
    SK_TRY(launch_words(p, KERNEL_filter_roots));
    return job->settings.largest ? sk_keep_largest_on_gpu(p) : SKERRY_OK;
}

static skerry_status find_firsts(pipeline *p) {
    enum { ENOUGH_THREADS = 1 << 22 };
    sk_job *job = &p->layout.job;
    while (job->insert_shift < 5 && job->ids >> job->insert_shift > ENOUGH_THREADS)
        job->insert_shift++;
    if (job->by_first_pixel) SK_TRY(launch_words(p, KERNEL_clear_dictionaries));
    SK_TRY(launch_tiles(p, KERNEL_mark_candidates));
    if (job->by_first_pixel) return SKERRY_OK;
    SK_TRY(rank(p, p->layout.job.candidates));
    SK_TRY(launch_slots(p, KERNEL_clear_dictionaries));
    SK_TRY(launch(p, KERNEL_insert_candidates, blocks_for(p, job->ids >> job->insert_shift)));
    return launch_slots(p, KERNEL_mark_firsts);
}

static skerry_status paint(const pipeline *p) {
    const sk_settings *settings = &p->plan->settings;
    switch (settings->action) {
    case SK_WRITE_NOTHING:
        return launch(p, KERNEL_write_counts, blocks_for(p, p->layout.job.images));
    case SK_WRITE_COMPRESSED:
        if (!p->layout.job.by_first_pixel) SK_TRY(launch_slots(p, KERNEL_number_firsts));
        return launch_tiles(p, KERNEL_paint_compressed);
    case SK_WRITE_MASK:
    case SK_WRITE_VALUES: return launch_tiles(p, FITTING(p, paint_cleaned));
    case SK_WRITE_HOLES:
        if (p->layout.has_rims) SK_TRY(launch_tiles(p, FITTING(p, find_rims)));
        return launch_tiles(p, FITTING(p, fill_holes));
    default: return launch_tiles(p, VARIANT(paint_labels, paints_plainly(p), settings->by_value));
    }
}

static bool may_overflow(const sk_plan *plan) {
    return plan->most_labels > plan->request->label_limit;
}

static skerry_status run_at_once(const pipeline *p, bool *done) {
    const sk_job *job = &p->layout.job;
    const sk_action action = job->settings.action;
    *done = false;
    if (!sk_label_tuning.single_launch ||
        (action != SK_WRITE_LABELS && action != SK_WRITE_FIRST_PIXELS) || p->layout.wide ||
        p->layout.has_planes || job->areas || may_overflow(p->plan) || p->plan->request->table ||
        chunk_count(p) > SK_BLOCK_THREADS(false))
        return SKERRY_OK;
    sk_kernel *kernel =
        sk_find_kernel(VARIANT(label_at_once, paints_plainly(p), job->settings.by_value), false);
    return sk_launch_together(p->queue, kernel, job->tiles, job, done);
}

static skerry_status run_kernels(pipeline *p) {
    const sk_job *job = &p->layout.job;
    const sk_request *request = p->plan->request;
    if (!job->tiles) {
        if (job->counts)
            SK_TRY(sk_queue_fill(p->queue, job->counts, 0, job->images * sizeof *job->counts));
        if (p->counts) memset(p->counts, 0, job->images * sizeof *p->counts);
        return request->table ? sk_fill_table_on_gpu(p, 0) : SKERRY_OK;
    }
    if (job->list) SK_TRY(send_tilings(p));
    if (job->packed_first)
        SK_TRY(launch_tiles(p, job->settings.by_value ? KERNEL_pack_by_value : KERNEL_pack_binary));
    bool done;
    SK_TRY(run_at_once(p, &done));
    if (done) return SKERRY_OK;

    SK_TRY(request->action == SK_WRITE_COMPRESSED ? find_firsts(p) : find_roots(p));
    if (request->action != SK_WRITE_VALUES) SK_TRY(rank(p, job->roots));
    uint64_t rows = 0;
    // Nothing is painted until the counts are checked.
    if (may_overflow(p->plan)) SK_TRY(sk_wait_for_counts(p, &rows));
    return request->table ? sk_fill_table_on_gpu(p, rows) : paint(p);
}

// Kernels write the counts where the caller wants them if they can, and post them if the host
// needs them.
static skerry_status run_with_counts(pipeline *p, int64_t *counts) {
    sk_job *job = &p->layout.job;
    bool direct = true;
    job->counts32 = p->plan->request->counts32;
    if (job->counts32) SK_TRY(sk_queue_can_reach(p->queue, job->counts32, &direct));
    if (!direct || (job->counts32 && !job->tiles))
        return sk_fail(SKERRY_ERROR_ARGUMENT,
                       "counts32 must be memory of cuda:%d, for images with pixels", p->queue->gpu);
    if (counts && job->images) SK_TRY(sk_queue_can_reach(p->queue, counts, &direct));
    job->counts = direct ? counts : NULL;
    const char *reason = p->plan->request->table ? "waits to size its table"
                         : may_overflow(p->plan) ? "waits to check that the labels fit their type"
                         : !direct               ? "waits to return the counts in pageable memory"
                                                 : NULL;
    if (!reason) return run_kernels(p);

    SK_TRY(sk_refuse_capture(p->queue, reason));
    SK_TRY(sk_mailbox_open(p->queue, job->images * sizeof *counts, (void **)&p->counts));
    job->posted_counts = p->counts;
    skerry_status status = run_kernels(p);
    if (!status && !direct) status = sk_queue_wait(p->queue);
    if (!status && !direct) memcpy(counts, p->counts, job->images * sizeof *counts);
    return sk_mailbox_close(p->queue, status);
}

static skerry_status check_workspace(const sk_queue *queue, const void *workspace, size_t size,
                                     size_t needed) {
    bool reachable;
    SK_TRY(sk_queue_can_reach(queue, workspace, &reachable));
    if (!reachable || (uintptr_t)workspace % 256)
        return sk_fail(SKERRY_ERROR_ARGUMENT,
                       "the workspace must be memory of cuda:%d, aligned to 256 bytes", queue->gpu);
    if (size < needed)
        return sk_fail(SKERRY_ERROR_ARGUMENT, "the workspace has %zu bytes, but %zu are needed",
                       size, needed);
    return SKERRY_OK;
}

skerry_status sk_label_on_gpu(const sk_queue *queue, const sk_plan *plan, void *workspace,
                              size_t workspace_size, int64_t *counts, sk_regions *regions) {
    pipeline p = {queue, plan, .regions = regions};
    void *own = NULL;
    skerry_status status = sk_layout_create(&p.layout, plan);
    if (!status) {
        const size_t needed = sk_layout_place(&p.layout, workspace);
        status = workspace ? check_workspace(queue, workspace, workspace_size, needed)
                           : sk_queue_allocate(queue, needed, &own);
    }
    if (own) sk_layout_place(&p.layout, own);
    if (!status) status = run_with_counts(&p, counts);
    sk_layout_destroy(&p.layout);
    return sk_queue_free(queue, own, status);
}
