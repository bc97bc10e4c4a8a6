// Counts the costs of one surface's distance transform along the other surface.
//
// Such a histogram is short and exact, so the host works every device's figures out from the same
// whole numbers.
#include "ops/pairs/gaps.h"

#include "core/status.h"

#include <stdlib.h>

typedef struct {
    sk_gaps gaps;
    double total; // of the distances
    uint64_t pixels;
} summary;

static double distance_of(const sk_pair_row *bin, double unit) {
    return sqrt((double)bin->labels[SK_B] * unit);
}

static double distance_at_rank(const sk_pair_row *bin, uint64_t rank, double unit) {
    for (; rank >= bin->count; bin++) rank -= bin->count;
    return distance_of(bin, unit);
}

// The percentile is NumPy's, which interpolates between two ranks.
static void add_direction(summary *all, const sk_records *histogram, double unit) {
    const sk_pair_row *bins = histogram->data;
    uint64_t pixels = 0;
    for (size_t i = 0; i < histogram->count; i++) {
        pixels += bins[i].count;
        all->total += (double)bins[i].count * distance_of(&bins[i], unit);
    }
    const uint64_t rank = (pixels - 1) * 95 / 100, hundredths = (pixels - 1) * 95 % 100;
    const double below = distance_at_rank(bins, rank, unit),
                 above = distance_at_rank(bins, rank + (hundredths != 0), unit);
    all->pixels += pixels;
    all->gaps.hausdorff = fmax(all->gaps.hausdorff, distance_of(&bins[histogram->count - 1], unit));
    all->gaps.hausdorff95 =
        fmax(all->gaps.hausdorff95, below + (above - below) * (double)hundredths / 100);
}

typedef struct {
    sk_view costs;
    void *scratch;
} transform_memory;

static size_t lay_out(sk_surfaces *surfaces, transform_memory *parts, uint32_t cost_size,
                      size_t scratch_bytes, void *memory) {
    const size_t pixels = sk_image_pixels(&surfaces->box);
    sk_carver space = {(uintptr_t)memory, 0, 256};
    for (int side = SK_A; side < SK_SIDES; side++) surfaces->marks[side] = sk_carve(&space, pixels);
    parts->costs = sk_dense_view(&surfaces->box, sk_carve(&space, pixels * cost_size), cost_size);
    parts->scratch = sk_carve(&space, scratch_bytes);
    return space.used;
}

// The marks of one side as the input, with the costs beside them.
static sk_image_batch with_costs(const sk_surfaces *surfaces, int side, sk_view costs) {
    const sk_view marks = sk_dense_view(&surfaces->box, surfaces->marks[side], 1);
    sk_image_batch batch = sk_with_input(&surfaces->box, &marks, 1);
    batch.output = costs;
    return batch;
}

skerry_status sk_measure_gaps(sk_worker on, const sk_distancing *asked, sk_surfaces surfaces,
                              sk_gaps *gaps) {
    const sk_metric metric = sk_metric_of(asked, &surfaces.box);
    const sk_pairing costs_on_marks = {SK_HISTOGRAM,
                                       {{.size = 1}, {.size = sk_cost_size(&metric)}}};
    const uint32_t cost_size = costs_on_marks.types[SK_B].size;
    transform_memory parts;
    void *memory;
    lay_out(&surfaces, &parts, cost_size, 0, NULL);
    const sk_image_batch like = with_costs(&surfaces, SK_A, parts.costs);
    const size_t scratch_bytes = sk_worker_transform_bytes(on, asked, &like);
    SK_TRY(
        sk_worker_memory(on, lay_out(&surfaces, &parts, cost_size, scratch_bytes, NULL), &memory));
    lay_out(&surfaces, &parts, cost_size, scratch_bytes, memory);
    SK_TRY(sk_worker_mark(on, &surfaces));

    summary all = {0};
    for (int side = SK_A; side < SK_SIDES; side++) {
        const sk_image_batch from = with_costs(&surfaces, side, parts.costs),
                             along = with_costs(&surfaces, !side, parts.costs);
        sk_records histogram = {0};
        SK_TRY(sk_worker_transform(on, asked, &from, parts.scratch));
        const skerry_status status = sk_worker_count(on, costs_on_marks, &along, &histogram);
        // It is empty only if another thread has written to an image meanwhile.
        if (!status && histogram.count) add_direction(&all, &histogram, metric.unit);
        free(histogram.data);
        SK_TRY(status);
    }
    *gaps = all.gaps;
    gaps->mean = all.total / (double)all.pixels;
    return SKERRY_OK;
}
