// The search that near.h describes. This file is compiled for each instruction set and width of
// lane.
//
// Steps down a column are counted. The search then goes along rows, and in a volume through the
// planes. A lane of 32 bits may have the way to the nearest pixel below its cost, as the steps
// along z, y and x, so that the least lane is the earliest pixel on a tie.
#include "ops/distance/near.h"

#include "core/lanes.h"

enum {
    MAY_FIND = SK_LANE_BITS == 32,
    WAY_BITS = MAY_FIND ? 7 : 0, // along each axis
    NO_STEPS = 64,
    LINE = SK_TILE_WIDTH + 2 * SK_STRIP, // a tile's row, with a strip of halo on either side
    TOGETHER = 2                         // vectors that search in step
};

#define FOR_TOGETHER(i) _Pragma("GCC unroll 2") for (int(i) = 0; (i) < TOGETHER; (i)++)

// A lane's sign bit is set if there is an edge between its pixel and the one before.
#define EDGE_BIT ((lane)(1u << (SK_LANE_BITS - 1)))

// What a tile's loops need, where no store to a lane can seem to change it.
typedef struct {
    const sk_near_search *search;
    const sk_field *field;
    atomic_bool *far;
    int32_t width;
    bool finds;
    int shift;   // of a cost within its lane
    lane own;    // the lane of a pixel that is its own nearest
    lane unsure; // and of one that has none within reach
    lane weights[SK_X + 1], reach[SK_X + 1];
} tile;

SK_INLINE lane one_step(const tile *t, int axis) {
    return (lane)(t->finds << WAY_BITS * (SK_X - axis));
}

// Whether any of so many lanes is below, or above, a value.
SK_INLINE bool any_below(const lane *first, int count, lane value) {
    lanes lowest = load(first) & ~EDGE_BIT;
    for (int i = LANES; i < count; i += LANES) lowest = least(lowest, load(first + i) & ~EDGE_BIT);
    return any_of(lowest < value);
}

SK_INLINE bool any_above(const lane *first, int count, lane value) {
    lanes highest = load(first) & ~EDGE_BIT;
    for (int i = LANES; i < count; i += LANES) highest = most(highest, load(first + i) & ~EDGE_BIT);
    return any_of(highest > value);
}

// For TOGETHER vectors of pixels, of which so many are `left` in the image.
SK_INLINE void search_outward(const tile *t, const lane *own, int64_t stride, int32_t left,
                              lane *found, int axis, bool has_edges) {
    const lane weight = t->weights[axis], step = one_step(t, axis);
    const lanes itself = all_of(t->own);
    lanes previous[TOGETHER], best[TOGETHER];
    FOR_TOGETHER(i) {
        previous[i] = load(own + i * LANES);
        best[i] = least(has_edges ? previous[i] & ~EDGE_BIT : previous[i], all_of(t->unsure));
        if (left < TOGETHER * LANES)
            best[i] = where(lane_numbers() < (lane)(left - i * LANES), best[i], itself);
    }
    // The cost of the next step, and by how much that rises.
    lanes way = all_of(weight), rise = all_of((lane)(3 * weight)), aside = {0};
    for (int done = 0; done < t->reach[axis];) {
        lanes highest = best[0];
        FOR_TOGETHER(i) highest = most(highest, best[i]);
        if (!any_of(highest > way)) break; // a tie goes on, through the bits below its cost
#pragma GCC unroll 4
        for (int turn = 0; turn < SK_NEAR_GROUP; turn++, way += rise, rise += (lane)(2 * weight)) {
            done++;
            aside += step;
            FOR_TOGETHER(i) {
                lanes before = load(own + i * LANES - done * stride),
                      after = load(own + i * LANES + done * stride);
                if (has_edges) {
                    const lanes across = previous[i] < 0;
                    before = where(across, itself, (previous[i] = before) & ~EDGE_BIT);
                    after = most(after, itself & (after < 0));
                }
                best[i] = least(best[i], least(before - aside, after + aside) + way);
            }
        }
    }
    FOR_TOGETHER(i) store(found + i * LANES, best[i]);
}

// Searches from a strip's row, whose first pixel is `p`. Returns false if all are their own
// nearest.
SK_INLINE bool search_strip(const tile *t, const sk_pixel *p, const lane *own, int64_t stride,
                            lane *found, int axis, bool has_edges) {
    const bool searches = any_above(own, SK_STRIP, t->own);
    // Where objects grow, most pixels are far from all.
    const bool is_hopeless = t->finds && !has_edges && axis == SK_X && searches &&
                             t->reach[SK_X] <= 16 && !any_below(own - 16, SK_STRIP + 32, t->unsure);
    if (!searches || is_hopeless)
        for (int i = 0; i < SK_STRIP; i += LANES)
            store(found + i, all_of(searches ? t->unsure : t->own));
    else
        for (int i = 0; i < SK_STRIP; i += TOGETHER * LANES)
            search_outward(t, own + i, stride, t->width - p->at[SK_X] - i, found + i, axis,
                           has_edges);
    return searches;
}

SK_INLINE bool is_far(const tile *t, const sk_pixel *p) {
    return t->far && atomic_load_explicit(sk_far_mark(t->far, t->field, p), memory_order_relaxed);
}

SK_INLINE void put_strip(const tile *t, const sk_pixel *p, const lane *found, bool has_searched) {
    static const int64_t no_costs[SK_STRIP];
    const sk_near_search *search = t->search;
    union {
        int32_t narrow[SK_STRIP];
        int64_t wide[SK_STRIP];
    } costs;
    sk_nearest nearest;
    if (has_searched && t->far && any_above(found, SK_STRIP, (lane)(t->unsure - t->own - 1)))
        return atomic_store_explicit(sk_far_mark(t->far, t->field, p), true, memory_order_relaxed);
    if (has_searched && t->field->metric.wide)
        for (int i = 0; i < SK_STRIP; i++) costs.wide[i] = found[i] >> t->shift;
    else if (has_searched)
        for (int i = 0; i < SK_STRIP; i++) costs.narrow[i] = found[i] >> t->shift;
    const bool needs_nearest =
        t->finds &&
        (t->field->asked.index_size || (has_searched && any_below(found, SK_STRIP, t->unsure)));
    for (int axis = SK_Z; needs_nearest && axis <= SK_X; axis++) {
        const int shift = WAY_BITS * (SK_X - axis);
        const int32_t none = t->own >> shift & 127, at = p->at[axis] - none,
                      counts = none ? 127 : 0;
        for (int i = 0; i < SK_STRIP; i++)
            nearest.at[axis][i] = at + (axis == SK_X) * i + (found[i] >> shift & counts);
    }
    search->steps->put(t->field, search->puts, p, has_searched ? costs.wide : no_costs,
                       t->finds ? &nearest : NULL);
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
    const lanes reach = all_of(t->reach[SK_Y]);
    for (int word = 0; word < count; word++)
        for (int i = 0; i < 32; i += LANES, from += LANES, to += LANES) {
            const lanes steps = edges ? load(from) & ~condition_of(edges[word] >> i) : load(from);
            store(to, least(steps + 1, reach) & ~condition_of(words[word].sites >> i));
        }
}

SK_INLINE void make_line(const tile *t, const lane *above, const lane *below, lane *line,
                         const sk_row_word *words, int count, bool has_edges) {
    const lanes weight = all_of(t->weights[SK_Y]), own = all_of(t->own);
    for (int word = 0, at = 0; word < count; word++)
        for (int i = 0; i < 32; i += LANES, at += LANES) {
            const lanes up = load(above + at), down = load(below + at), steps = least(up, down);
            const lanes cost = steps * steps * weight + own +
                               ((where(up > down, down, -up) << WAY_BITS) & (lane)-t->finds);
            store(line + at,
                  has_edges ? cost | (condition_of(words[word].edges >> i) & EDGE_BIT) : cost);
        }
}

SK_INLINE void search_line(const tile *t, sk_pixel p, const lane *line, bool has_edges) {
    const sk_field *field = t->field;
    const int32_t end = (int32_t)SK_MIN(p.at[SK_X] + SK_TILE_WIDTH, field->batch.width);
    for (lane found[SK_STRIP]; p.at[SK_X] < end; p.at[SK_X] += SK_STRIP, line += SK_STRIP) {
        if (is_far(t, &p)) continue;
        const bool has_searched = search_strip(t, &p, line, 1, found, SK_X, has_edges);
        if (field->batch.depth == 1) {
            put_strip(t, &p, found, has_searched);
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
        for (int word = 0; word < width / 32; word += 4) // the processor does not fetch upward
            __builtin_prefetch(words + SK_MAX(y - 4, 0) * row_words + word);
        lane *own = y < end ? buffer + (y - top) * width : steps;
        count_steps(t, below, own, words + y * row_words,
                    edges && y + 1 < height ? edges + (y + 1) * row_words : NULL, width / 32);
        below = own;
    }
    for (int i = 0; i < width; i++) steps[i] = (lane)reach;
    for (int i = 0; i < width + 2 * SK_STRIP + 32; i++) margined[i] = t->unsure;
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
    const lanes nothing = all_of(t->unsure);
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
            put_strip(
                t, &p, found,
                search_strip(t, &p, row + (p.at[SK_X] - left), stride, found, SK_Z, has_edges));
        }
}

SK_INLINE void search_tile(const sk_near_search *search, int axis, sk_pixel corner, void *buffer,
                           bool finds) {
    const sk_field *field = search->field;
    const bool in_volume = field->batch.depth > 1;
    tile t = {search, field, search->far, (int32_t)field->batch.width, finds};
    t.shift = t.finds * WAY_BITS * (2 + in_volume);
    t.own = (lane)(NO_STEPS *
                   (in_volume * one_step(&t, SK_Z) + one_step(&t, SK_Y) + one_step(&t, SK_X)));
    t.unsure = (lane)(search->sure << t.shift | t.own);
    for (int along = in_volume ? SK_Z : SK_Y; along <= SK_X; along++) {
        t.weights[along] = (lane)(field->metric.weights[along] << t.shift);
        t.reach[along] = (lane)search->reach[along];
    }
    if (axis == SK_Y)
        field->has_edges ? search_in_plane(&t, corner, buffer, true)
                         : search_in_plane(&t, corner, buffer, false);
    else
        field->has_edges ? search_through_planes(&t, corner, buffer, true)
                         : search_through_planes(&t, corner, buffer, false);
}

void SK_VARIANT_NAME(sk_search_tile)(const sk_near_search *search, int axis, sk_pixel corner,
                                     void *buffer) {
    MAY_FIND && search->finds ? search_tile(search, axis, corner, buffer, true)
                              : search_tile(search, axis, corner, buffer, false);
}
