// The search that near.h describes. This file is compiled for each instruction set and width of
// lane.
//
// Steps down a column are counted. The search then goes along rows, and in a volume through the
// planes. A lane of 32 bits has the way to the nearest pixel below its cost, as the steps along z,
// y and x, so that the least lane is the earliest pixel on a tie.
#include "ops/distance/near.h"

#include "core/lanes.h"

enum {
    FINDS = SK_LANE_BITS == 32,
    WAY_BITS = FINDS ? 7 : 0, // along each axis
    NO_STEPS = FINDS ? 64 : 0,
    LINE = SK_TILE_WIDTH + 2 * SK_STRIP, // a tile's row, with a strip of halo on either side
    GROUP = 4                            // steps between checks
};

// A lane's sign bit is set if there is an edge between its pixel and the one before.
#define EDGE_BIT ((lane)(1u << (SK_LANE_BITS - 1)))

typedef struct {
    const sk_near_search *search;
    const sk_field *field;
    int shift; // of a cost within its lane
    lane own;  // the lane of a pixel that is its own nearest
} tile;

SK_INLINE lane one_step(int axis) { return FINDS << WAY_BITS * (SK_X - axis); }
SK_INLINE lane weight_of(const tile *t, int axis) {
    return (lane)(t->field->metric.weights[axis] << t->shift);
}
SK_INLINE lane unsure(const tile *t) { return (lane)(t->search->sure << t->shift | t->own); }

SK_INLINE lanes search_outward(const tile *t, const lane *own, int64_t stride, lanes valid,
                               int axis, bool has_edges) {
    const lane weight = weight_of(t, axis), step = one_step(axis);
    const lanes itself = all_of(t->own);
    lanes previous = load(own),
          best = where(valid, least(previous & ~EDGE_BIT, all_of(unsure(t))), itself);
    // A tie can still change the nearest pixel.
    for (lane done = 0;
         any_of(best > (lane)(weight * (done + 1) * (done + 1))) && done < t->search->reach[axis];)
        for (int i = 0; i < GROUP; i++) {
            done++;
            lanes before = load(own - done * stride), after = load(own + done * stride);
            if (has_edges) {
                const lanes across = previous < 0;
                before = where(across, itself, (previous = before) & ~EDGE_BIT);
                after = where(after < 0, itself, after);
            }
            best = least(best, least(before - (lane)(done * step), after + (lane)(done * step)) +
                                   (lane)(weight * done * done));
        }
    return best;
}

// Searches from a strip's row, whose first pixel is `p`.
SK_INLINE void search_strip(const tile *t, const sk_pixel *p, const lane *own, int64_t stride,
                            lane *found, int axis, bool has_edges) {
    const lane width = (lane)sk_strip_width(t->field, p);
    for (int i = 0; i < SK_STRIP; i += LANES)
        store(found + i, search_outward(t, own + i, stride, lane_numbers() < (lane)(width - i),
                                        axis, has_edges));
}

SK_INLINE bool is_far(const tile *t, const sk_pixel *p) {
    return t->search->far_strips &&
           atomic_load_explicit(&t->search->far_strips[p->at[SK_X] / SK_STRIP],
                                memory_order_relaxed);
}

SK_INLINE void put_strip(const tile *t, const sk_pixel *p, const lane *found) {
    const sk_near_search *search = t->search;
    int32_t costs[SK_STRIP], highest = 0;
    sk_nearest nearest;
    for (int i = 0; i < SK_STRIP; i++) {
        costs[i] = FINDS ? found[i] >> t->shift : found[i];
        highest = SK_MAX(highest, costs[i]);
    }
    if (highest >= search->sure && search->far_strips)
        return atomic_store_explicit(&search->far_strips[p->at[SK_X] / SK_STRIP], true,
                                     memory_order_relaxed);
    for (int axis = SK_Z; FINDS && axis <= SK_X; axis++) {
        const int32_t at = p->at[axis] - (t->own >> WAY_BITS * (SK_X - axis) & 127),
                      counts = axis > SK_Z || t->field->batch.depth > 1 ? 127 : 0;
        for (int i = 0; i < SK_STRIP; i++)
            nearest.at[axis][i] =
                at + (axis == SK_X) * i + (found[i] >> WAY_BITS * (SK_X - axis) & counts);
    }
    search->steps->put(t->field, search->puts, p, costs, FINDS ? &nearest : NULL);
}

// ---- Within planes ----

// In a volume, what the search within planes leaves, in C order.
SK_INLINE lane *plane_lanes(const sk_field *field, const sk_pixel *p) {
    return (lane *)field->plane_costs + sk_row_of(field, p) * field->batch.width + p->at[SK_X];
}

// Moves the steps to the nearest stop on by a row, for some words of it. `edges` lie between the
// two rows, and may be NULL.
SK_INLINE void count_steps(const tile *t, const lane *from, lane *to, const sk_row_word *words,
                           const uint32_t *edges, int count) {
    const lanes reach = all_of((lane)t->search->reach[SK_Y]);
    for (int word = 0; word < count; word++)
        for (int i = 0; i < 32; i += LANES, from += LANES, to += LANES) {
            const lanes steps = edges ? load(from) & ~condition_of(edges[word] >> i) : load(from);
            store(to, least(steps + 1, reach) & ~condition_of(words[word].sites >> i));
        }
}

SK_INLINE void make_line(const tile *t, const lane *above, const lane *below, lane *line,
                         const sk_row_word *words, int count, bool has_edges) {
    const lanes weight = all_of(weight_of(t, SK_Y)), own = all_of(t->own);
    for (int word = 0, at = 0; word < count; word++)
        for (int i = 0; i < 32; i += LANES, at += LANES) {
            const lanes up = load(above + at), down = load(below + at), steps = least(up, down);
            const lanes cost =
                steps * steps * weight + own + where(up > down, down, -up) * one_step(SK_Y);
            store(line + at,
                  has_edges ? cost | (condition_of(words[word].edges >> i) & EDGE_BIT) : cost);
        }
}

SK_INLINE void search_line(const tile *t, sk_pixel p, const lane *line, bool has_edges) {
    const sk_field *field = t->field;
    const int32_t end = (int32_t)SK_MIN(p.at[SK_X] + SK_TILE_WIDTH, field->batch.width);
    for (lane found[SK_STRIP]; p.at[SK_X] < end; p.at[SK_X] += SK_STRIP, line += SK_STRIP) {
        if (is_far(t, &p)) continue;
        search_strip(t, &p, line, 1, found, SK_X, has_edges);
        if (field->batch.depth == 1) {
            put_strip(t, &p, found);
            continue;
        }
        const int width = sk_strip_width(field, &p);
        const uint32_t *edges = has_edges ? field->edges[SK_Z] + sk_bit_of(field, &p) / 32 : NULL;
        for (int i = 0; edges && i < width; i += LANES)
            store(found + i, load(found + i) | (condition_of(edges[i / 32] >> i % 32) & EDGE_BIT));
        if (width == SK_STRIP)
            memcpy(plane_lanes(field, &p), found, sizeof found);
        else
            memcpy(plane_lanes(field, &p), found, width * sizeof *found);
    }
}

// The steps to the stops below each row are counted first, from the bottom up.
SK_INLINE void search_in_plane(const tile *t, sk_pixel p, lane *buffer, bool has_edges) {
    const sk_field *field = t->field;
    const int32_t top = p.at[SK_Y], height = (int32_t)field->batch.height,
                  end = SK_MIN(top + SK_TILE_LENGTH, height), reach = t->search->reach[SK_Y];
    const int32_t left = SK_MAX(p.at[SK_X] - SK_STRIP, 0),
                  width = (int32_t)SK_MIN(p.at[SK_X] + SK_TILE_WIDTH + SK_STRIP,
                                          (int64_t)field->pitch) -
                          left;
    const int64_t row_words = (int64_t)field->pitch / 32,
                  first_word =
                      (int64_t)sk_bit_of(field, &(sk_pixel){0, {0, p.at[SK_Z], 0, left}}) / 32;
    const sk_row_word *words = field->words + first_word;
    const uint32_t *edges =
        has_edges && field->edges[SK_Y] ? field->edges[SK_Y] + first_word : NULL;
    _Alignas(64) lane steps[LINE], margined[LINE + 2 * SK_STRIP + 32], *line = margined + SK_STRIP;

    for (int i = 0; i < width; i++) steps[i] = (lane)reach;
    const lane *below = steps;
    for (int32_t y = SK_MIN(end + reach, height) - 1; y >= top; y--) {
        lane *own = y < end ? buffer + (y - top) * width : steps;
        count_steps(t, below, own, words + y * row_words,
                    edges && y + 1 < height ? edges + (y + 1) * row_words : NULL, width / 32);
        below = own;
    }
    for (int i = 0; i < width; i++) steps[i] = (lane)reach;
    for (int i = 0; i < width + 2 * SK_STRIP + 32; i++) margined[i] = unsure(t);
    for (int32_t y = SK_MAX(top - reach, 0); y < end; y++) {
        count_steps(t, steps, steps, words + y * row_words, edges ? edges + y * row_words : NULL,
                    width / 32);
        if (y < top) continue;
        make_line(t, steps, buffer + (y - top) * width, line, words + y * row_words, width / 32,
                  has_edges);
        p.at[SK_Y] = y;
        search_line(t, p, line + (p.at[SK_X] - left), has_edges);
    }
}

// ---- Through the planes ----

// The buffer's rows are an odd number of cache lines apart, so that a column does not crowd a
// cache.
SK_INLINE void search_through_planes(const tile *t, sk_pixel p, lane *buffer, bool has_edges) {
    const sk_field *field = t->field;
    const int32_t top = p.at[SK_Z], left = p.at[SK_X], depth = (int32_t)field->batch.depth,
                  end = SK_MIN(top + SK_TILE_LENGTH, depth), reach = t->search->reach[SK_Z];
    const int32_t width = (int32_t)SK_MIN(field->batch.width - left, SK_TILE_WIDTH),
                  stride = SK_ROUND_UP(width, SK_STRIP) + 64 / (int32_t)sizeof(lane);
    const lanes nothing = all_of(unsure(t));
    lane *row = buffer;
    for (p.at[SK_Z] = top - reach; p.at[SK_Z] < end + reach; p.at[SK_Z]++, row += stride) {
        const bool exists = p.at[SK_Z] >= 0 && p.at[SK_Z] < depth;
        for (int i = exists ? width / LANES * LANES : 0; i < stride; i += LANES)
            store(row + i, nothing);
        if (exists) memcpy(row, plane_lanes(field, &p), width * sizeof *row);
    }
    row = buffer + reach * stride;
    for (p.at[SK_Z] = top; p.at[SK_Z] < end; p.at[SK_Z]++, row += stride)
        for (p.at[SK_X] = left; p.at[SK_X] < left + width; p.at[SK_X] += SK_STRIP) {
            lane found[SK_STRIP];
            if (is_far(t, &p)) continue;
            search_strip(t, &p, row + (p.at[SK_X] - left), stride, found, SK_Z, has_edges);
            put_strip(t, &p, found);
        }
}

void SK_VARIANT_NAME(sk_search_tile)(const sk_near_search *search, int axis, sk_pixel corner,
                                     void *buffer) {
    const sk_field *field = search->field;
    const bool in_volume = field->batch.depth > 1;
    const tile t = {search, field, WAY_BITS * (2 + in_volume),
                    NO_STEPS * (in_volume * one_step(SK_Z) + one_step(SK_Y) + one_step(SK_X))};
    if (axis == SK_Y)
        field->has_edges ? search_in_plane(&t, corner, buffer, true)
                         : search_in_plane(&t, corner, buffer, false);
    else
        field->has_edges ? search_through_planes(&t, corner, buffer, true)
                         : search_through_planes(&t, corner, buffer, false);
}
