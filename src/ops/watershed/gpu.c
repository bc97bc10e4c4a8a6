// The watershed on a GPU. Nothing waits for the host, unless the labelling after it does.
#include "core/status.h"
#include "ops/watershed/jobs.h"
#include "ops/watershed/layout.h"
#include "ops/watershed/watershed.h"

#define SK_MODULE sk_watershed_kernels
SK_WATERSHED_KERNELS(SK_LAUNCHER)

// The workspace has the parents of all batches, and then one batch's terrain or the labelling's
// own.
typedef struct {
    const sk_watershed *asked;
    bool wide;
    sk_plan roots; // the plan with the parents as its input
    sk_components regions;
    sk_carver rest;
    size_t bytes;
} arrangement;

static sk_terrain lay_out_batch(const arrangement *all, const sk_image_batch *batch,
                                sk_carver *space, void **spare) {
    const sk_watershed *asked = all->asked;
    return sk_lay_out_terrain(
        asked, batch, all->wide, space,
        asked->flooding.of_distances ? sk_distance_gpu_bytes(&asked->distancing, batch) : 0, spare);
}

static void place_parents(arrangement *all, const sk_plan *plan, void *workspace) {
    all->rest = (sk_carver){(uintptr_t)workspace, 0, 256};
    uintptr_t next = (uintptr_t)sk_carve(&all->rest, plan->pixels * sk_id_size(all->wide));
    for (size_t i = 0; i < plan->batch_count; i++) {
        const sk_image_batch *batch = &plan->batches[i];
        all->roots.batches[i] = sk_batch_of_roots(batch, (void *)next, all->wide);
        next += batch->count * sk_image_pixels(batch) * sk_id_size(all->wide);
    }
}

// Destroy `roots` whatever the result.
static skerry_status arrange(arrangement *all, const sk_watershed *asked, const sk_plan *plan) {
    const bool wide = (uint64_t)plan->pixels > sk_image_tuning.narrow_ids;
    *all = (arrangement){asked, wide, .regions = sk_regions_by_root(asked, wide)};
    SK_TRY(sk_plan_copy(&all->roots, plan));
    place_parents(all, plan, NULL);
    size_t rest = 0;
    for (size_t i = 0; i < plan->batch_count;) {
        const sk_image_batch batch = sk_join_alike(plan, &i);
        sk_carver space = {0, 0, 256};
        void *spare;
        if (sk_image_pixels(&batch)) lay_out_batch(all, &batch, &space, &spare);
        rest = SK_MAX(rest, space.used);
    }
    if (!asked->flooding.kinds[SK_MARKERS].size)
        SK_TRY(sk_label_workspace(&all->roots, &all->regions, &rest));
    all->bytes = all->rest.used + rest;
    return SKERRY_OK;
}

skerry_status sk_watershed_workspace(const sk_plan *plan, const void *parameters, size_t *bytes) {
    arrangement all;
    const skerry_status status = arrange(&all, parameters, plan);
    *bytes = SK_MAX(*bytes, all.bytes);
    sk_plan_destroy(&all.roots);
    return status;
}

// With as many blocks as are of use and can run at once.
static skerry_status launch_rounds(sk_launcher on, sk_kernel *kernel, const sk_terrain *t) {
    unsigned resident;
    SK_TRY(sk_resident_blocks(on.queue, kernel, &resident));
    bool launched = false;
    for (unsigned blocks = (unsigned)SK_MIN(resident, sk_blocks_for(on, t->words));
         blocks > 1 && !launched; blocks /= 2)
        SK_TRY(sk_launch_together(on.queue, kernel, blocks, t, &launched));
    return launched ? SKERRY_OK : sk_launch(on.queue, kernel, SK_LAUNCH_EARLY, 1, t);
}

static skerry_status flood(const arrangement *all, const sk_queue *queue,
                           const sk_image_batch *batch, void *parent) {
    const sk_launcher on = {queue, all->wide};
    sk_carver space = all->rest;
    void *spare;
    sk_terrain t = lay_out_batch(all, batch, &space, &spare);
    t.parent = parent;
    const uint64_t blocks = SK_CEIL_DIV(t.pixels, SK_PIXELS_A_THREAD * SK_BLOCK_THREADS(on.wide));
    const sk_image_batch to_keys = sk_keys_as_output(&t);
    if (t.rim) SK_TRY(sk_queue_fill(queue, t.values_seen, 0, 2 * sizeof *t.values_seen));
    SK_TRY(t.asked.of_distances
               ? sk_transform_on_gpu(queue, &all->asked->distancing, &to_keys, spare)
               : launch_read_terrain(on, blocks, &t));
    const uint64_t dealing_blocks =
        SK_CEIL_DIV(t.pixels, SK_DEALT_WORDS * SK_BLOCK_THREADS(on.wide));
    SK_TRY(launch_descend(on, dealing_blocks, &t));
    SK_TRY(launch_rounds(on, cross_plateaus_kernel(on.wide), &t));
    SK_TRY(launch_find_bottoms(on, blocks, &t));
    SK_TRY(launch_rounds(on, join_basins_kernel(on.wide), &t));
    return launch_paint_basins(on, blocks, &t);
}

static skerry_status run(arrangement *all, sk_gpu_task *task) {
    const sk_plan *plan = task->plan;
    void *workspace;
    SK_TRY(arrange(all, task->parameters, plan));
    SK_TRY(sk_provide_workspace(task, all->bytes, &workspace));
    place_parents(all, plan, workspace);
    for (size_t i = 0; i < plan->batch_count; i++)
        if (plan->batches[i].count && sk_image_pixels(&plan->batches[i]))
            SK_TRY(
                flood(all, task->site->queue, &plan->batches[i], all->roots.batches[i].input.data));
    if (all->asked->flooding.kinds[SK_MARKERS].size) return SKERRY_OK;
    return sk_run_step(task, &sk_label_backends, &all->regions, &all->roots, all->rest, all->bytes);
}

skerry_status sk_watershed_on_gpu(sk_gpu_task *task) {
    arrangement all;
    const skerry_status status = run(&all, task);
    sk_plan_destroy(&all.roots);
    return status;
}
