// Finds the changes on a GPU, and brings only those to the host.
#include "core/status.h"
#include "image/memory.h"
#include "ops/rle/jobs.h"
#include "ops/rle/rle.h"

#include <stdlib.h>

#define SK_MODULE sk_rle_kernels
SK_RLE_KERNELS(SK_LAUNCHER)

typedef struct {
    const sk_gpu_task *task;
    sk_rle_job job;
    void *memory;
    sk_records changes; // on the host
} search;

static uint32_t bands_a_column(const sk_image_batch *batch) {
    return SK_CEIL_DIV(sk_plane_shape_of(batch).height, SK_RLE_BAND);
}

static uint64_t band_count(const sk_image_batch *batch) {
    return batch->count * sk_plane_shape_of(batch).width * bands_a_column(batch);
}

static size_t lay_out(search *all) {
    const sk_plan *plan = all->task->plan;
    sk_carver space = {(uintptr_t)all->memory, 0, 256};
    uint64_t bands = 0;
    for (size_t i = 0; i < plan->batch_count; i++) bands += band_count(&plan->batches[i]);
    all->job.marks = sk_carve(&space, bands * sizeof *all->job.marks);
    all->job.before = sk_place_sums(&space, bands);
    return space.used;
}

static skerry_status launch_for_batches(const search *all, bool puts) {
    const sk_plan *plan = all->task->plan;
    const sk_launcher on = {all->task->site->queue};
    sk_rle_job job = all->job;
    for (size_t i = 0; i < plan->batch_count; i++, job.first_band += job.count) {
        job.batch = plan->batches[i];
        job.bands = bands_a_column(&job.batch);
        job.count = band_count(&job.batch);
        SK_TRY((puts ? launch_put_changes : launch_mark_changes)(on, sk_blocks_for(on, job.count),
                                                                 &job));
    }
    return SKERRY_OK;
}

static skerry_status find_changes(search *all) {
    const sk_site *site = all->task->site;
    uint64_t count;
    SK_TRY(sk_site_allocate(site, lay_out(all), &all->memory));
    lay_out(all);
    SK_TRY(launch_for_batches(all, false));
    SK_TRY(sk_sum_and_wait(site->queue, &all->job.before, &count));
    all->changes = (sk_records){sk_allocate_table(count, sizeof(sk_change)), count};
    if (!all->changes.data) return SKERRY_ERROR_MEMORY;
    if (!count) return SKERRY_OK;
    SK_TRY(sk_site_allocate(site, count * sizeof(sk_change), (void **)&all->job.changes));
    SK_TRY(launch_for_batches(all, true));
    return sk_site_fetch(site, all->changes.data, all->job.changes, count * sizeof(sk_change));
}

skerry_status sk_rle_on_gpu(sk_gpu_task *task) {
    const sk_encoding *asked = task->parameters;
    search all = {task, {.classing = asked->classing}};
    skerry_status status = find_changes(&all);
    if (!status)
        status = sk_encode(asked, task->plan, 0, task->plan->images, &all.changes,
                           task->results->records);
    free(all.changes.data);
    return sk_site_free(task->site, all.memory, sk_site_free(task->site, all.job.changes, status));
}
