// The distance transform on the CPU: a search nearby, and then sweeps of the strips that it leaves.
#include "core/context.h"
#include "core/interrupt.h"
#include "core/scratch.h"
#include "core/status.h"
#include "ops/distance/distance.h"
#include "ops/distance/masks.h"
#include "ops/distance/near.h"

typedef struct {
    sk_field field;
    const sk_strip_steps *steps;
    atomic_bool *far;
    char *buffers;
    size_t buffer_size;
    int buffer_count;

    // The work under way, in parts that are so wide and so long.
    sk_sweep sweep;
    sk_near_search search;
    sk_tile_search *search_tile; // NULL for a sweep
    int32_t part_width, part_length;
    int64_t parts, parts_a_task;
} transform;

static int64_t mark_count(const sk_image_batch *batch) {
    return SK_CEIL_DIV(batch->width, SK_STRIP) * SK_CEIL_DIV(batch->height, SK_FAR_ROWS);
}

// Returns whether the search nearby reaches far enough to be of use.
static bool plan_reach(transform *all, bool has_long_lanes) {
    enum { GROUP = SK_NEAR_GROUP, LEAST_REACH = 9 };
    const sk_field *field = &all->field;
    const bool in_volume = field->batch.depth > 1;
    const sk_sweep last = sk_sweep_along(field, in_volume ? SK_Z : SK_Y);
    all->search = (sk_near_search){field, NULL, last.puts, last.finds, has_long_lanes};
    const int64_t most = sk_most_near_cost(&all->search);
    int64_t sure = most;
    for (int axis = in_volume ? SK_Z : SK_Y; axis <= SK_X; axis++) {
        const int64_t weight = SK_MAX(field->metric.weights[axis], 1);
        int32_t reach = SK_NEAR_STEPS;
        while (reach && weight > most / (reach * reach)) reach -= GROUP;
        if (reach < GROUP || (reach < LEAST_REACH && axis == SK_X)) return false;
        while (reach > GROUP && weight * (reach - GROUP) * (reach - GROUP) > field->metric.limit)
            reach -= GROUP;
        all->search.reach[axis] = reach;
        sure = SK_MIN(sure, weight * reach * reach);
    }
    all->search.sure = (int32_t)SK_MIN(sure, field->metric.limit + 1);
    return sure > field->metric.limit || field->asked.result != SK_GROWN;
}

// Returns whether the search nearby can serve.
static bool plan_search(transform *all) {
    const sk_image_batch *batch = &all->field.batch;
    if (batch->wraps || batch->width < 32 || batch->height == 1) return false;
    const sk_near_search *search = &all->search;
    const bool short_lanes_serve =
        plan_reach(all, false) && !search->finds &&
        (search->reach[SK_X] > SK_NEAR_STEPS / 2 || search->sure > all->field.metric.limit);
    return short_lanes_serve || plan_reach(all, true);
}

// In a volume, the buffers stay small beside the planes' costs.
static size_t lay_out(transform *all, const sk_distancing *asked, const sk_image_batch *batch,
                      int threads, void *memory) {
    sk_carver space = {(uintptr_t)memory, 0, 64};
    all->field = sk_lay_out_field(asked, batch, &space);
    if (asked->is_signed)
        all->field.negative = sk_carve(
            &space, SK_CEIL_DIV(sk_row_count(batch) * all->field.pitch, 32) * sizeof(uint32_t));
    all->far = sk_carve(&space, mark_count(batch) * sizeof *all->far);
    const size_t strip =
        batch->height * SK_MIN(batch->width, SK_STRIP) * sk_cost_size(&all->field.metric) +
        SK_SPARE_BYTES;
    const size_t tile = plan_search(all) ? sk_tile_bytes(&all->search) : 0;
    const size_t room = sk_image_pixels(batch) * (batch->depth == 1 ? 8 : 1);
    all->buffer_size = SK_ROUND_UP(SK_MAX(strip, tile), 64);
    all->buffer_count = (int)SK_MAX(SK_MIN((size_t)threads, room / SK_MAX(all->buffer_size, 1)), 1);
    all->buffers = sk_carve(&space, all->buffer_count * all->buffer_size);
    return space.used;
}

size_t sk_distance_host_bytes(const sk_distancing *asked, const sk_image_batch *batch,
                              int threads) {
    transform all;
    return lay_out(&all, asked, batch, threads, NULL);
}

static void run_parts(void *argument, size_t index, int worker) {
    const transform *all = argument;
    const int64_t first = (int64_t)index * all->parts_a_task,
                  across = SK_CEIL_DIV(all->field.batch.width, all->part_width),
                  down = SK_CEIL_DIV(all->sweep.length, all->part_length);
    const int axis = all->sweep.axis;
    char *buffer = all->buffers + worker * all->buffer_size;
    if (index && sk_check_interrupt()) return;
    for (int64_t part = first; part < SK_MIN(first + all->parts_a_task, all->parts); part++) {
        sk_pixel corner = {0};
        corner.at[SK_X] = (int32_t)(part % across * all->part_width);
        corner.at[axis] = (int32_t)(part / across % down * all->part_length);
        corner.at[SK_Z + SK_Y - axis] = (int32_t)(part / across / down);
        if (all->search_tile)
            all->search_tile(&all->search, axis, corner, buffer);
        else if (sk_any_far(all->far, &all->field, corner, axis == SK_Y ? all->sweep.length : 1))
            all->steps->sweep(&all->field, &all->sweep, corner, all->far,
                              axis == SK_Y ? buffer : NULL);
    }
}

// Within planes, and then through them.
static skerry_status run_along_axes(const sk_host_task *task, transform *all) {
    const sk_image_batch *batch = &all->field.batch;
    for (int axis = SK_Y; axis >= (batch->depth > 1 ? SK_Z : SK_Y); axis--) {
        all->sweep = sk_sweep_along(&all->field, axis);
        all->part_width = all->search_tile ? SK_TILE_WIDTH : SK_STRIP;
        all->part_length = all->search_tile ? SK_TILE_LENGTH : all->sweep.length;
        all->parts = SK_CEIL_DIV(batch->width, all->part_width) *
                     SK_CEIL_DIV(all->sweep.length, all->part_length) *
                     (axis == SK_Y ? batch->depth : batch->height);
        all->parts_a_task =
            sk_image_tuning.strip_pixels / 4 * all->parts / sk_image_pixels(batch) + 1;
        sk_pool_run(&task->context->pool, all->buffer_count,
                    SK_CEIL_DIV(all->parts, all->parts_a_task), run_parts, all);
        SK_TRY(sk_check_interrupt());
    }
    return SKERRY_OK;
}

// Leaves the blocks marked that it cannot settle.
static skerry_status search_nearby(const sk_host_task *task, transform *all) {
    const sk_field *field = &all->field;
    const bool searches = plan_search(all);
    for (int64_t i = 0; i < mark_count(&field->batch); i++) atomic_init(&all->far[i], !searches);
    if (!searches) return SKERRY_OK;
    all->search.steps = all->steps;
    if (all->search.sure <= field->metric.limit) all->search.far = all->far;
    all->search_tile = all->search.has_long_lanes
                           ? SK_CHOOSE_VARIANT(sk_search_tile, task->context->isa, 32)
                           : SK_CHOOSE_VARIANT(sk_search_tile, task->context->isa, 16);
    return run_along_axes(task, all);
}

// A vector reads on from one strip's costs into the next one's, which must be valid.
static skerry_status sweep_far_strips(const sk_host_task *task, transform *all) {
    const sk_field *field = &all->field;
    bool any = false;
    for (int64_t i = 0; i < mark_count(&field->batch) && !any; i++) any = all->far[i];
    if (!any) return SKERRY_OK;
    const size_t row_bytes = field->batch.depth * field->batch.width * sk_cost_size(&field->metric);
    for (int64_t y = 1; field->plane_costs && y <= field->batch.height; y++)
        memset((char *)field->plane_costs + y * row_bytes, 0, SK_SPARE_BYTES);
    all->search_tile = NULL;
    SK_TRY(sk_find_stops(task, field));
    return run_along_axes(task, all);
}

skerry_status sk_transform_on_host(const sk_host_task *task, const sk_distancing *asked,
                                   const sk_image_batch *batch, void *memory, bool *several) {
    transform all;
    lay_out(&all, asked, batch, task->threads, memory);
    all.steps = all.field.metric.wide ? SK_CHOOSE_VARIANT(sk_strips, task->context->isa, 64)
                                      : SK_CHOOSE_VARIANT(sk_strips, task->context->isa, 32);
    SK_TRY(sk_pack_field(task, &all.field, several));
    SK_TRY(search_nearby(task, &all));
    return sweep_far_strips(task, &all);
}

skerry_status sk_distance_on_host(sk_host_task *task) {
    const sk_image_batch image = sk_image_of(task->batch, task->image);
    sk_scratch *scratch = &task->scratch[SK_OUTER_SCRATCH];
    bool several;
    SK_TRY(sk_scratch_borrow(scratch,
                             sk_distance_host_bytes(task->parameters, &image, task->threads)));
    return sk_transform_on_host(task, task->parameters, &image, scratch->data, &several);
}
