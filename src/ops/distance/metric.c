// Turns a spacing into whole weights.
#include "ops/distance/metric.h"

#include "core/status.h"

#include <math.h>

#define ROUNDING 1e-12      // of spacings and radii, which is forgiven
#define LEAST_WEIGHT 0x1p20 // of those that are not exact
#define MOST_SPACING 1e15   // and its inverse: squared distances stay within a float's range

static bool is_whole(double number) { return fabs(number - rint(number)) <= ROUNDING * number; }

static bool scales_to_whole(const double ratios[3], double factor) {
    return is_whole(ratios[0] * factor) && is_whole(ratios[1] * factor) &&
           is_whole(ratios[2] * factor);
}

// A small factor that makes all ratios whole, so that ties are exact. 0 if none is found.
static double common_denominator(const double ratios[3], double least_square) {
    enum { MOST_TRIES = 1024 };
    for (int factor = 1; factor <= MOST_TRIES; factor++)
        if (scales_to_whole(ratios, factor)) return factor;
    return is_whole(least_square) && scales_to_whole(ratios, least_square) ? rint(least_square) : 0;
}

sk_metric sk_choose_metric(const sk_distancing *asked, int axes, const int64_t *shape) {
    const uint32_t periodic = sk_periodic_axes(asked->wrap, axes);
    sk_metric metric = {.borders = asked->border ? ~periodic & ((1 << axes) - 1) : 0};
    double ratios[3] = {0}, least = INFINITY, total = 0;
    for (int axis = 0; axis < axes; axis++) {
        if (shape[axis] < 2 && !(metric.borders >> axis & 1)) continue;
        ratios[axis] = asked->spacing[axis] * asked->spacing[axis];
        least = fmin(least, ratios[axis]);
    }
    if (isinf(least)) least = 1;
    for (int axis = 0; axis < axes; axis++) {
        const double span = (double)(shape[axis] << (periodic >> axis & 1)) + 2 * SK_MOST_BAND;
        total += (ratios[axis] /= least) * span * span;
    }

    const double room = 0.99 * (double)SK_NO_COST_OF(true) / fmax(total, 1);
    double factor = common_denominator(ratios, least);
    const bool exact = factor && factor <= room;
    if (!exact) factor = ldexp(1, ilogb(room));
    if (!exact && factor < LEAST_WEIGHT) return metric;
    for (int axis = 0; axis < axes; axis++) metric.weights[axis] = llrint(ratios[axis] * factor);
    metric.unit = least / factor;
    metric.float_root_unit = (float)(metric.root_unit = sqrt(metric.unit));
    metric.wide = total * factor >= fmin(SK_NO_COST_OF(false), (double)sk_image_tuning.narrow_ids);

    const double slack = 1 + ROUNDING + (exact ? 0 : 1 / factor);
    const double limit = asked->radius * asked->radius / metric.unit * slack;
    const int64_t none = SK_NO_COST_OF(metric.wide);
    metric.limit = limit < (double)none ? (int64_t)limit : none - 1;
    return metric;
}

sk_metric sk_metric_of(const sk_distancing *asked, const sk_image_batch *batch) {
    const int axes = sk_axis_count(batch);
    int64_t shape[3];
    for (int axis = 0; axis < axes; axis++) shape[axis] = sk_axis_length(batch, batch->axes[axis]);
    const sk_metric callers = sk_choose_metric(asked, axes, shape);
    sk_metric metric = callers;
    metric.weights[SK_Z] = metric.weights[SK_Y] = metric.weights[SK_X] = metric.borders = 0;
    for (int axis = 0; axis < axes; axis++) {
        metric.weights[batch->axes[axis]] = callers.weights[axis];
        metric.borders |= (callers.borders >> axis & 1) << batch->axes[axis];
    }
    return metric;
}

skerry_status sk_set_up_distances(const sk_request *request, const sk_labelling *labelling,
                                  const double spacing[3], int32_t spacing_axes, bool border,
                                  sk_distancing *asked) {
    const sk_operands *operands = &request->operands;
    *asked = (sk_distancing){{labelling->rule, .input_size = labelling->input_size,
                              .connectivity = 1, .by_value = labelling->by_value},
                             .wrap = operands->wrap,
                             .border = border,
                             .radius = INFINITY};
    SK_TRY(sk_check_spacing(spacing, spacing_axes, request->axis_counts, asked->spacing));
    for (int axis = 0; axis < 3; axis++)
        if (asked->spacing[axis] > MOST_SPACING || asked->spacing[axis] < 1 / MOST_SPACING)
            SK_REFUSE("spacing must lie between %g and %g", 1 / MOST_SPACING, MOST_SPACING);
    for (size_t i = 0; i < operands->count; i++) {
        const skerry_array *image = &operands->lists[SK_INPUT][i];
        const int axes = sk_image_axes(operands, image);
        const int64_t *shape = image->shape + image->ndim - axes;
        if (image->indirect) SK_REFUSE("indirect arrays have no distances");
        for (int axis = 0; axis < axes; axis++)
            if (shape[axis] > SK_LONGEST_AXIS)
                SK_REFUSE("image has an axis of more than 2^29 elements, the limit for distances");
        if (!sk_choose_metric(asked, axes, shape).unit)
            SK_REFUSE("spacing is too uneven for exact distances in an image of this size: round "
                      "it to fewer digits");
    }
    return SKERRY_OK;
}
