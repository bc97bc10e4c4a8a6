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

// Whether a row's address follows from its number alone.
static bool has_even_rows(const sk_stack *stack, const sk_view *view) {
    const int64_t plane = stack->height * view->strides[SK_Y];
    return (stack->depth == 1 || view->strides[SK_Z] == plane) &&
           (stack->count == 1 || view->strides[SK_IMAGE] == stack->depth * plane);
}

// A warp's loads coalesce best along the smallest stride.
static uint8_t best_axis(const sk_stack *stack, bool indirect) {
    const int64_t *strides = stack->input.strides;
    int best = SK_X;
    if (indirect) return best;
    if (stack->height > 1 && llabs(strides[SK_Y]) < llabs(strides[best])) best = SK_Y;
    if (stack->depth > 1 && llabs(strides[SK_Z]) < llabs(strides[best])) best = SK_Z;
    return best;
}

// A stack is folded if that fills its tiles at least three times better.
static void fold(sk_tiling *tiling, bool wide) {
    const uint32_t lines = SK_BLOCK_THREADS(wide) >> SK_FULL_LANE_SHIFT;
    const bool folds = tiling->rows && tiling->rows <= lines / 3 && tiling->columns.value > 2;
    tiling->folds = folds ? lines / tiling->rows : 1;
    tiling->fold_factor = folds ? SK_CEIL_DIV(1 << 16, tiling->rows) : 0;
}

static void choose_variant(sk_layout *layout) {
    sk_job *job = &layout->job;
    const sk_tiling *only = &job->only;
    const sk_stack *stack = &only->stack;
    layout->plain = !layout->wide && !layout->tilings && only->even_input && only->even_output &&
                    only->lane_shift == SK_FULL_LANE_SHIFT && !only->fold_factor &&
                    stack->width <= INT32_MAX / 8;
    job->aligned_bytes = layout->plain && !job->packed_first && stack->width % 32 == 0 &&
                         ((uintptr_t)stack->input.data | stack->input.strides[SK_Y]) % 16 == 0;
}

// A row's run numbers fill whole words of marks at full width. In a narrow stack they fill whole
// sectors of entries, unless that wastes more than a quarter.
static uint64_t row_ids(const sk_tiling *tiling, bool by_value) {
    const int64_t runs = sk_row_runs(tiling->stack.width, by_value), sectors = SK_ROUND_UP(runs, 8);
    if (tiling->lane_shift == SK_FULL_LANE_SHIFT) return SK_ROUND_UP(runs, 32);
    return sectors <= runs + runs / 4 ? sectors : runs;
}

static sk_tiling tile_stack(const sk_stack *stack, const sk_plan *plan) {
    const sk_settings *settings = &plan->settings;
    sk_tiling tiling = {
        .stack = *stack, .height = divisor_of(stack->height), .depth = divisor_of(stack->depth)};
    tiling.rows = stack->width ? stack->count * stack->depth * stack->height : 0;
    while (tiling.lane_shift < SK_FULL_LANE_SHIFT && 32 << tiling.lane_shift < stack->width)
        tiling.lane_shift++;
    tiling.row_ids = divisor_of(row_ids(&tiling, settings->by_value));
    tiling.even_input = !settings->indirect && has_even_rows(stack, &stack->input);
    tiling.even_output =
        !stack->output.data || (!settings->indirect && has_even_rows(stack, &stack->output) &&
                                stack->output.strides[SK_X] == settings->output_size);
    tiling.lanes_along = best_axis(stack, settings->indirect);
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
    const sk_rule *rule = &plan->settings.rule;
    job->zero_background =
        !(rule->low | rule->span | rule->inside) && plan->settings.action != SK_WRITE_COMPRESSED;
    job->by_first_pixel = plan->request->by_first_pixel;
    if (plan->stack_count > 1)
        layout->tilings = sk_allocate(plan->stack_count, sizeof *layout->tilings);
    sk_tiling *tilings = plan->stack_count > 1 ? layout->tilings : &job->only;
    if (!tilings) return SKERRY_ERROR_MEMORY;

    for (size_t i = 0; i < plan->stack_count; i++) {
        const sk_stack *stack = &plan->stacks[i];
        sk_tiling *tiling = &tilings[i];
        *tiling = tile_stack(stack, plan);
        tiling->first_id = job->ids;
        tiling->first_mask_byte = layout->mask_bytes;
        tiling->first_edge = layout->edges;
        job->ids += SK_ROUND_UP(tiling->rows * tiling->row_ids.value, 32);
        layout->mask_bytes += SK_ROUND_UP(tiling->rows * tiling->row_bytes, 4);
        if (tiling->columns.value > 1 || sk_wraps(stack, SK_X))
            layout->edges += tiling->rows * tiling->columns.value;
        job->packed_first |= plan->settings.input_size != 1 || stack->input.strides[SK_X] != 1 ||
                             (rule->is_bool && plan->settings.by_value);
        layout->wide |= sk_has_wide_sums(stack);
        layout->has_planes |= stack->depth > 1 || sk_wraps(stack, SK_Y);
        layout->has_rims |=
            plan->settings.action == SK_WRITE_HOLES && sk_needs_rims(stack, &plan->settings);
    }
    layout->wide |= needs_wide_ids(layout, plan);

    uint64_t tiles = 0;
    for (size_t i = 0; i < plan->stack_count; i++) {
        fold(&tilings[i], layout->wide);
        tilings[i].first_tile = (uint32_t)tiles;
        tiles +=
            SK_CEIL_DIV(tilings[i].rows, SK_BLOCK_THREADS(layout->wide) >> tilings[i].lane_shift) *
            SK_CEIL_DIV(tilings[i].columns.value, tilings[i].folds);
    }
    choose_variant(layout);
    if (tiles > INT32_MAX || plan->stack_count > INT32_MAX)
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

static size_t id_size(const sk_layout *layout) { return layout->wide ? 8 : 4; }

void sk_layout_place_contenders(sk_layout *layout, sk_carver *space, uint64_t count) {
    sk_job *job = &layout->job;
    job->contender_count = sk_carve(space, sizeof *job->contender_count);
    job->contenders = sk_carve(space, count * sizeof *job->contenders);
    job->orders = sk_carve(space, 2 * count * id_size(layout));
}

static void place_dictionaries(sk_layout *layout, sk_carver *space) {
    enum { SPARE_SLOTS = 1 << 20 };
    sk_job *job = &layout->job;
    job->candidates = place_ranks(space, layout);
    job->slots = SK_MIN(SK_SPARSE_SLOTS * job->ids, job->ids * 3 / 2 + SPARE_SLOTS);
    job->values = sk_carve(space, job->slots * sizeof *job->values);
    if (layout->wide || job->settings.input_size == 8)
        job->firsts = sk_carve(space, job->slots * id_size(layout));
}

static void place_masks(sk_layout *layout, sk_carver *space) {
    sk_job *job = &layout->job;
    job->foreground = sk_carve(space, layout->mask_bytes);
    if (!job->settings.by_value) return;
    job->starts = sk_carve(space, layout->mask_bytes);
    // The strides are left out of this, so that a workspace serves any input of its shape.
    uint8_t *equal_up = sk_carve(space, layout->mask_bytes);
    if (job->packed_first || layout->has_planes) job->equal_up = equal_up;
    uint32_t *values_seen = sk_carve(space, sizeof *values_seen);
    if (layout->has_planes && layout->plain && job->zero_background && !job->packed_first)
        job->values_seen = values_seen;
    job->equal_behind = sk_carve(space, layout->mask_bytes);
    job->equal_ahead = sk_carve(space, layout->mask_bytes);
}

static void place_runs(sk_layout *layout, sk_carver *space) {
    sk_job *job = &layout->job;
    const sk_settings *settings = &job->settings;
    job->edges = sk_carve(space, layout->edges * 2 * sizeof *job->edges);
    job->parent =
        sk_carve(space, SK_ROUND_UP(job->ids, SK_INTERLEAVED_SEGMENTS * SK_SEGMENT_PIXELS) *
                            id_size(layout));
    if (sk_needs_areas(settings)) {
        job->tile_roots = sk_carve(space, job->ids / 8);
        job->areas = sk_carve(space, job->ids * id_size(layout));
    }
    if (layout->has_rims) job->rims = sk_carve(space, job->ids * sizeof *job->rims);
    if (settings->largest) sk_layout_place_contenders(layout, space, job->ids);
}

size_t sk_layout_place(sk_layout *layout, void *workspace) {
    sk_job *job = &layout->job;
    sk_carver space = {(uintptr_t)workspace, 0, 256};
    if (layout->tilings) job->list = sk_carve(&space, job->stack_count * sizeof *job->list);
    job->ticket = sk_carve(&space, sizeof *job->ticket);
    job->roots = place_ranks(&space, layout);
    place_masks(layout, &space);
    if (job->settings.action != SK_WRITE_COMPRESSED)
        place_runs(layout, &space);
    else if (!job->by_first_pixel)
        place_dictionaries(layout, &space);
    return space.used;
}

skerry_status sk_gpu_workspace_size(const sk_plan *plan, size_t *bytes) {
    sk_layout layout;
    const skerry_status status = sk_layout_create(&layout, plan);
    if (!status) *bytes = sk_layout_place(&layout, NULL);
    sk_layout_destroy(&layout);
    return status;
}
