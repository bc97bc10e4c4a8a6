// Outlines on a GPU. The host waits for the number of runs, stretches, rings and points in turn, so
// that memory follows the content.
#include "core/status.h"
#include "image/memory.h"
#include "ops/outlines/jobs.h"
#include "ops/outlines/outlines.h"

#include <stdlib.h>

#define SK_MODULE sk_outlines_kernels
SK_OUTLINES_KERNELS(SK_LAUNCHER)

enum { PIXELS, RUNS, STRETCHES, RINGS, RESULT, BLOCKS };

typedef struct {
    sk_gpu_task *task;
    sk_launcher on;
    void *memory[BLOCKS];
    sk_plan painting;       // the task's, with the labels as its output
    int64_t *image_offsets; // on the host
    sk_listing_job listing;
    sk_tracing_job job;
} tracing;

typedef void layout(tracing *all, sk_carver *space);

static skerry_status provide(tracing *all, int block, layout *lay_out) {
    sk_carver space = {0, 0, 256};
    lay_out(all, &space);
    SK_TRY(sk_site_allocate(all->task->site, space.used, &all->memory[block]));
    lay_out(all, &(sk_carver){(uintptr_t)all->memory[block], 0, 256});
    return SKERRY_OK;
}

#define LAUNCH(kernel, count) launch_##kernel(all->on, sk_blocks_for(all->on, count), &all->job)

// ---- Runs. Only the kernels that list them may need wide indices. ----

static uint64_t word_count(const sk_image_batch *batch) {
    const sk_plane_shape plane = sk_plane_shape_of(batch);
    return batch->count * plane.height * SK_CEIL_DIV((uint64_t)plane.width, 32);
}

static sk_launcher listing_launcher(const tracing *all, uint64_t bits) {
    return (sk_launcher){all->on.queue, bits > sk_image_tuning.narrow_ids};
}

static void lay_out_pixels(tracing *all, sk_carver *space) {
    const sk_plan *plan = &all->painting;
    uint64_t words = 0;
    for (sk_image_batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++) {
        const size_t bytes = batch->count * sk_image_pixels(batch) * sizeof(uint32_t);
        batch->output = sk_dense_view(batch, sk_carve(space, bytes), sizeof(uint32_t));
        words += word_count(batch);
    }
    all->listing.starts = sk_place_ranks(space, 32 * words, listing_launcher(all, 32 * words).wide);
    all->listing.ends = sk_carve(space, words * sizeof *all->listing.ends);
    all->listing.first_objects = sk_carve(space, plan->images * sizeof(int64_t));
}

static skerry_status launch_for_batches(const tracing *all, bool lists) {
    const sk_plan *plan = &all->painting;
    const sk_launcher on = listing_launcher(all, all->listing.starts.length);
    for (size_t i = 0, first_word = 0; i < plan->batch_count; i++) {
        const sk_image_batch *batch = &plan->batches[i];
        const sk_plane_shape plane = sk_plane_shape_of(batch);
        const uint64_t words = word_count(batch);
        sk_listing_job job = all->listing;
        job.labels = (const uint32_t *)batch->output.data;
        job.rows = batch->count * plane.height;
        job.first_word = first_word;
        job.height = plane.height;
        job.width = plane.width;
        job.row_words = SK_CEIL_DIV(job.width, 32);
        job.first_objects += batch->first_image;
        job.links = all->job.links;
        first_word += words;
        if (!words) continue;
        SK_TRY(
            lists ? launch_list_runs(on, sk_blocks_for(on, words), &job)
                  : launch_mark_starts(on, sk_blocks_for(on, 32 * words / SK_SCANNED_WORDS), &job));
    }
    return SKERRY_OK;
}

static void lay_out_runs(tracing *all, sk_carver *space) {
    sk_links *links = &all->job.links;
    const size_t runs = links->count + 2;
    links->runs = sk_carve(space, runs * sizeof *links->runs);
    links->below = sk_carve(space, runs * sizeof *links->below);
    links->parts = sk_carve(space, runs * sizeof *links->parts);
    links->next = sk_carve(space, 2 * runs * sizeof *links->next);
    all->job.cuts = sk_place_ranks(space, SK_ROUND_UP(2 * runs, 32), false);
}

static skerry_status paint_labels(tracing *all) {
    sk_gpu_task *task = all->task;
    const sk_label_steps *steps = task->parameters;
    sk_results labelled = {.record_size =
                               sk_region_size(&steps->splitting.regions.measuring.summing),
                           .count_limit = UINT64_MAX,
                           .safe_pixels = INT64_MAX};
    SK_TRY(sk_plan_copy(&all->painting, task->plan));
    SK_TRY(provide(all, PIXELS, lay_out_pixels));
    return sk_run_within(task, &sk_label_steps_backends, steps, &all->painting, &labelled);
}

static skerry_status list_runs(tracing *all) {
    const sk_ranks *starts = &all->listing.starts;
    const int64_t images = all->painting.images;
    uint64_t runs;
    SK_TRY(launch_for_batches(all, false));
    SK_TRY(sk_rank_and_wait(listing_launcher(all, starts->length), starts, &runs));
    SK_TRY(sk_check_run_count(runs));
    all->job.links.count = (uint32_t)runs;
    if (!(all->image_offsets = sk_allocate(images + 1, sizeof(int64_t))))
        return SKERRY_ERROR_MEMORY;
    for (int64_t i = 0; i < images; i++)
        all->image_offsets[i + 1] = all->image_offsets[i] + all->task->mailbox[i];
    SK_TRY(sk_queue_copy(all->on.queue, (void *)all->listing.first_objects, all->image_offsets,
                         images * sizeof(int64_t)));
    SK_TRY(provide(all, RUNS, lay_out_runs));
    return launch_for_batches(all, true);
}

// ---- Rings ----

static void lay_out_stretches(tracing *all, sk_carver *space) {
    sk_tracing_job *job = &all->job;
    job->stretches = sk_carve(space, job->stretch_count * sizeof *job->stretches);
    for (int i = 0; i < 2; i++)
        job->windows[i] = sk_carve(space, job->stretch_count * sizeof(sk_window));
    job->unsettled = sk_carve(space, SK_MOST_ROUNDS * sizeof *job->unsettled);
    job->leading = sk_place_ranks(space, SK_ROUND_UP(job->stretch_count, 32), false);
}

static skerry_status find_rings(tracing *all) {
    sk_tracing_job *job = &all->job;
    uint64_t count;
    SK_TRY(LAUNCH(join_parts, job->links.count));
    SK_TRY(LAUNCH(name_parts, job->links.count));
    SK_TRY(LAUNCH(link_runs, job->links.count));
    SK_TRY(LAUNCH(cut_rings, job->cuts.length));
    SK_TRY(sk_rank_and_wait(all->on, &job->cuts, &count));
    job->stretch_count = (uint32_t)count;
    SK_TRY(provide(all, STRETCHES, lay_out_stretches));
    SK_TRY(LAUNCH(count_points, job->cuts.length / 32));
    for (uint64_t covered = 1; covered < count || job->round % 2; covered *= SK_JUMPS_A_ROUND) {
        SK_TRY(LAUNCH(widen_windows, count));
        job->round++;
    }
    SK_TRY(LAUNCH(mark_leaders, count));
    SK_TRY(sk_rank_and_wait(all->on, &job->leading, &count));
    job->ring_count = (uint32_t)count;
    return SKERRY_OK;
}

static void lay_out_rings(tracing *all, sk_carver *space) {
    sk_tracing_job *job = &all->job;
    job->rings = sk_carve(space, job->ring_count * sizeof *job->rings);
    job->sorting = sk_place_sorting(space, job->ring_count, false);
    job->before = sk_place_sums(space, job->ring_count);
    job->first_points = sk_carve(space, job->ring_count * sizeof *job->first_points);
}

static skerry_status order_rings(tracing *all, int64_t *lengths) {
    const sk_tracing_job *job = &all->job;
    uint64_t total;
    SK_TRY(provide(all, RINGS, lay_out_rings));
    SK_TRY(LAUNCH(list_rings, job->leading.length / 32));
    SK_TRY(sk_sort(all->on, &job->sorting, job->ring_count));
    SK_TRY(LAUNCH(size_rings, job->ring_count));
    SK_TRY(sk_sum_and_wait(all->on.queue, &job->before, &total));
    lengths[SKERRY_POINTS] = (int64_t)(total % ((uint64_t)1 << SK_POLYGON_SHIFT));
    lengths[SKERRY_RINGS] = job->ring_count + 1;
    lengths[SKERRY_POLYGONS] = (int64_t)(total >> SK_POLYGON_SHIFT) + 1;
    lengths[SKERRY_OBJECTS] = all->image_offsets[all->painting.images] + 1;
    lengths[SKERRY_IMAGES] = all->painting.images + 1;
    return SKERRY_OK;
}

// ---- The result ----

static skerry_status put_levels(tracing *all, void *const *levels) {
    sk_tracing_job *job = &all->job;
    job->points = levels[SKERRY_POINTS];
    job->ring_offsets = levels[SKERRY_RINGS];
    job->polygon_offsets = levels[SKERRY_POLYGONS];
    job->object_offsets = levels[SKERRY_OBJECTS];
    SK_TRY(sk_queue_copy(all->on.queue, levels[SKERRY_IMAGES], all->image_offsets,
                         (all->painting.images + 1) * sizeof(int64_t)));
    SK_TRY(LAUNCH(put_offsets, job->ring_count));
    SK_TRY(LAUNCH(put_points, job->stretch_count));
    return LAUNCH(close_rings, job->ring_count);
}

static skerry_status deliver(tracing *all, const sk_ragged_part *part) {
    const skerry_nesting *nesting = ((const sk_outlining *)all->task->parameters)->nesting;
    const sk_results *results = all->task->results;
    if (results->ragged) {
        SK_TRY(sk_size_ragged(results->ragged, nesting, part->lengths));
        return put_levels(all, results->ragged->levels);
    }
    void *levels[SKERRY_MAX_LEVELS], *on_host[SKERRY_MAX_LEVELS];
    const size_t bytes = sk_lay_out_part(nesting, part->lengths, NULL, levels);
    SK_TRY(sk_site_allocate_zeroed(all->task->site, bytes, &all->memory[RESULT]));
    sk_lay_out_part(nesting, part->lengths, all->memory[RESULT], levels);
    SK_TRY(put_levels(all, levels));
    SK_TRY(sk_make_part(nesting, part, results->records, on_host));
    return sk_site_fetch(all->task->site, *on_host, *levels, bytes - sizeof *part);
}

static skerry_status trace(tracing *all) {
    sk_ragged_part part = {0};
    SK_TRY(paint_labels(all));
    SK_TRY(list_runs(all));
    SK_TRY(find_rings(all));
    SK_TRY(order_rings(all, part.lengths));
    return deliver(all, &part);
}

skerry_status sk_outline_on_gpu(sk_gpu_task *task) {
    tracing all = {task, {task->site->queue}};
    all.job.links.centres = ((const sk_outlining *)task->parameters)->centres;
    skerry_status status = trace(&all);
    for (int i = 0; i < BLOCKS; i++) status = sk_site_free(task->site, all.memory[i], status);
    free(all.image_offsets);
    sk_plan_destroy(&all.painting);
    return status;
}
