// Sweeps a strip on the CPU. This file is compiled for each instruction set and width of cost.
//
// A pixel's best row never lies before that of an earlier pixel of its column. So the best rows of
// a middle row bound the search in both halves, and a short band of rows tries all that are left.
// Edges can reverse the order, by one row.
#include "core/interrupt.h"
#include "ops/distance/put.h"
#include "ops/distance/rows.h"

enum { BAND = 8, VECTORS = SK_STRIP / LANES };

typedef struct {
    const sk_field *field;
    const sk_sweep *sweep;
    sk_pixel corner;
    int width;
    const sk_cost *costs; // `width` for each row
    atomic_bool *far;
} strip;

// The rows that a vector of columns has left to try.
typedef struct {
    int32_t first, last;
} range;

// The plain case has neither edges nor a periodic axis.
SK_INLINE lanes stored(const strip *s, int column, int32_t row, bool plain) {
    return load(s->costs + (int64_t)(plain ? row : sk_unwrap(row, s->sweep->length)) * s->width +
                column);
}

SK_INLINE lanes without_edges(lanes values, bool plain) {
    return plain ? values : values & ~EDGE_BIT;
}

// A row's costs as they look from `own`. Whatever lies across an edge is measured to.
SK_INLINE lanes seen_from(const strip *s, int column, int32_t row, int32_t own, bool plain) {
    const lanes values = stored(s, column, row, plain), zero = {0};
    if (plain || row == own) return without_edges(values, plain);
    return where((row < own ? stored(s, column, row + 1, false) : values) < zero, zero,
                 without_edges(values, false));
}

// Searches outward, until the way alone costs more than the best so far.
SK_INLINE range best_rows(const strip *s, int column, int32_t own, range left, bool plain) {
    enum { STEPS = 4 };
    if (!any_of(without_edges(stored(s, column, own, plain), plain))) return (range){own, own};
    const sk_cost weight = (sk_cost)s->sweep->weight;
    const int32_t start = SK_MIN(SK_MAX(own, left.first), left.last);
    lanes best = seen_from(s, column, start, own, plain) + weight * (start - own) * (start - own),
          rows = all_of(start);
    for (int32_t up = start - 1, down = start + 1;;) {
        const bool goes_up =
            up >= left.first && any_of(all_of(weight * (own - up) * (own - up) - 1) < best);
        for (int i = 0; goes_up && i < STEPS; i++, up--) {
            const int32_t row = SK_MAX(up, left.first);
            const lanes total =
                seen_from(s, column, row, own, plain) + weight * (own - row) * (own - row);
            rows = where(best < total, rows, all_of(row));
            best = least(best, total);
        }
        const bool goes_down =
            down <= left.last && any_of(all_of(weight * (down - own) * (down - own)) < best);
        for (int i = 0; goes_down && i < STEPS; i++, down++) {
            const int32_t row = SK_MIN(down, left.last);
            const lanes total =
                seen_from(s, column, row, own, plain) + weight * (row - own) * (row - own);
            rows = where(total < best, all_of(row), rows);
            best = least(best, total);
        }
        if (!goes_up && !goes_down)
            return (range){(int32_t)least_lane(rows), (int32_t)-least_lane(-rows)};
    }
}

typedef struct {
    _Alignas(64) sk_cost costs[BAND][SK_STRIP], rows[BAND][SK_STRIP];
} band;

SK_INLINE void try_row(lanes *best, lanes *rows, lanes total, int32_t row, bool finds) {
    if (finds) *rows = where(total < *best, all_of(row), *rows);
    *best = least(*best, total);
}

// Row `top + i` is kept less weight * i^2, which leaves one addition from each row to the next.
SK_INLINE void sweep_band(const strip *s, int column, int32_t top, range left, band *out,
                          bool plain, bool finds) {
    const sk_cost weight = (sk_cost)s->sweep->weight;
    lanes best[BAND], rows[BAND];
    for (int i = 0; i < BAND; i++)
        best[i] = all_of(SK_NO_COST - weight * i * i), rows[i] = all_of(top);
    for (int32_t row = left.first; row <= left.last + !plain; row++) {
        const lanes values = stored(s, column, SK_MIN(row, s->sweep->last), plain), zero = {0};
        if (!plain && row <= s->sweep->last && any_of(values < zero))
            for (int i = 0; i < BAND; i++) {
                const int32_t across = row - (top + i >= row), way = across - top - i;
                try_row(&best[i], &rows[i],
                        where(values < zero, all_of(weight * (way * way - i * i)), best[i]), across,
                        finds);
            }
        if (!plain && row > left.last) break;
        const lanes step = all_of(2 * weight * (row - top));
        lanes total = without_edges(values, plain) + weight * (row - top) * (row - top);
#pragma GCC unroll 8
        for (int i = 0; i < BAND; i++, total -= step)
            try_row(&best[i], &rows[i], total, row, finds);
    }
    for (int i = 0; i < BAND; i++) {
        store(&out->costs[i][column], best[i] + weight * i * i);
        if (finds) store(&out->rows[i][column], rows[i]);
    }
}

static void put_strip_row(const sk_field *field, sk_putting puts, const sk_pixel *first,
                          const void *costs, const sk_nearest *nearest) {
    const int width = sk_strip_width(field, first);
    if (width == SK_STRIP)
        put_row(field, puts, first, SK_STRIP, costs, nearest);
    else
        put_row(field, puts, first, width, costs, nearest);
}

// The processor does not fetch ahead down a column.
SK_INLINE void fetch_ahead(const strip *s, const sk_view *view, const sk_pixel *p) {
    const uintptr_t row =
        (uintptr_t)sk_pixel_address(view, p) + BAND * view->strides[s->sweep->axis];
    for (int64_t at = 0; at < SK_MIN(s->width * view->strides[SK_X], 512); at += 64)
        __builtin_prefetch((void *)(row + at));
}

static void finish_row(const strip *s, const sk_pixel *p, const sk_cost *own, const sk_cost *rows) {
    const sk_field *field = s->field;
    sk_nearest nearest;
    fetch_ahead(s, &field->batch.output, p);
    if (field->asked.result == SK_GROWN || field->asked.result == SK_SHRUNK)
        fetch_ahead(s, &field->batch.input, p);
    for (int axis = SK_Z; rows && axis <= SK_X; axis++)
        for (int i = 0; i < SK_STRIP; i++) nearest.at[axis][i] = p->at[axis] + (axis == SK_X) * i;
    for (uint64_t left = rows ? changing(&field->metric, own, s->width) : 0; left;
         left &= left - 1) {
        const int i = __builtin_ctzll(left);
        const sk_pixel found = sk_find_nearest(
            field, (sk_pixel){0, {0, p->at[SK_Z], p->at[SK_Y], p->at[SK_X] + i}}, (int32_t)rows[i]);
        for (int axis = SK_Z; axis <= SK_X; axis++) nearest.at[axis][i] = found.at[axis];
    }
    put_strip_row(field, s->sweep->puts, p, own, rows ? &nearest : NULL);
}

SK_INLINE void finish_rows(const strip *s, int32_t top, int count, const band *out, bool finds) {
    for (int i = 0; i < count; i++) {
        sk_pixel p = s->corner;
        p.at[SK_Z] = s->sweep->axis == SK_Z ? top + i : p.at[SK_Z];
        p.at[SK_Y] = s->sweep->axis == SK_Y ? top + i : p.at[SK_Y];
        if (s->sweep->is_last)
            finish_row(s, &p, out->costs[i], finds ? out->rows[i] : NULL);
        else if (s->width == SK_STRIP)
            put_plane_row(s->field, p, SK_STRIP, out->costs[i], out->rows[i]);
        else
            put_plane_row(s->field, p, s->width, out->costs[i], out->rows[i]);
    }
}

SK_INLINE void finish_band(const strip *s, int32_t top, const range *left, bool plain, bool finds) {
    static const band zeros;
    const sk_sweep *sweep = s->sweep;
    const int count = SK_MIN(sweep->length - top, BAND);
    lanes any[VECTORS] = {0}, anywhere = {0};
    for (int row = top; row < top + count; row++)
        for (int i = 0; i * LANES < s->width; i++) any[i] |= stored(s, i * LANES, row, true);
    for (int i = 0; i * LANES < s->width; i++) anywhere |= any[i] &= ~EDGE_BIT;
    if (!finds && !any_of(anywhere)) return finish_rows(s, top, count, &zeros, false);
    band out;
    for (int column = 0; column < s->width; column += LANES, left++) {
        const range near = {SK_MAX(left->first, top - sweep->reach),
                            SK_MIN(left->last, top + count - 1 + sweep->reach)};
        if (any_of(any[column / LANES])) {
            sweep_band(s, column, top, near, &out, plain, finds);
            continue;
        }
        for (int i = 0; i < BAND; i++) { // sites
            store(&out.costs[i][column], all_of(0));
            if (finds) store(&out.rows[i][column], all_of(top + i));
        }
    }
    finish_rows(s, top, count, &out, finds);
}

static bool is_plain(const strip *s) {
    return !s->field->edges[s->sweep->axis] && !s->sweep->first;
}

static void sweep_rows(const strip *s, int32_t top, int32_t count, const range *left) {
    enum { CHECKED_ROWS = 1 << 12, SHORT_REACH = 2 * BAND };
    const bool plain = is_plain(s), finds = s->sweep->finds;
    if (count == BAND) {
        if (plain && finds) return finish_band(s, top, left, true, true);
        if (plain) return finish_band(s, top, left, true, false);
        return finds ? finish_band(s, top, left, false, true)
                     : finish_band(s, top, left, false, false);
    }
    const int32_t middle = top + count / 2;
    if (count >= SK_FAR_ROWS && s->sweep->axis == SK_Y &&
        !sk_any_far(s->far, s->field, (sk_pixel){0, {0, 0, top, s->corner.at[SK_X]}}, count))
        return;
    if (count == CHECKED_ROWS && sk_check_interrupt()) return;
    if (middle >= s->sweep->length) return sweep_rows(s, top, count / 2, left);
    range upper[VECTORS], lower[VECTORS];
    for (int i = 0; i * LANES < s->width; i++) {
        const range best = s->sweep->reach <= SHORT_REACH ? left[i]
                           : plain ? best_rows(s, i * LANES, middle, left[i], true)
                                   : best_rows(s, i * LANES, middle, left[i], false);
        upper[i] = (range){left[i].first, SK_MIN(left[i].last, best.last + !plain)};
        lower[i] = (range){SK_MAX(left[i].first, best.first - !plain), left[i].last};
    }
    sweep_rows(s, top, count / 2, upper);
    sweep_rows(s, middle, count / 2, lower);
}

static void sweep_strip(const sk_field *field, const sk_sweep *sweep, sk_pixel corner,
                        atomic_bool *far, void *buffer) {
    if (buffer && field->has_edges) fill_strip(field, corner, buffer, true);
    if (buffer && !field->has_edges) fill_strip(field, corner, buffer, false);
    const strip s = {field,
                     sweep,
                     corner,
                     sk_strip_width(field, &corner),
                     buffer ? buffer : plane_costs_at(field, &corner),
                     far};
    // The sweep reads out of order, which is slow from anywhere but a cache.
    for (int64_t i = 0; !buffer && i < (int64_t)s.width * sweep->length; i += 64 / sizeof(sk_cost))
        __builtin_prefetch(s.costs + i, 0, 2);
    range all[VECTORS];
    for (int i = 0; i < VECTORS; i++) all[i] = (range){sweep->first, sweep->last};
    int32_t count = BAND;
    while (count < sweep->length) count *= 2;
    sweep_rows(&s, 0, count, all);
}

const sk_strip_steps SK_VARIANT_NAME(sk_strips) = {sweep_strip, put_strip_row};
