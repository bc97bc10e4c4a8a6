// Ranks the stretches of all rings in parallel, and then draws each in its place.
#pragma once

#include "device/scan.cuh"
#include "device/sort.cuh"
#include "device/sums.cuh"
#include "ops/outlines/jobs.h"

// A leader lies where a ring passes from a right end to a left one.
SK_INLINE bool is_cut(const sk_links *links, uint32_t end) {
    const uint32_t run = sk_run_of_end(end);
    if (!run || run > links->count) return false;
    const uint32_t after = links->next[sk_right_end(run)];
    return links->runs[run].y % SK_ROWS_A_CUT == 0 ||
           (!sk_is_right(after) && (sk_run_of_end(after) != run) == sk_is_right(end));
}

// Sets each bit of some ranks to a condition of its `index`.
#define MARK_WHERE(ranks, index, condition)                                                        \
    if (!grid_thread()) prepare_ranks(ranks);                                                      \
    FOR_GRID(index, (ranks)->length) {                                                             \
        const uint32_t word = warp_ballot(condition);                                              \
        if (!lane_index()) (ranks)->bits[(index) / 32] = word;                                     \
    }

SK_INLINE void cut_rings(const sk_tracing_job *job) {
    MARK_WHERE(&job->cuts, end, is_cut(&job->links, (uint32_t)end));
}

// Returns the end that the stretch comes to.
SK_INLINE uint32_t draw_stretch(const sk_tracing_job *job, sk_pen *pen, uint32_t end,
                                bool *goes_straight) {
    const sk_links *links = &job->links;
    do {
        const uint32_t next = links->next[end];
        sk_draw_between(pen, links, end, next, links->centres);
        end = next;
    } while (!is_marked(job->cuts.bits, end));
    *goes_straight = links->centres && sk_lift_pen(pen, links, end, sk_heading_from(links, end));
    return end;
}

SK_INLINE void count_points(const sk_tracing_job *job) {
    if (grid_thread() < SK_MOST_ROUNDS) job->unsettled[grid_thread()] = 0;
    FOR_MARKED(end, word, job->cuts.length / 32, job->cuts.bits[word]) {
        sk_pen pen = {NULL, 0, 0, SK_NO_HEADING};
        bool goes_straight;
        const uint32_t own = (uint32_t)rank_of(&job->cuts, end),
                       next = (uint32_t)rank_of(
                           &job->cuts, draw_stretch(job, &pen, (uint32_t)end, &goes_straight));
        const sk_window alone = {next == own ? SK_SETTLED : next, pen.count, own, 0};
        job->stretches[own].first_end = (uint32_t)end;
        job->stretches[own].next = next;
        job->stretches[own].drawn = pen.count;
        job->stretches[next].goes_straight = goes_straight;
        job->windows[0][own] = alone;
    }
}

// Two windows in a row have the same earliest stretch only if they go all the way round. After a
// round that finds all settled, both arrays are alike, and later rounds have nothing to do.
SK_INLINE void widen_windows(const sk_tracing_job *job) {
    if (job->round && !job->unsettled[job->round - 1]) return;
    const sk_window *from = job->round % 2 ? job->windows[1] : job->windows[0];
    sk_window *to = job->round % 2 ? job->windows[0] : job->windows[1];
    bool any = false;
    FOR_GRID(stretch, job->stretch_count) {
        sk_window own = from[stretch];
        any |= own.after != SK_SETTLED;
        for (int jump = 1; jump < SK_JUMPS_A_ROUND && own.after != SK_SETTLED; jump++) {
            const sk_window next = from[own.after];
            own.after = next.earliest == own.earliest ? SK_SETTLED : next.after;
            if (next.earliest < own.earliest)
                own.earliest = next.earliest, own.distance = own.length + next.distance;
            own.length += next.length;
        }
        to[stretch] = own;
    }
    if (block_barrier_any(any) && !thread_index()) job->unsettled[job->round] = true;
}

// The rounds are even in number.
SK_INLINE const sk_window *settled_window(const sk_tracing_job *job, uint64_t stretch) {
    return &job->windows[0][stretch];
}

SK_INLINE void mark_leaders(const sk_tracing_job *job) {
    MARK_WHERE(&job->leading, stretch,
               stretch < job->stretch_count && settled_window(job, stretch)->earliest == stretch);
}

SK_INLINE void list_rings(const sk_tracing_job *job) {
    if (!grid_thread()) *job->sorting.count = job->ring_count;
    FOR_MARKED(stretch, word, job->leading.length / 32, job->leading.bits[word]) {
        const sk_ring_stretch own = job->stretches[stretch];
        const uint32_t run = sk_run_of_end(own.first_end);
        const sk_id index = rank_of(&job->leading, stretch);
        const sk_ring ring = {own.first_end, own.drawn + settled_window(job, own.next)->distance,
                              own.goes_straight};
        const sk_sort_key key = {
            {job->links.runs[run].label, job->links.parts[run], ring.leader, 0}};
        job->rings[index] = ring;
        job->sorting.keys[index] = key;
        order_of(&job->sorting, 0, 0)[index] = index;
    }
}

SK_INLINE void size_rings(const sk_tracing_job *job) {
    const sk_id *order = sorted_order(&job->sorting);
    FOR_GRID(place, job->ring_count) {
        const sk_ring *ring = &job->rings[order[place]];
        job->before.values[place] =
            (uint64_t)!sk_is_right(ring->leader) << SK_POLYGON_SHIFT | (ring->drawn + 1);
    }
}

// Each ring gives its own offset, and those of what it is the first of. One more gives the last.
SK_INLINE void put_offsets(const sk_tracing_job *job) {
    const sk_id *order = sorted_order(&job->sorting);
    FOR_GRID(place, job->ring_count + 1) {
        const bool exists = place < job->ring_count;
        const uint64_t before = sum_before(&job->before, place),
                       polygons = before >> SK_POLYGON_SHIFT,
                       points = before - (polygons << SK_POLYGON_SHIFT);
        job->ring_offsets[place] = (int64_t)points;
        if (exists) job->first_points[order[place]] = points;
        if (exists && sk_is_right(job->rings[order[place]].leader)) continue;
        job->polygon_offsets[polygons] = (int64_t)place;
        const uint64_t objects = place ? job->sorting.keys[order[place - 1]].words[0] : 0;
        if (!exists || job->sorting.keys[order[place]].words[0] != objects)
            job->object_offsets[objects] = (int64_t)polygons;
    }
}

SK_INLINE void put_points(const sk_tracing_job *job) {
    const bool centres = job->links.centres;
    FOR_GRID(stretch, job->stretch_count) {
        const sk_window *window = settled_window(job, stretch);
        const sk_id index = rank_of(&job->leading, window->earliest);
        const sk_ring *ring = &job->rings[index];
        const int64_t before = window->earliest == stretch ? 0 : ring->drawn - window->distance;
        const int32_t step = sk_step_between_places(centres);
        sk_pen pen = {job->points + job->first_points[index] + sk_first_place(ring, centres) +
                          before * step,
                      step, 0, SK_NO_HEADING};
        bool goes_straight;
        draw_stretch(job, &pen, job->stretches[stretch].first_end, &goes_straight);
    }
}

SK_INLINE void close_rings(const sk_tracing_job *job) {
    FOR_GRID(index, job->ring_count) {
        sk_close_ring(job->points + job->first_points[index], &job->rings[index],
                      job->links.centres);
    }
}
