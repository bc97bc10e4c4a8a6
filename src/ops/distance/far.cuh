// Sweeps at a cost that does not grow with the distances.
//
// A pixel's best row never lies before that of an earlier pixel of its column. So each level of
// samples searches only between the best rows of the level before, and a band of rows tries all
// that lie between those of two samples. Edges can reverse the order, by one row.
#pragma once

#include "ops/distance/columns.cuh"
#include "ops/distance/put.cuh"

typedef struct {
    int32_t first, last;
} range;

SK_INLINE int32_t *sample_at(const sk_distance_job *job, const column *c, int32_t row) {
    const uint32_t samples = SK_CEIL_DIV((uint32_t)job->sweep.length, SK_BAND);
    return job->samples + (c->slice * samples + (uint32_t)row / SK_BAND) * job->field.batch.width +
           c->top.at[SK_X];
}

// For the rows from the sample at `top` to the one `step` further. The first row has no sample.
SK_INLINE range rows_between(const sk_distance_job *job, const column *c, int32_t top, int32_t step,
                             bool plain) {
    range left = {job->sweep.first, job->sweep.last};
    if (!step) return left;
    if (top) left.first = SK_MAX(left.first, *sample_at(job, c, top) - !plain);
    if (step < job->sweep.length - top)
        left.last = SK_MIN(left.last, *sample_at(job, c, top + step) + !plain);
    return left;
}

// The column and the row of a thread's item. Each column has one every `step` rows.
SK_INLINE column find_item(const sk_distance_job *job, uint64_t item, int32_t step, int axis,
                           int32_t *row) {
    const int32_t x = (int32_t)take_digit(&item, (uint32_t)job->field.batch.width);
    *row =
        step * (int32_t)take_digit(&item, SK_CEIL_DIV((uint32_t)job->sweep.length, (uint32_t)step));
    return find_column(job, item, x, axis);
}

SK_INLINE uint64_t item_count(const sk_distance_job *job, int32_t step) {
    return job->slices * SK_CEIL_DIV((uint32_t)job->sweep.length, (uint32_t)step) *
           job->field.batch.width;
}

SK_INLINE bool is_far(const sk_distance_job *job, const column *c, int32_t row) {
    return !job->far_tiles || *far_flag(job, c->slice, row, c->top.at[SK_X]);
}

// ---- Samples ----

// With the way there. Whatever lies across an edge is measured to.
SK_INLINE sk_cost seen_from(const sk_distance_job *job, const column *c, sk_cost cost, int32_t row,
                            int32_t own, int axis, bool plain) {
    const bool across = row != own && has_edge_at(job, c, row + (row < own), axis, plain);
    return (across ? 0 : cost) + (sk_cost)job->sweep.weight * (row - own) * (row - own);
}

// Searches outward, until the way alone costs more than the best so far.
SK_INLINE int32_t best_row(const sk_distance_job *job, const column *c, int32_t own, range left,
                           int axis, bool plain) {
    enum { STEPS = 4 }; // whose loads are under way together
    const sk_cost weight = (sk_cost)job->sweep.weight;
    int32_t found = SK_MIN(SK_MAX(own, left.first), left.last);
    sk_cost best = seen_from(job, c, cost_of(job, c, fetch(job, c, found, axis, plain), axis),
                             found, own, axis, plain);
    for (int32_t up = found - 1, down = found + 1;;) {
        const bool goes_up = up >= left.first && weight * (own - up) * (own - up) <= best,
                   goes_down = down <= left.last && weight * (down - own) * (down - own) < best;
        if (!goes_up && !goes_down) return found;
        // All lanes take one branch, whichever way each goes.
        const bool is_up = goes_up && (!goes_down || own - up < down - own);
        const int32_t start = is_up ? up : down, sign = is_up ? -1 : 1;
        const int32_t room = is_up ? start - left.first : left.last - start;
        fetched loaded[STEPS];
        UNROLL
        for (int i = 0; i < STEPS; i++)
            loaded[i] = fetch(job, c, start + sign * SK_MIN(i, room), axis, plain);
        UNROLL
        for (int i = 0; i < STEPS; i++) {
            const int32_t row = start + sign * SK_MIN(i, room);
            const sk_cost total =
                seen_from(job, c, cost_of(job, c, loaded[i], axis), row, own, axis, plain);
            if (total < best + is_up) found = row;
            best = SK_MIN(best, total);
        }
        if (is_up)
            up -= STEPS;
        else
            down += STEPS;
    }
}

SK_INLINE void sample_rows_along(const sk_distance_job *job, int axis, bool plain) {
    const int32_t step = job->sample_step,
                  coarser = job->is_top_level ? 0 : step << SK_SAMPLE_SHIFT;
    FOR_GRID(item, item_count(job, step)) {
        int32_t row;
        const column c = find_item(job, item, step, axis, &row);
        const int32_t top = row & -coarser;
        if (row == top || (step == SK_BAND && !is_far(job, &c, row) && !is_far(job, &c, row - 1)))
            continue;
        *sample_at(job, &c, row) =
            best_row(job, &c, row, rows_between(job, &c, top, coarser, plain), axis, plain);
    }
}

// Calls `function(..., axis, plain)` with those two as constants.
#define WITH_CONSTANT_SWEEP(function, ...)                                                         \
    (job->sweep.axis == SK_Y ? (is_plain(&job->field) ? function(__VA_ARGS__, SK_Y, true)          \
                                                      : function(__VA_ARGS__, SK_Y, false))        \
                             : (is_plain(&job->field) ? function(__VA_ARGS__, SK_Z, true)          \
                                                      : function(__VA_ARGS__, SK_Z, false)))

SK_INLINE void sample_rows(const sk_distance_job *job) {
    if (!is_all_settled(job)) WITH_CONSTANT_SWEEP(sample_rows_along, job);
}

// ---- Bands ----

// Row `top + i` is kept less weight * i^2, which leaves one multiplication for each.
typedef struct {
    sk_cost best[SK_BAND];
    int32_t rows[SK_BAND];
} band;

SK_INLINE void try_row(band *b, int i, sk_cost total, int32_t row, bool finds) {
    if (finds && total < b->best[i]) b->rows[i] = row;
    b->best[i] = SK_MIN(b->best[i], total);
}

SK_INLINE void try_edge(band *b, sk_cost weight, int32_t top, int32_t row, bool finds) {
    UNROLL
    for (int i = 0; i < SK_BAND; i++) {
        const int32_t across = row - (top + i >= row), way = across - top - i;
        try_row(b, i, weight * way * way - weight * i * i, across, finds);
    }
}

SK_INLINE void try_rows(const sk_distance_job *job, const column *c, band *b, int32_t top,
                        range left, bool finds, int axis, bool plain) {
    const sk_cost weight = (sk_cost)job->sweep.weight;
    UNROLL
    for (int i = 0; i < SK_BAND; i++) b->best[i] = SK_NO_COST - weight * i * i, b->rows[i] = top;
    if (left.first > left.last) return;
    fetched next = fetch(job, c, left.first, axis, plain);
    NO_UNROLL
    for (int32_t row = left.first; row <= left.last; row++) {
        const sk_cost way = weight * (row - top),
                      total = cost_of(job, c, next, axis) + way * (row - top);
        next = fetch(job, c, SK_MIN(row + 1, left.last), axis, plain);
        if (has_edge_at(job, c, row, axis, plain)) try_edge(b, weight, top, row, finds);
        UNROLL
        for (int i = 0; i < SK_BAND; i++) try_row(b, i, total - 2 * i * way, row, finds);
    }
    if (left.last < job->sweep.last && has_edge_at(job, c, left.last + 1, axis, plain))
        try_edge(b, weight, top, left.last + 1, finds);
}

// The results pass through shared memory, so that the long code that puts them needs no unrolling.
SK_INLINE sk_cost *shared_cost(int i) {
    return (sk_cost *)shared_memory() + i * THREADS + thread_index();
}
SK_INLINE int32_t *shared_row(int i) {
    return (int32_t *)((sk_cost *)shared_memory() + SK_BAND * THREADS) + i * THREADS +
           thread_index();
}

SK_INLINE void search_band(const sk_distance_job *job, const column *c, int32_t top, bool finds,
                           int axis, bool plain) {
    const sk_sweep *sweep = &job->sweep;
    range left = rows_between(job, c, top, job->samples ? SK_BAND : 0, plain);
    left.first = SK_MAX(left.first, top - sweep->reach);
    left.last = SK_MIN(left.last, top + SK_BAND - 1 + sweep->reach);
    band b;
    try_rows(job, c, &b, top, left, finds, axis, plain);
    UNROLL
    for (int i = 0; i < SK_BAND; i++) {
        *shared_cost(i) = b.best[i] + (sk_cost)sweep->weight * i * i;
        if (finds) *shared_row(i) = b.rows[i];
    }
}

SK_INLINE void put_numbers(const sk_distance_job *job, const column *c, int32_t top, int count) {
    const target out = find_target(job, c, job->sweep.axis);
    char *to = out.first + top * out.row_stride;
    NO_UNROLL
    for (int i = 0; i < count; i++, to += out.row_stride)
        if (job->sweep.puts == SK_PUTS_ROOTS)
            *(float *)to = sk_root(&job->field.metric, *shared_cost(i));
        else
            *(sk_cost *)to = *shared_cost(i);
}

SK_INLINE void sweep_bands(const sk_distance_job *job, bool finds) {
    const sk_sweep *sweep = &job->sweep;
    if (is_all_settled(job)) return;
    FOR_GRID(item, item_count(job, SK_BAND)) {
        int32_t top;
        const column c = find_item(job, item, SK_BAND, sweep->axis, &top);
        if (!is_far(job, &c, top)) continue;
        WITH_CONSTANT_SWEEP(search_band, job, &c, top, finds);
        const int count = SK_MIN(sweep->length - top, SK_BAND);
        if (sweep->puts != SK_PUTS_ANY) put_numbers(job, &c, top, count);
        NO_UNROLL
        for (int i = 0; i < count && (finds || sweep->puts == SK_PUTS_ANY); i++) {
            sk_pixel p = c.top;
            if (sweep->axis == SK_Z)
                p.at[SK_Z] = top + i;
            else
                p.at[SK_Y] = top + i;
            if (sweep->is_last)
                put_result(&job->field, &p, *shared_cost(i), finds ? *shared_row(i) : 0);
            else
                sk_put_plane_row(&job->field, &p, *shared_row(i));
        }
    }
}
