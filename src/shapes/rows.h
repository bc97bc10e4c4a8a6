// The steps that take one row of the table at a time: finding it room, and filling its slots.
#pragma once

#include "core/reals.h"
#include "shapes/hull.h"
#include "shapes/intensities.h"

SK_INLINE void sk_place_row(const sk_shape_job *job, uint64_t row) {
    const sk_region *region = sk_region_of(job, row);
    sk_tally *tally = &job->tallies[row];
    if (job->needs & SK_NEEDS_VERTICES)
        tally->first_vertex = sk_take(&job->totals[0], sk_vertex_count(job, region));
    if (job->needs & SK_NEEDS_MEDIAN) tally->first_key = sk_take(&job->totals[1], region->pixels);
}

#define SK_BITS_OF_REAL(value) sk_bits_of_double(value)
#define SK_BITS_OF_WHOLE(value) (uint64_t)(value)
#define SK_BITS_OF_LABEL SK_BITS_OF_WHOLE
#define SK_BITS_OF_FLAG SK_BITS_OF_WHOLE
#define SK_BITS_OF_VALUE SK_BITS_OF_WHOLE

#define SK_PUT_SLOTS(name, type, cells, when, needs, value, meaning)                               \
    if (SK_NEEDS_##needs & among && job->measuring.slotted >> SK_COLUMN_##name & 1)                \
        for (int i = 0; i < sk_cell_count(SK_##cells, r->ndim); i++)                               \
            slots[job->first_slots[SK_COLUMN_##name] + i * step] = SK_BITS_OF_##type(value);

// For the columns that need any of `among`. A column's cells lie `step` slots apart.
SK_INLINE void sk_put_slots(const sk_shape_job *job, const sk_row *r, uint64_t *slots,
                            uint32_t among, int step){SK_COLUMNS(SK_PUT_SLOTS)}

SK_INLINE void sk_finish_outline(const sk_shape_job *job, uint64_t row) {
    const sk_tally *tally = &job->tallies[row];
    sk_shape shape = {(int64_t)tally->euler_number};
    shape.perimeter = ((double)tally->steps[0] + (double)tally->steps[1] * M_SQRT2 +
                       (double)tally->steps[2] * (1 + M_SQRT2) / 2) *
                      job->spacing[SK_X];
    for (int i = 1; i < SK_DIRECTIONS; i++)
        shape.boundary += (double)tally->crossings[i] * job->crossing_weights[i];
    if (job->needs & SK_NEEDS_VERTICES) sk_measure_hull(job, row, &shape);
    sk_row r = sk_begin_row(&job->measuring, sk_region_of(job, row), &job->painted.batch);
    r.shape = &shape;
    sk_put_slots(job, &r, sk_slot_of(job->regions, &job->measuring.summing, row, 0),
                 SK_NEEDS_OUTLINE, 1);
}

SK_INLINE void sk_note_mean(const sk_shape_job *job, uint64_t row) {
    const sk_row r = sk_row_with_intensities(job, row);
    job->tallies[row].mean = sk_mean_intensity(&r);
}

// It leaves the row ready for the next channel.
SK_INLINE void sk_finish_channel(const sk_shape_job *job, uint64_t row) {
    const sk_summing *summing = &job->measuring.summing;
    sk_tally *tally = &job->tallies[row];
    sk_row r = sk_row_with_intensities(job, row);
    sk_shape shape = {0};
    shape.deviation = sqrt(tally->squares / (double)r.region->pixels);
    shape.median = tally->median;
    for (int axis = 0; axis < r.ndim; axis++)
        shape.centre[axis] = (tally->moments[r.batch->axes[axis] - SK_Z] / r.intensity.total +
                              (double)sk_first(&r, axis)) *
                             r.spacing[axis];
    r.shape = &shape;
    sk_put_slots(job, &r, sk_slot_of(job->regions, summing, row, job->channel), SK_NEEDS_CHANNEL,
                 (int)SK_MAX(summing->channels, 1));
    const sk_intensity_sums none = {{0, 0}, 0, 0, 0, 0};
    if (summing->channels) *sk_sums_of(job, row) = none;
    tally->keys = 0;
    tally->squares = tally->moments[0] = tally->moments[1] = tally->moments[2] = 0;
}
