// A component's convex hull, from how far each of its lines reaches, and what is measured on it.
//
// The hull of the pixels' centres is two chains of vertices, each from the top down. Pixels' sides
// and corners then add a known width in every direction.
#pragma once

#include "shapes/job.h"

typedef struct {
    sk_vertex *vertices;
    int32_t count;
} sk_chain;

SK_INLINE void sk_extend_chain(sk_chain *chain, uint32_t reach, int32_t y) {
    for (; chain->count > 1; chain->count--) {
        const sk_vertex a = chain->vertices[chain->count - 2],
                        b = chain->vertices[chain->count - 1];
        if (((int64_t)b.reach - a.reach) * (y - a.y) > ((int64_t)reach - a.reach) * (b.y - a.y))
            break;
    }
    const sk_vertex last = {reach, y};
    chain->vertices[chain->count++] = last;
}

// The chain takes the place of the lines.
SK_INLINE sk_chain sk_make_chain(sk_vertex *lines, int32_t count) {
    // Most lines reach no farther than the mean of their neighbours, which takes no branch to see.
    int32_t kept = 0;
    int64_t before = 0;
    for (int32_t y = 0; y < count; y++) {
        const sk_vertex own = {lines[y].reach, y};
        const int64_t after = y + 1 < count ? lines[y + 1].reach : 0;
        lines[kept] = own;
        kept += (own.reach != 0) & (!before | !after | (2 * (int64_t)own.reach > before + after));
        before = own.reach;
    }
    sk_chain chain = {lines, 0};
    for (int32_t i = 0; i < kept; i++) sk_extend_chain(&chain, lines[i].reach, lines[i].y);
    return chain;
}

// scikit-image's hull is that of the middles of the pixels' sides. This sums the reach of the
// pixels in it, which is half a pixel beyond the chain's, or the chain's own half a line up or
// down. Their chain goes to `outer`, if that has room.
SK_INLINE uint64_t sk_fill_chain(const sk_chain *chain, sk_chain *outer) {
    uint64_t total = 0;
    uint32_t corner = chain->vertices->reach;
    for (int32_t i = 0; i < chain->count; i++) {
        const sk_vertex from = chain->vertices[i],
                        to = chain->vertices[SK_MIN(i + 1, chain->count - 1)];
        const int32_t lines = SK_MAX(to.y - from.y, 1), rise = (int32_t)(to.reach - from.reach);
        const uint32_t slope = (uint32_t)SK_MAX(rise, -rise),
                       half_step = slope / (2 * (uint32_t)lines);
        uint64_t bound = 2 * (uint64_t)from.reach * lines + SK_MAX((uint32_t)lines, slope);
        for (int32_t k = 0; k < lines; k++, bound += 2 * (int64_t)rise) {
            const uint32_t reach = k ? (uint32_t)(bound / (2 * (uint64_t)lines))
                                     : SK_MAX(corner, from.reach + (rise > 0 ? half_step : 0));
            total += reach;
            if (outer->vertices) sk_extend_chain(outer, reach, from.y + k);
        }
        corner = to.reach + (rise < 0 ? half_step : 0);
    }
    return total;
}

SK_INLINE double sk_greatest_width(const sk_shape_job *job, const sk_chain sides[2]) {
    const double down = job->spacing[SK_Y], across = job->spacing[SK_X];
    double most = 0;
    for (int32_t i = 0; i < sides[0].count; i++)
        for (int32_t j = 0; j < sides[1].count; j++) {
            const sk_vertex a = sides[0].vertices[i], b = sides[1].vertices[j];
            const double y = fabs((double)(a.y - b.y)) * down,
                         x = fabs((double)((int64_t)a.reach + b.reach - job->painted.batch.width -
                                           1)) *
                             across;
            const double tall = (y + down) * (y + down) + x * x,
                         wide = y * y + (x + across) * (x + across);
            most = SK_MAX(most, SK_MAX(tall, wide));
        }
    return sqrt(most);
}

// ---- Rotating calipers ----

typedef struct {
    double y, x;
} sk_vector;

SK_INLINE double sk_dot(sk_vector a, sk_vector b) { return a.y * b.y + a.x * b.x; }

// The hull's vertices: down the right side and up the left, from its box's first pixel.
typedef struct {
    sk_chain right, left;
    int32_t count;
    int64_t first_x, width;
    sk_vector spacing;
} sk_polygon;

SK_INLINE sk_vector sk_corner(const sk_polygon *hull, int32_t i) {
    const bool on_right = i < hull->right.count;
    const sk_vertex v =
        on_right ? hull->right.vertices[i] : hull->left.vertices[hull->count - 1 - i];
    const int64_t x = on_right ? (int64_t)v.reach - 1 : hull->width - v.reach;
    const sk_vector corner = {v.y * hull->spacing.y, (double)(x - hull->first_x) * hull->spacing.x};
    return corner;
}

SK_INLINE sk_polygon sk_close_hull(const sk_shape_job *job, const sk_region *region,
                                   const sk_chain sides[2]) {
    sk_polygon hull = {sides[0],
                       sides[1],
                       0,
                       sk_first_along(region, SK_X),
                       job->painted.batch.width,
                       {job->spacing[SK_Y], job->spacing[SK_X]}};
    const uint32_t same_pixel = (uint32_t)hull.width + 1;
    if (hull.right.vertices[hull.right.count - 1].reach +
            hull.left.vertices[hull.left.count - 1].reach ==
        same_pixel)
        hull.left.count--;
    if (hull.left.count && hull.right.vertices->reach + hull.left.vertices->reach == same_pixel)
        hull.left.vertices++, hull.left.count--;
    hull.count = hull.right.count + hull.left.count;
    return hull;
}

// Moves on to the vertex that lies farthest in a direction, and returns how far.
SK_INLINE double sk_advance(const sk_polygon *hull, int32_t *at, sk_vector direction) {
    for (double far = sk_dot(sk_corner(hull, *at), direction);;) {
        const int32_t next = *at + 1 < hull->count ? *at + 1 : 0;
        const double farther = sk_dot(sk_corner(hull, next), direction);
        if (farther <= far) return far;
        far = farther;
        *at = next;
    }
}

typedef struct {
    sk_vector centre, along; // the second has a length of 1
    double length, width;
} sk_rectangle;

// The narrowest strip and the least box each have a side along an edge of the hull, or of a pixel.
SK_INLINE sk_rectangle sk_least_box(const sk_polygon *hull, sk_rectangle best,
                                    double *least_width) {
    *least_width = SK_MIN(best.length, best.width);
    for (int32_t i = 0, ahead = 1, opposite = 0, behind = 0; hull->count > 1 && i < hull->count;
         i++) {
        const sk_vector from = sk_corner(hull, i),
                        to = sk_corner(hull, i + 1 < hull->count ? i + 1 : 0),
                        edge = {to.y - from.y, to.x - from.x};
        const double scale = 1 / sqrt(sk_dot(edge, edge));
        const sk_vector along = {edge.y * scale, edge.x * scale}, inward = {along.x, -along.y},
                        back = {-along.y, -along.x};
        const double end = sk_advance(hull, &ahead, along);
        if (!i) opposite = ahead;
        const double near = sk_dot(from, inward), far = sk_advance(hull, &opposite, inward);
        if (!i) behind = opposite;
        const double start = -sk_advance(hull, &behind, back);
        const double length = end - start + fabs(along.y) * hull->spacing.y +
                              fabs(along.x) * hull->spacing.x,
                     width = far - near + fabs(along.x) * hull->spacing.y +
                             fabs(along.y) * hull->spacing.x;
        *least_width = SK_MIN(*least_width, width);
        if (length * width >= best.length * best.width * (1 - 1e-12))
            continue; // ties go to the first
        const sk_rectangle box = {{((start + end) * along.y + (near + far) * inward.y) / 2,
                                   (start + end) * along.x / 2 + (near + far) * inward.x / 2},
                                  along,
                                  length,
                                  width};
        best = box;
    }
    return best;
}

SK_INLINE void sk_apply_calipers(const sk_shape_job *job, const sk_region *region,
                                 const sk_chain sides[2], sk_shape *shape) {
    const sk_polygon hull = sk_close_hull(job, region, sides);
    const double height = (double)sk_length_along(region, SK_Y),
                 width = (double)sk_length_along(region, SK_X);
    const sk_rectangle upright = {
        {(height - 1) / 2 * hull.spacing.y, (width - 1) / 2 * hull.spacing.x},
        {1, 0},
        height * hull.spacing.y,
        width * hull.spacing.x};
    const sk_rectangle box = sk_least_box(&hull, upright, &shape->least_width);
    const double centre[] = {box.centre.y + (double)sk_first_along(region, SK_Y) * hull.spacing.y,
                             box.centre.x + (double)hull.first_x * hull.spacing.x};
    const bool is_swapped = job->painted.batch.axes[0] == SK_X,
               turns = (box.width > box.length * (1 + 1e-12));
    const double down = turns ? box.along.x : box.along.y,
                 across = turns ? -box.along.y : box.along.x, first = is_swapped ? across : down,
                 second = is_swapped ? down : across;
    shape->box[0] = is_swapped ? centre[1] : centre[0];
    shape->box[1] = is_swapped ? centre[0] : centre[1];
    shape->box[2] = turns ? box.width : box.length;
    shape->box[3] = turns ? box.length : box.width;
    shape->box[4] = first == 0 ? M_PI / 2 : second == 0 ? 0 : atan(second / first);
}

// For each line, a component has two vertices, and two more for the pixels in its hull.
SK_INLINE uint64_t sk_vertex_count(const sk_shape_job *job, const sk_region *region) {
    return sk_length_along(region, SK_Y) * (job->needs & SK_NEEDS_DIAMETER ? 4 : 2);
}

SK_INLINE void sk_measure_hull(const sk_shape_job *job, uint64_t row, sk_shape *shape) {
    const sk_region *region = sk_region_of(job, row);
    const int32_t lines = (int32_t)sk_length_along(region, SK_Y);
    sk_vertex *vertices = job->vertices + job->tallies[row].first_vertex;
    const sk_chain sides[] = {sk_make_chain(vertices, lines),
                              sk_make_chain(vertices + lines, lines)};
    if (job->needs & SK_NEEDS_CALIPERS) sk_apply_calipers(job, region, sides, shape);
    if (!(job->needs & (SK_NEEDS_HULL | SK_NEEDS_DIAMETER))) return;
    const bool has_room = job->needs & SK_NEEDS_DIAMETER;
    sk_chain outer[] = {{has_room ? vertices + 2 * (int64_t)lines : NULL, 0},
                        {has_room ? vertices + 3 * (int64_t)lines : NULL, 0}};
    shape->convex_pixels = sk_fill_chain(&sides[0], &outer[0]) +
                           sk_fill_chain(&sides[1], &outer[1]) -
                           (uint64_t)lines * job->painted.batch.width;
    shape->greatest_width = sk_greatest_width(job, outer);
}
