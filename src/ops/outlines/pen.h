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
    int32_t heading; // through centres: of the last move, as 3 * dy + dx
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

// From one end's pixel to the next's there are up to three moves: off its row, along a row, and
// onto the next's. The headings of those that are left out are SK_NO_HEADING.
typedef struct {
    sk_xy starts[SK_MOST_POINTS_AN_END];
    int32_t headings[SK_MOST_POINTS_AN_END];
} sk_moves;

SK_INLINE sk_moves sk_moves_between(const sk_links *links, uint32_t from, uint32_t to) {
    const int32_t x = sk_x_of_end(links, from) - sk_is_right(from), y = sk_y_of_end(links, from),
                  next_x = sk_x_of_end(links, to) - sk_is_right(to);
    const int32_t down = 1 - 2 * sk_is_right(from), across = (next_x > x) - (next_x < x);
    const bool turns_back = sk_is_right(from) != sk_is_right(to), outward = across == -down,
               leaves = outward | (!across & !turns_back),
               arrives = (outward == turns_back) & (across != 0);
    const int32_t first = x + across * outward, last = next_x - across * arrives,
                  row = y + down * outward;
    const sk_moves moves = {{{x, y}, {first, row}, {last, row}},
                            {leaves * (3 * down + across), (first != last) * across,
                             arrives * (3 * (down - 2 * down * turns_back) + across)}};
    return moves;
}

// A point stands wherever the heading changes. The pen's first move draws none.
SK_INLINE void sk_draw_centres(sk_pen *pen, const sk_links *links, uint32_t from, uint32_t to) {
    const sk_moves moves = sk_moves_between(links, from, to);
    SK_UNROLLED
    for (int i = 0; i < SK_MOST_POINTS_AN_END; i++) {
        const int32_t heading = moves.headings[i] ? moves.headings[i] : pen->heading;
        sk_draw_if(pen, (heading != pen->heading) & (pen->heading != SK_NO_HEADING),
                   moves.starts[i].x, moves.starts[i].y);
        pen->heading = heading;
    }
}

SK_INLINE void sk_draw_between(sk_pen *pen, const sk_links *links, uint32_t from, uint32_t to,
                               bool centres) {
    centres ? sk_draw_centres(pen, links, from, to) : sk_draw_corners(pen, links, from, to);
}

// The first move from an end's pixel. The two ends of a run of one pixel have none between them.
SK_INLINE int32_t sk_heading_from(const sk_links *links, uint32_t end) {
    for (int turn = 0; turn < 2; turn++, end = links->next[end]) {
        const sk_moves moves = sk_moves_between(links, end, links->next[end]);
        SK_UNROLLED
        for (int i = 0; i < SK_MOST_POINTS_AN_END; i++)
            if (moves.headings[i]) return moves.headings[i];
    }
    return SK_NO_HEADING;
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
    bool goes_straight; // through the leader's pixel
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
