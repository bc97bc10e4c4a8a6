// The distance transform on a GPU. Every kernel is launched whatever the content, and those for
// thick objects end at once if there are none.
#include "core/status.h"
#include "ops/distance/distance.h"
#include "ops/distance/jobs.h"

#define SK_MODULE sk_distance_kernels
SK_DISTANCE_KERNELS(SK_LAUNCHER)

static uint64_t slice_count(const sk_image_batch *batch, int axis) {
    return batch->count * (axis == SK_Y ? batch->depth : batch->height);
}

static uint64_t item_count(const sk_image_batch *batch, int axis, int64_t step) {
    return slice_count(batch, axis) * SK_CEIL_DIV(sk_axis_length(batch, axis), step) * batch->width;
}

static uint64_t tile_count(const sk_image_batch *batch, int axis) {
    return item_count(batch, axis, SK_TILE_ROWS) / batch->width *
           SK_CEIL_DIV(batch->width, SK_TILE_COLUMNS);
}

static bool is_long(int64_t rows) { return rows > 2 * SK_BAND; }

static size_t lay_out(sk_distance_job *job, const sk_distancing *asked, const sk_image_batch *batch,
                      void *memory) {
    sk_carver space = {(uintptr_t)memory, 0, 256};
    *job = (sk_distance_job){sk_lay_out_field(asked, batch, &space)};
    uint64_t samples = 0, tiles = 0;
    for (int axis = batch->depth > 1 ? SK_Z : SK_Y; axis < SK_X; axis++) {
        if (is_long(sk_axis_length(batch, axis)))
            samples = SK_MAX(samples, item_count(batch, axis, SK_BAND));
        if (job->field.pitch >= 32) tiles = SK_MAX(tiles, tile_count(batch, axis));
    }
    job->any_far = sk_carve(&space, SK_X * sizeof *job->any_far);
    job->far_tiles = sk_carve(&space, tiles);
    job->samples = sk_carve(&space, samples * sizeof *job->samples);
    return space.used;
}

size_t sk_distance_gpu_bytes(const sk_distancing *asked, const sk_image_batch *batch) {
    sk_distance_job job;
    return sk_image_pixels(batch) && batch->count ? lay_out(&job, asked, batch, NULL) : 0;
}

static bool starts_near(const sk_field *field, const sk_sweep *sweep) {
    const int64_t across = sweep->axis == SK_Y ? field->metric.weights[SK_X] : 0;
    return !field->metric.wide && field->pitch >= 32 && !field->batch.wraps &&
           !field->asked.is_signed && !sweep->finds && sweep->puts != SK_PUTS_ANY &&
           sweep->weight && SK_MAX(sweep->weight, across) <= SK_MOST_NEAR_WEIGHT &&
           tile_count(&field->batch, sweep->axis) <= INT32_MAX;
}

// A kernel that may have nothing to do gets few blocks.
static uint64_t blocks_for(sk_launcher on, const sk_distance_job *job, uint64_t items) {
    enum { FEW_BLOCKS = 1024, MANY_BLOCKS = 1 << 16 };
    return SK_MIN(items / SK_BLOCK_THREADS(on.wide) + 1, job->far_tiles ? FEW_BLOCKS : MANY_BLOCKS);
}

static skerry_status take_samples(sk_launcher on, sk_distance_job *job) {
    enum { MOST_AT_THE_TOP = 16 };
    const sk_sweep *sweep = &job->sweep;
    job->sample_step = SK_BAND;
    while (sweep->length / job->sample_step > MOST_AT_THE_TOP) job->sample_step <<= SK_SAMPLE_SHIFT;
    for (job->is_top_level = true; job->sample_step >= SK_BAND;
         job->sample_step >>= SK_SAMPLE_SHIFT) {
        const uint64_t items = item_count(&job->field.batch, sweep->axis, job->sample_step);
        SK_TRY(launch_sample_rows(on, blocks_for(on, job, items), job));
        job->is_top_level = false;
    }
    return SKERRY_OK;
}

static skerry_status sweep(sk_launcher on, sk_distance_job job, int axis) {
    const sk_image_batch *batch = &job.field.batch;
    job.sweep = sk_sweep_along(&job.field, axis);
    job.slices = slice_count(batch, axis);
    if (!starts_near(&job.field, &job.sweep)) job.far_tiles = NULL;
    if (!is_long(job.sweep.length) || job.sweep.reach <= SK_BAND) job.samples = NULL;
    if (job.far_tiles) SK_TRY(launch_sweep_near(on, tile_count(batch, axis), &job));
    if (axis == SK_Y && job.field.pitch >= 32)
        SK_TRY(launch_find_stops(on, blocks_for(on, &job, 32 * sk_row_count(batch)), &job));
    if (job.samples) SK_TRY(take_samples(on, &job));
    return (job.sweep.finds ? launch_sweep_finding : launch_sweep_bands)(
        on, blocks_for(on, &job, item_count(batch, axis, SK_BAND)), &job);
}

skerry_status sk_transform_on_gpu(const sk_queue *queue, const sk_distancing *asked,
                                  const sk_image_batch *batch, void *memory) {
    if (!sk_image_pixels(batch) || !batch->count) return SKERRY_OK;
    sk_distance_job job;
    lay_out(&job, asked, batch, memory);
    const sk_launcher on = {queue, job.field.metric.wide};
    const sk_labelling *labelling = &asked->labelling;
    job.are_bytes = labelling->input_size == 1 && batch->input.strides[SK_X] == 1 &&
                    job.field.pitch >= 32 && !(labelling->rule.is_bool && labelling->by_value);
    const uint64_t bits = sk_row_count(batch) * job.field.pitch;
    SK_TRY(launch_pack_sites(
        on,
        sk_blocks_for(on, bits / (job.are_bytes
                                      ? 32
                                      : SK_MIN(SK_CEIL_DIV(job.field.pitch, 32), SK_PACKED_WORDS))),
        &job));
    SK_TRY(sweep(on, job, SK_Y));
    return batch->depth > 1 ? sweep(on, job, SK_Z) : SKERRY_OK;
}

skerry_status sk_distance_workspace(const sk_plan *plan, const void *parameters, size_t *bytes) {
    for (size_t i = 0; i < plan->batch_count;) {
        const sk_image_batch batch = sk_join_alike(plan, &i);
        const size_t needed = sk_distance_gpu_bytes(parameters, &batch);
        *bytes = SK_MAX(*bytes, needed);
    }
    return SKERRY_OK;
}

skerry_status sk_distance_on_gpu(sk_gpu_task *task) {
    const sk_plan *plan = task->plan;
    size_t bytes = 0;
    void *workspace;
    SK_TRY(sk_distance_workspace(plan, task->parameters, &bytes));
    SK_TRY(sk_provide_workspace(task, bytes, &workspace));
    for (size_t i = 0; i < plan->batch_count; i++)
        SK_TRY(
            sk_transform_on_gpu(task->site->queue, task->parameters, &plan->batches[i], workspace));
    return SKERRY_OK;
}
