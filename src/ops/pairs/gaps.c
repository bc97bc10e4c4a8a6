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
    sk_carve(&space, SK_MARK_MARGIN);
    for (int side = SK_A; side < SK_SIDES; side++)
        surfaces->marks[side] = sk_carve(&space, pixels + SK_MARK_MARGIN);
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

// Most of a transform's time goes to pixels that are far from both surfaces. So the host searches
// from the surface's own pixels: in a plane from all, and in a volume from those that a transform
// leaves which is exact only nearby. On a GPU a second try would add waits.
static sk_distancing first_try(sk_worker on, const sk_distancing *asked,
                               const sk_image_batch *box) {
    enum { NEAR_STEPS = 9, FEW_PIXELS = 1 << 12 };
    sk_distancing near = *asked;
    if (!on.host || box->depth == 1 || sk_image_pixels(box) <= FEW_PIXELS) return near;
    for (int axis = 0; axis < sk_axis_count(box); axis++)
        near.radius = fmin(near.radius, NEAR_STEPS * asked->spacing[axis]);
    return near;
}

// Measures to the surface of `side`.
typedef struct {
    sk_worker on;
    const sk_surfaces *surfaces;
    transform_memory parts;
    int side;
    summary all;
} direction;

// Adds the costs along the other surface, unless some are past the limit.
static skerry_status add_costs(direction *to, const sk_metric *metric, bool *added) {
    const sk_pairing pairing = {SK_HISTOGRAM, {{.size = 1}, {.size = sk_cost_size(metric)}}};
    const sk_image_batch along = with_costs(to->surfaces, !to->side, to->parts.costs);
    sk_records histogram = {0};
    const skerry_status status = sk_worker_count(to->on, pairing, &along, &histogram);
    const sk_pair_row *bins = histogram.data;
    // It is empty only if another thread has written to an image meanwhile.
    *added = !status && histogram.count &&
             bins[histogram.count - 1].labels[SK_B] <= (uint64_t)metric->limit;
    if (*added) add_direction(&to->all, &histogram, metric->unit);
    free(histogram.data);
    return status;
}

static skerry_status add_side(direction *to, const sk_distancing *near,
                              const sk_distancing *asked) {
    const sk_image_batch from = with_costs(to->surfaces, to->side, to->parts.costs);
    const sk_metric metric = sk_metric_of(asked, &from);
    sk_cost_search search = {to->surfaces, to->side, sk_metric_of(near, &from),
                             to->parts.costs.data, .mends = near->radius < asked->radius};
    bool added = false;
    if (search.mends) {
        SK_TRY(sk_worker_transform(to->on, near, &from, to->parts.scratch));
        SK_TRY(add_costs(to, &search.metric, &added));
        if (added) return SKERRY_OK;
    }
    if (to->on.host) SK_TRY(sk_search_costs(to->on.host, &search));
    if (!to->on.host || search.has_failed)
        SK_TRY(sk_worker_transform(to->on, asked, &from, to->parts.scratch));
    return add_costs(to, &metric, &added);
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

    direction to = {on, &surfaces, parts};
    for (; to.side < SK_SIDES; to.side++) SK_TRY(add_side(&to, &near, asked));
    *gaps = to.all.gaps;
    gaps->mean = to.all.total / (double)to.all.pixels;
    return SKERRY_OK;
}
