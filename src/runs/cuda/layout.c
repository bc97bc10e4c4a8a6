// Tiles and workspace.
#include "runs/cuda/layout.h"

#include "core/status.h"
#include "runs/forest.h"
#include "table/region.h"

#include <stdlib.h>

// Whether a row's address follows from its number alone.
static bool has_even_rows(const sk_image_batch *batch, const sk_view *view) {
    const int64_t plane = batch->height * view->strides[SK_Y];
    return (batch->depth == 1 || view->strides[SK_Z] == plane) &&
           (batch->count == 1 || view->strides[SK_IMAGE] == batch->depth * plane);
}

// A warp's loads coalesce best along the smallest stride.
static uint8_t best_axis(const sk_image_batch *batch, bool indirect) {
    const int64_t *strides = batch->input.strides;
    int best = SK_X;
    if (indirect) return best;
    if (batch->height > 1 && llabs(strides[SK_Y]) < llabs(strides[best])) best = SK_Y;
    if (batch->depth > 1 && llabs(strides[SK_Z]) < llabs(strides[best])) best = SK_Z;
    return best;
}

// A batch is folded if that fills its tiles at least three times better.
static void fold(sk_tiling *tiling, bool wide) {
    const uint32_t lines = SK_BLOCK_THREADS(wide) >> SK_FULL_LANE_SHIFT;
    const bool folds = tiling->rows && tiling->rows <= lines / 3 && tiling->columns.value > 2;
    tiling->folds = folds ? lines / tiling->rows : 1;
    tiling->fold_factor = folds ? SK_CEIL_DIV(1 << 16, tiling->rows) : 0;
}

static void choose_variant(sk_layout *layout) {
    sk_tiles *tiles = &layout->tiles;
    const sk_tiling *only = &tiles->only;
    const sk_image_batch *batch = &only->batch;
    layout->plain = !layout->wide && !layout->tilings && only->even_input && only->even_output &&
                    only->lane_shift == SK_FULL_LANE_SHIFT && !only->fold_factor &&
                    batch->width <= INT32_MAX / 8;
    tiles->aligned_bytes = layout->plain && !tiles->packed_first && batch->width % 32 == 0 &&
                           ((uintptr_t)batch->input.data | batch->input.strides[SK_Y]) % 16 == 0;
}

// A row's run numbers fill whole words of marks at full width. In a narrow batch they fill whole
// sectors of entries, unless that wastes more than a quarter.
static uint64_t row_ids(const sk_tiling *tiling, bool by_value) {
    const int64_t runs = sk_row_runs(tiling->batch.width, by_value), sectors = SK_ROUND_UP(runs, 8);
    if (tiling->lane_shift == SK_FULL_LANE_SHIFT) return SK_ROUND_UP(runs, 32);
    return sectors <= runs + runs / 4 ? sectors : runs;
}

static sk_tiling tile_batch(const sk_image_batch *batch, const sk_labelling *labelling,
                            bool indirect) {
    sk_tiling tiling = {.batch = *batch,
                        .height = sk_divisor_of(batch->height),
                        .depth = sk_divisor_of(batch->depth)};
    tiling.rows = batch->width ? batch->count * batch->depth * batch->height : 0;
    while (tiling.lane_shift < SK_FULL_LANE_SHIFT && 32 << tiling.lane_shift < batch->width)
        tiling.lane_shift++;
    tiling.row_ids = sk_divisor_of(row_ids(&tiling, labelling->by_value));
    tiling.even_input = !indirect && has_even_rows(batch, &batch->input);
    tiling.even_output =
        !batch->output.data || (!indirect && has_even_rows(batch, &batch->output) &&
                                batch->output.strides[SK_X] == labelling->output_size);
    tiling.lanes_along = best_axis(batch, indirect);
    tiling.columns = sk_divisor_of(SK_CEIL_DIV(batch->width, SK_SEGMENT_PIXELS));
    tiling.row_bytes = batch->width <= SK_BYTE_MASK_WIDTH ? 1 : SK_CEIL_DIV(batch->width, 32) * 4;
    return tiling;
}

// Labels and areas are held in run numbers too, and an area's top bit is a flag.
static bool needs_wide_ids(const sk_tiles *tiles, uint64_t pixels, bool numbers_pixels) {
    const uint64_t limit = sk_image_tuning.narrow_ids;
    return tiles->ids > limit || (numbers_pixels && pixels > limit) ||
           (sk_is_choosy(&tiles->labelling.choice) && pixels > limit / 2);
}

skerry_status sk_layout_create(sk_layout *layout, const sk_plan *plan,
                               const sk_labelling *labelling, bool reads_output,
                               bool numbers_pixels) {
    const sk_rule *rule = &labelling->rule;
    *layout = (sk_layout){.tiles = {.batch_count = (uint32_t)plan->batch_count,
                                    .images = plan->images,
                                    .labelling = *labelling,
                                    .indirect = plan->indirect,
                                    .alike = plan->indirect == SKERRY_DESCRIBED_ALIKE,
                                    .zero_background = !(rule->low | rule->span | rule->inside) &&
                                                       labelling->connectivity}};
    sk_tiles *tiles = &layout->tiles;
    if (plan->batch_count > 1)
        layout->tilings = sk_allocate(plan->batch_count, sizeof *layout->tilings);
    sk_tiling *tilings = plan->batch_count > 1 ? layout->tilings : &tiles->only;
    if (!tilings) return SKERRY_ERROR_MEMORY;

    for (size_t i = 0; i < plan->batch_count; i++) {
        sk_tiling *tiling = &tilings[i];
        const sk_image_batch *batch = &tiling->batch;
        tiling->batch = plan->batches[i];
        if (reads_output)
            tiling->batch = sk_with_input(batch, &batch->output, labelling->input_size);
        *tiling = tile_batch(batch, labelling, plan->indirect);
        tiling->first_id = tiles->ids;
        tiling->first_mask_byte = layout->mask_bytes;
        tiling->first_edge = layout->edges;
        tiles->ids += SK_ROUND_UP(tiling->rows * tiling->row_ids.value, 32);
        layout->mask_bytes += SK_ROUND_UP(tiling->rows * tiling->row_bytes, 4);
        if (tiling->columns.value > 1 || sk_wraps(batch, SK_X))
            layout->edges += tiling->rows * tiling->columns.value;
        tiles->packed_first |= labelling->input_size != 1 || batch->input.strides[SK_X] != 1 ||
                               (rule->is_bool && labelling->by_value);
        layout->wide |= sk_has_wide_sums(batch);
        layout->has_planes |= batch->depth > 1 || sk_wraps(batch, SK_Y);
    }
    layout->wide |= needs_wide_ids(tiles, plan->largest_image, numbers_pixels);
    uint64_t count = 0;
    for (size_t i = 0; i < plan->batch_count; i++) {
        fold(&tilings[i], layout->wide);
        tilings[i].first_tile = (uint32_t)count;
        count +=
            SK_CEIL_DIV(tilings[i].rows, SK_BLOCK_THREADS(layout->wide) >> tilings[i].lane_shift) *
            SK_CEIL_DIV(tilings[i].columns.value, tilings[i].folds);
    }
    choose_variant(layout);
    if (count > INT32_MAX || plan->batch_count > INT32_MAX)
        return sk_fail(SKERRY_ERROR_MEMORY, "the input is too large for one GPU");
    tiles->count = (uint32_t)count;
    return SKERRY_OK;
}

void sk_layout_destroy(sk_layout *layout) { free(layout->tilings); }

static void place_masks(sk_layout *layout, sk_carver *space) {
    sk_tiles *tiles = &layout->tiles;
    tiles->foreground = sk_carve(space, layout->mask_bytes);
    if (!tiles->labelling.by_value) return;
    tiles->starts = sk_carve(space, layout->mask_bytes);
    // The strides are left out of this, so that a workspace serves any input of its shape.
    uint8_t *equal_up = sk_carve(space, layout->mask_bytes);
    if (tiles->packed_first || layout->has_planes) tiles->equal_up = equal_up;
    uint32_t *values_seen = sk_carve(space, sizeof *values_seen);
    if (layout->has_planes && layout->plain && tiles->zero_background && !tiles->packed_first)
        tiles->values_seen = values_seen;
    tiles->equal_behind = sk_carve(space, layout->mask_bytes);
    tiles->equal_ahead = sk_carve(space, layout->mask_bytes);
}

static void place_runs(sk_layout *layout, sk_carver *space) {
    sk_tiles *tiles = &layout->tiles;
    const sk_labelling *labelling = &tiles->labelling;
    tiles->edges = sk_carve(space, layout->edges * 2 * sizeof *tiles->edges);
    tiles->parent =
        sk_carve(space, SK_ROUND_UP(tiles->ids, SK_INTERLEAVED_SEGMENTS * SK_SEGMENT_PIXELS) *
                            sk_id_size(layout->wide));
    if (sk_is_choosy(&labelling->choice)) {
        tiles->tile_roots = sk_carve(space, tiles->ids / 8);
        tiles->areas = sk_carve(space, tiles->ids * sk_id_size(layout->wide));
    }
    if (labelling->choice.largest)
        layout->top_k = sk_place_sorting(space, tiles->ids, layout->wide);
}

void sk_layout_place(sk_layout *layout, sk_carver *space) {
    sk_tiles *tiles = &layout->tiles;
    if (layout->tilings) tiles->list = sk_carve(space, tiles->batch_count * sizeof *tiles->list);
    tiles->roots = sk_place_ranks(space, tiles->ids, layout->wide);
    place_masks(layout, space);
    if (tiles->labelling.connectivity) place_runs(layout, space);
}
