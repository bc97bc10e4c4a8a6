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

// In a volume, most of a transform's time goes to pixels that are far from both surfaces. So the
// host first tries one that is exact only nearby, which serves unless a surface strays. In a plane
// that saves too little, and on a GPU a second try would add waits.
static sk_distancing first_try(sk_worker on, const sk_distancing *asked,
                               const sk_image_batch *box) {
    enum { NEAR_STEPS = 9, FEW_PIXELS = 1 << 12 };
    sk_distancing near = *asked;
    if (!on.host || box->depth == 1 || sk_image_pixels(box) <= FEW_PIXELS) return near;
    for (int axis = 0; axis < sk_axis_count(box); axis++)
        near.radius = fmin(near.radius, NEAR_STEPS * asked->spacing[axis]);
    return near;
}

// Adds the distances to the surface of `side`, unless some are past the transform's radius.
static skerry_status try_direction(sk_worker on, const sk_distancing *asked,
                                   const sk_surfaces *surfaces, const transform_memory *parts,
                                   int side, summary *all, bool *added) {
    const sk_metric metric = sk_metric_of(asked, &surfaces->box);
    const sk_pairing pairing = {SK_HISTOGRAM, {{.size = 1}, {.size = sk_cost_size(&metric)}}};
    const sk_image_batch from = with_costs(surfaces, side, parts->costs),
                         along = with_costs(surfaces, !side, parts->costs);
    sk_records histogram = {0};
    SK_TRY(sk_worker_transform(on, asked, &from, parts->scratch));
    const skerry_status status = sk_worker_count(on, pairing, &along, &histogram);
    const sk_pair_row *bins = histogram.data;
    // It is empty only if another thread has written to an image meanwhile.
    *added = !status && histogram.count &&
             bins[histogram.count - 1].labels[SK_B] <= (uint64_t)metric.limit;
    if (*added) add_direction(all, &histogram, metric.unit);
    free(histogram.data);
    return status;
}

skerry_status sk_measure_gaps(sk_worker on, const sk_distancing *asked, sk_surfaces surfaces,
                              sk_gaps *gaps) {
    const sk_distancing near = first_try(on, asked, &surfaces.box);
    const sk_metric metric = sk_metric_of(asked, &surfaces.box);
    const uint32_t cost_size = sk_cost_size(&metric);
    transform_memory parts;
    void *memory;
    lay_out(&surfaces, &parts, cost_size, 0, NULL);
    const sk_image_batch like = with_costs(&surfaces, SK_A, parts.costs);
    const size_t near_bytes = sk_worker_transform_bytes(on, &near, &like),
                 far_bytes = sk_worker_transform_bytes(on, asked, &like),
                 scratch_bytes = SK_MAX(near_bytes, far_bytes);
    SK_TRY(
        sk_worker_memory(on, lay_out(&surfaces, &parts, cost_size, scratch_bytes, NULL), &memory));
    lay_out(&surfaces, &parts, cost_size, scratch_bytes, memory);
    SK_TRY(sk_worker_mark(on, &surfaces));

    summary all = {0};
    for (int side = SK_A; side < SK_SIDES; side++) {
        bool added;
        SK_TRY(try_direction(on, &near, &surfaces, &parts, side, &all, &added));
        if (!added) SK_TRY(try_direction(on, asked, &surfaces, &parts, side, &all, &added));
    }
    *gaps = all.gaps;
    gaps->mean = all.total / (double)all.pixels;
    return SKERRY_OK;
}
