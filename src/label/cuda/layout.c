// Tiles and workspace.
#include "label/cuda/layout.h"

#include "core/memory.h"
#include "core/status.h"
#include "label/backends.h"
#include "label/holes.h"
#include "label/runs.h"

#include <stdlib.h>

static sk_divisor divisor_of(uint64_t value) {
    sk_divisor divisor = {value};
    if (value < 2 || value > UINT32_MAX) return divisor;
    divisor.shift = 64 - __builtin_clzll(value - 1);
    divisor.magic = (uint32_t)(((((uint64_t)1 << divisor.shift) - value) << 32) / value + 1);
    return divisor;
}

// Whether a row's address follows from its number alone, and its elements have no gaps.
static bool is_plain_view(const sk_stack *stack, const sk_view *view, int64_t size) {
    const int64_t plane = stack->height * view->strides[SK_Y];
    return !view->data ||
           (view->strides[SK_X] == size && (stack->depth == 1 || view->strides[SK_Z] == plane) &&
            (stack->count == 1 || view->strides[SK_IMAGE] == stack->depth * plane));
}

static void choose_variant(sk_layout *layout) {
    sk_job *job = &layout->job;
    const sk_stack *stack = &job->only.stack;
    layout->plain = !layout->wide && !layout->tilings && !job->settings.indirect &&
                    job->only.lane_shift == SK_FULL_LANE_SHIFT && stack->width <= INT32_MAX / 8 &&
                    is_plain_view(stack, &stack->input, job->settings.input_size) &&
                    is_plain_view(stack, &stack->output, job->settings.output_size);
    job->aligned_bytes = layout->plain && job->settings.input_size == 1 && stack->width % 32 == 0 &&
                         ((uintptr_t)stack->input.data | stack->input.strides[SK_Y]) % 16 == 0;
}

static sk_tiling tile_stack(const sk_stack *stack, bool by_value) {
    sk_tiling tiling = {
        .stack = *stack, .height = divisor_of(stack->height), .depth = divisor_of(stack->depth)};
    tiling.rows = stack->width ? stack->count * stack->depth * stack->height : 0;
    while (tiling.lane_shift < SK_FULL_LANE_SHIFT && 32 << tiling.lane_shift < stack->width)
        tiling.lane_shift++;
    const int64_t runs = sk_row_runs(stack->width, by_value);
    tiling.row_ids =
        divisor_of(tiling.lane_shift == SK_FULL_LANE_SHIFT ? SK_ROUND_UP(runs, 32) : runs);
    tiling.columns = divisor_of(SK_CEIL_DIV(stack->width, SK_SEGMENT_PIXELS));
    tiling.row_bytes = stack->width <= SK_BYTE_MASK_WIDTH ? 1 : SK_CEIL_DIV(stack->width, 32) * 4;
    return tiling;
}

// Labels and areas are held in run numbers too, and an area's top bit is a flag.
static bool needs_wide_ids(const sk_layout *layout, const sk_plan *plan) {
    const uint64_t limit = sk_label_tuning.narrow_ids, pixels = plan->largest_image;
    return layout->job.ids > limit ||
           (plan->settings.action == SK_WRITE_FIRST_PIXELS && pixels > limit) ||
           (sk_needs_areas(&plan->settings) && pixels > limit / 2);
}

skerry_status sk_layout_create(sk_layout *layout, const sk_plan *plan) {
    *layout = (sk_layout){.job = {.settings = plan->settings,
                                  .images = plan->request->image_count,
                                  .stack_count = (uint32_t)plan->stack_count}};
    sk_job *job = &layout->job;
    job->by_first_pixel = plan->request->by_first_pixel;
    if (plan->stack_count > 1)
        layout->tilings = sk_allocate(plan->stack_count, sizeof *layout->tilings);
    sk_tiling *tilings = plan->stack_count > 1 ? layout->tilings : &job->only;
    if (!tilings) return SKERRY_ERROR_MEMORY;

    for (size_t i = 0; i < plan->stack_count; i++) {
        const sk_stack *stack = &plan->stacks[i];
        sk_tiling *tiling = &tilings[i];
        *tiling = tile_stack(stack, plan->settings.by_value);
        tiling->first_id = job->ids;
        tiling->first_mask_byte = layout->mask_bytes;
        tiling->first_edge = layout->edges;
        job->ids += SK_ROUND_UP(tiling->rows * tiling->row_ids.value, 32);
        layout->mask_bytes += SK_ROUND_UP(tiling->rows * tiling->row_bytes, 4);
        if (tiling->columns.value > 1 || sk_wraps(stack, SK_X))
            layout->edges += tiling->rows * tiling->columns.value;
        layout->wide |= sk_has_wide_sums(stack);
        layout->has_planes |= stack->depth > 1 || sk_wraps(stack, SK_Y);
        layout->has_rims |=
            plan->settings.action == SK_WRITE_HOLES && sk_needs_rims(stack, &plan->settings);
    }
    layout->wide |= needs_wide_ids(layout, plan);
    choose_variant(layout);

    uint64_t tiles = 0;
    for (size_t i = 0; i < plan->stack_count; i++) {
        tilings[i].first_tile = (uint32_t)tiles;
        tiles +=
            SK_CEIL_DIV(tilings[i].rows, SK_BLOCK_THREADS(layout->wide) >> tilings[i].lane_shift) *
            tilings[i].columns.value;
    }
    if (tiles > INT32_MAX / SK_COMPRESS_BLOCKS || plan->stack_count > INT32_MAX)
        return sk_fail(SKERRY_ERROR_MEMORY, "the input is too large for one GPU");
    job->tiles = (uint32_t)tiles;
    return SKERRY_OK;
}

void sk_layout_destroy(sk_layout *layout) { free(layout->tilings); }

static sk_ranks place_ranks(sk_carver *space, const sk_layout *layout) {
    const uint64_t groups = layout->job.ids / SK_RANK_GROUP + 1;
    sk_ranks ranks;
    ranks.bits = sk_carve(space, groups * SK_RANK_GROUP / 8);
    ranks.before = sk_carve(space, groups * sizeof *ranks.before);
    ranks.chunks =
        sk_carve(space, SK_CEIL_DIV(groups, SK_BLOCK_THREADS(layout->wide)) * sizeof(uint64_t));
    return ranks;
}

size_t sk_layout_place(sk_layout *layout, void *workspace) {
    sk_job *job = &layout->job;
    const sk_settings *settings = &job->settings;
    const size_t id_size = layout->wide ? 8 : 4, per_id = job->ids * id_size;
    sk_carver space = {(uintptr_t)workspace, 0, 256};
    if (layout->tilings) job->list = sk_carve(&space, job->stack_count * sizeof *job->list);
    job->ticket = sk_carve(&space, sizeof *job->ticket);
    job->roots = place_ranks(&space, layout);
    if (job->by_first_pixel) return space.used;
    if (settings->action == SK_WRITE_COMPRESSED) {
        job->candidates = place_ranks(&space, layout);
        enum { SPARE_SLOTS = 1 << 20 };
        job->slots = SK_MIN(SK_SPARSE_SLOTS * job->ids, job->ids * 3 / 2 + SPARE_SLOTS);
        job->values = sk_carve(&space, job->slots * sizeof *job->values);
        job->firsts = sk_carve(&space, job->slots * id_size);
        return space.used;
    }
    job->foreground = sk_carve(&space, layout->mask_bytes);
    if (settings->by_value) job->starts = sk_carve(&space, layout->mask_bytes);
    job->edges = sk_carve(&space, layout->edges * 2 * sizeof *job->edges);
    job->parent = sk_carve(
        &space, SK_ROUND_UP(job->ids, SK_INTERLEAVED_SEGMENTS * SK_SEGMENT_PIXELS) * id_size);
    if (sk_needs_areas(settings)) {
        job->tile_roots = sk_carve(&space, job->ids / 8);
        job->areas = sk_carve(&space, per_id);
    }
    if (layout->has_rims) job->rims = sk_carve(&space, job->ids * sizeof *job->rims);
    if (settings->largest) {
        job->contender_count = sk_carve(&space, sizeof *job->contender_count);
        job->contenders = sk_carve(&space, job->ids * sizeof *job->contenders);
        job->orders[0] = sk_carve(&space, per_id);
        job->orders[1] = sk_carve(&space, per_id);
    }
    return space.used;
}

skerry_status sk_gpu_workspace_size(const sk_plan *plan, size_t *bytes) {
    sk_layout layout;
    const skerry_status status = sk_layout_create(&layout, plan);
    if (!status) *bytes = sk_layout_place(&layout, NULL);
    sk_layout_destroy(&layout);
    return status;
}
