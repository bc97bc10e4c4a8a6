// The points that a ring has between one end of a run and the next, and their order in the result.
#pragma once

#include "ops/outlines/links.h"

typedef struct __attribute__((aligned(4))) {
    int32_t x, y;
} sk_xy;

enum { SK_NO_HEADING = 0, SK_MOST_POINTS_AN_END = 3 };

typedef struct {
    sk_xy *to;    // the place of the first point, or NULL to count only
    int32_t step; // to that of the next
    uint32_t count;
    int32_t heading; // through centres: of the last move
} sk_pen;

// On the CPU a branch would be mispredicted, so there must be room for one point more.
SK_INLINE void sk_draw_if(sk_pen *pen, bool wanted, int32_t x, int32_t y) {
    const sk_xy point = {x, y};
#ifdef SK_KERNEL_CODE
    if (wanted && pen->to) pen->to[(int64_t)pen->count * pen->step] = point;
#else
    pen->to[pen->count] = point;
#endif
    pen->count += wanted;
}

// Where the border of a run's end lies.
SK_INLINE int32_t sk_x_of_end(const sk_links *links, uint32_t end) {
    return ((const int32_t *)&links->runs[sk_run_of_end(end)])[sk_is_right(end)];
}

SK_INLINE int32_t sk_y_of_end(const sk_links *links, uint32_t end) {
    return links->runs[sk_run_of_end(end)].y;
}

SK_INLINE void sk_draw_corners(sk_pen *pen, const sk_links *links, uint32_t from, uint32_t to) {
    const int32_t x = sk_x_of_end(links, from), next_x = sk_x_of_end(links, to),
                  y = sk_y_of_end(links, from) + !sk_is_right(from);
    sk_draw_if(pen, x != next_x, x, y);
    sk_draw_if(pen, x != next_x, next_x, y);
}

// The way from one end's pixel to the next's. It leaves its row, or comes to the next, diagonally.
typedef struct {
    int32_t x, y, down; // the last is 1 from a left end, and -1 from a right one
    int32_t inward;     // how far the next lies toward the run's other end
    bool turns_back;    // to an end of the same row
} sk_way;

SK_INLINE sk_way sk_way_between(const sk_links *links, uint32_t from, uint32_t to) {
    const int32_t x = sk_x_of_end(links, from) - sk_is_right(from),
                  down = 1 - 2 * sk_is_right(from);
    const sk_way way = {x, sk_y_of_end(links, from), down,
                        (sk_x_of_end(links, to) - sk_is_right(to) - x) * down,
                        sk_is_right(from) != sk_is_right(to)};
    return way;
}

// From the eighths of a turn that a move lies inward of going straight on.
SK_INLINE int32_t sk_heading(const sk_way *way, int32_t eighths) {
    return ((eighths + 2 * way->down) & 7) | 8;
}

// The two ends of a run of one pixel have no move between them.
SK_INLINE int32_t sk_first_heading(const sk_way *way) {
    if (way->turns_back)
        return way->inward ? sk_heading(way, way->inward < 0 ? -1 : 2) : SK_NO_HEADING;
    return sk_heading(way, SK_MAX(SK_MIN(way->inward, 2), -1));
}

// A point stands wherever the heading changes. The pen's first move draws none.
SK_INLINE void sk_draw_centres(sk_pen *pen, const sk_links *links, uint32_t from, uint32_t to) {
    const sk_way way = sk_way_between(links, from, to);
    const int32_t inward = way.inward, down = way.down, outward = inward < 0;
    if (way.turns_back && !inward) return;
    sk_draw_if(pen, (sk_first_heading(&way) != pen->heading) & (pen->heading != SK_NO_HEADING),
               way.x, way.y);
    if (way.turns_back) {
        sk_draw_if(pen, outward, way.x - down, way.y + down);
        sk_draw_if(pen, inward < -2, way.x + (inward + 1) * down, way.y + down);
        pen->heading = sk_heading(&way, 2 - 5 * outward);
    } else {
        sk_draw_if(pen, (uint32_t)(inward + 1) > 2, way.x + (SK_MAX(inward, 0) - 1) * down,
                   way.y + outward * down);
        pen->heading = sk_heading(&way, SK_MAX(SK_MIN(inward, 1), -2));
    }
}

SK_INLINE void sk_draw_between(sk_pen *pen, const sk_links *links, uint32_t from, uint32_t to,
                               bool centres) {
    centres ? sk_draw_centres(pen, links, from, to) : sk_draw_corners(pen, links, from, to);
}

// Of the first move from an end's pixel, if its ring has any.
SK_INLINE int32_t sk_heading_from(const sk_links *links, uint32_t end) {
    const uint32_t next = links->next[end];
    const sk_way way = sk_way_between(links, end, next);
    if (way.inward || !way.turns_back) return sk_first_heading(&way);
    const sk_way later = sk_way_between(links, next, links->next[next]);
    return sk_first_heading(&later);
}

// Through centres: draws the pixel of the end that the pen has come to, if the ring turns there or
// has no other. `ahead` is sk_heading_from that end. Returns whether it goes straight on.
SK_INLINE bool sk_lift_pen(sk_pen *pen, const sk_links *links, uint32_t end, int32_t ahead) {
    sk_draw_if(pen, ahead ? pen->heading && pen->heading != ahead : !sk_is_right(end),
               sk_x_of_end(links, end) - sk_is_right(end), sk_y_of_end(links, end));
    return ahead && pen->heading == ahead;
}

// A ring is drawn from its leader, which is its earliest end: a left one, unless it bounds a hole.
typedef struct {
    uint32_t leader, drawn;
    uint32_t goes_straight; // through the leader's pixel
} sk_ring;

// Which of a ring's `drawn + 1` places its first drawn point takes. Through centres, a ring starts
// where OpenCV's does. Through corners it is reversed, so that its signed area counts its pixels.
SK_INLINE uint32_t sk_first_place(const sk_ring *ring, bool centres) {
    return centres ? !ring->goes_straight : ring->drawn - 1;
}

SK_INLINE int32_t sk_step_between_places(bool centres) { return centres ? 1 : -1; }

SK_INLINE void sk_close_ring(sk_xy *points, const sk_ring *ring, bool centres) {
    if (centres && !ring->goes_straight)
        points[0] = points[ring->drawn];
    else
        points[ring->drawn] = points[0];
}
