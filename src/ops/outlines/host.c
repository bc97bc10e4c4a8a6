// Outlines on the CPU: lists an image's runs, links them, and draws the rings one after another.
#include "core/interrupt.h"
#include "core/scratch.h"
#include "core/status.h"
#include "ops/outlines/outlines.h"
#include "ops/outlines/pen.h"

#include <string.h>

// ---- Runs ----

// Labelling has taken an image of one column for a row.
static skerry_status turn_upright(sk_scratch *scratch, sk_records *runs) {
    const sk_labelled_run *const row = (const sk_labelled_run *)runs->data + 1;
    sk_records column;
    size_t pixels = 0;
    for (size_t i = 0; i < runs->count; i++) pixels += row[i].end - row[i].first;
    SK_TRY(sk_make_room_for_runs(scratch, pixels, &column));
    sk_labelled_run *list = column.data;
    for (size_t i = 0; i < runs->count; i++)
        for (int32_t y = row[i].first; y < row[i].end; y++)
            list[++column.count] = (sk_labelled_run){0, 1, y, row[i].label};
    list[pixels + 1] = SK_NO_RUN;
    *runs = column;
    return SKERRY_OK;
}

static skerry_status list_runs(sk_host_task *task) {
    const sk_image_batch image = sk_image_of(task->batch, task->image);
    task->lists_runs = true;
    SK_TRY(sk_run_on_image(task, &sk_label_steps_backends, task->parameters, &image));
    return sk_plane_shape_of(&image).width == image.width
               ? SKERRY_OK
               : turn_upright(&task->scratch[SK_LABEL_SCRATCH], &task->runs);
}

// ---- Rings ----

// How many polygons, rings and points something has, and later where its next ones go.
typedef struct {
    uint32_t polygons, rings;
    uint64_t points;
} tally;

typedef struct {
    sk_links links;
    sk_xy *drawn; // ring after ring, in the order of their leaders
    sk_ring *rings;
    tally *objects, *polygons; // the second are in the order of their first runs
    tally total;
} tracing;

static size_t lay_out(tracing *all, uint64_t objects, void *memory) {
    sk_carver space = {(uintptr_t)memory, 0, 64};
    sk_links *links = &all->links;
    const size_t runs = links->count + 2;
    links->below = sk_carve(&space, runs * sizeof *links->below);
    links->parts = sk_carve(&space, runs * sizeof *links->parts);
    links->next = sk_carve(&space, 2 * runs * sizeof *links->next);
    all->objects = sk_carve(&space, (objects + 1) * sizeof *all->objects);
    all->polygons = sk_carve(&space, runs * sizeof *all->polygons);
    all->rings = sk_carve(&space, 2 * runs * sizeof *all->rings);
    all->drawn = sk_carve(&space, 2 * runs * SK_MOST_POINTS_AN_END * sizeof *all->drawn);
    return space.used;
}

// A loop over the runs that an interrupt ends.
#define FOR_RUNS(run, links)                                                                       \
    for (uint32_t run = 1; (run) <= (links).count && !sk_check_interrupt_at(run); (run)++)

// Unsigned, so that SK_NO_ROW comes after all others.
SK_INLINE uint64_t place_of(int32_t y, int32_t x) { return (uint64_t)(uint32_t)y << 32 | x; }

// The links are a copy, so that no store can seem to change them.
static skerry_status link_runs(const sk_links links) {
    const sk_labelled_run *runs = links.runs;
    uint32_t below = 1;
    FOR_RUNS(run, links) {
        const uint64_t place = place_of(runs[run].y + 1, runs[run].first);
        while (place_of(runs[below].y, runs[below].end) < place) below++;
        sk_begin_run(&links, run, below);
    }
    SK_TRY(sk_check_interrupt());
    FOR_RUNS(run, links) sk_join_parts(&links, run);
    FOR_RUNS(run, links) links.parts[run] = links.parts[links.parts[run]];
    SK_TRY(sk_check_interrupt());
    FOR_RUNS(run, links) sk_link_run(&links, run);
    return sk_check_interrupt();
}

SK_INLINE bool stays_in_column(const sk_links *links, uint32_t end) {
    const uint32_t next = links->next[end];
    return sk_is_right(next) == sk_is_right(end) &&
           sk_x_of_end(links, next) == sk_x_of_end(links, end);
}

SK_INLINE void skip_next_if_straight(const sk_links *links, uint32_t end) {
    uint32_t *next = links->next;
    if (!stays_in_column(links, end) || !stays_in_column(links, next[end])) return;
    const uint32_t skipped = next[end];
    next[end] = next[skipped];
    next[skipped] = 0;
}

// Going down a long vertical edge misses the caches at every row. Where most ends lie on such
// edges, two passes in the order of memory first leave only the outermost ends of each in its ring.
static skerry_status skip_straight_edges(const sk_links links) {
    enum { SAMPLES = 64, LEAST_RUNS = 1 << 14 };
    uint32_t straight = 0;
    if (links.count < LEAST_RUNS) return SKERRY_OK;
    for (uint32_t i = 0; i < SAMPLES; i++)
        straight += stays_in_column(&links, sk_left_end(1 + i * (links.count / SAMPLES)) + i % 2);
    if (straight < SAMPLES * 7 / 8) return SKERRY_OK;
    FOR_RUNS(run, links) {
        skip_next_if_straight(&links, sk_right_end(run));
        skip_next_if_straight(&links, sk_left_end(links.count + 1 - run));
    }
    return sk_check_interrupt();
}

// An end that has been passed has no next one.
SK_INLINE sk_ring draw_ring(const sk_links links, uint32_t leader, sk_xy *to, bool centres) {
    const int32_t ahead = centres ? sk_heading_from(&links, leader) : SK_NO_HEADING;
    sk_pen pen = {to};
    for (uint32_t end = leader, next; (next = links.next[end]); end = next) {
        links.next[end] = 0;
        sk_draw_between(&pen, &links, end, next, centres);
    }
    const bool goes_straight = centres && sk_lift_pen(&pen, &links, leader, ahead);
    return (sk_ring){leader, pen.count, goes_straight};
}

// Once a part's outer ring is drawn, `below` has the number of its polygon.
static tally *polygon_of(const tracing *all, const sk_ring *ring) {
    const sk_links *links = &all->links;
    return &all->polygons[links->below[links->parts[sk_run_of_end(ring->leader)]]];
}

static tally *object_of(const tracing *all, const sk_ring *ring) {
    return &all->objects[all->links.runs[sk_run_of_end(ring->leader)].label - 1];
}

static void count_ring(tally *counts, const sk_ring *ring) {
    counts->polygons += !sk_is_right(ring->leader);
    counts->rings++;
    counts->points += ring->drawn + 1;
}

static skerry_status draw_rings(tracing *all) {
    const sk_links links = all->links;
    tally *total = &all->total;
    for (uint32_t end = sk_left_end(1); end <= sk_right_end(links.count); end++) {
        if (!links.next[end]) continue;
        SK_TRY(sk_check_interrupt_at(total->rings));
        sk_xy *to = all->drawn + total->points - total->rings;
        const sk_ring ring = all->rings[total->rings] =
            links.centres ? draw_ring(links, end, to, true) : draw_ring(links, end, to, false);
        if (!sk_is_right(end))
            all->polygons[links.below[sk_run_of_end(end)] = total->polygons] = (tally){0};
        count_ring(total, &ring);
        count_ring(polygon_of(all, &ring), &ring);
        count_ring(object_of(all, &ring), &ring);
    }
    return SKERRY_OK;
}

// ---- The result ----

// Turns the counts of `own` into its places, which are those that are `next`.
static void take_places(tally *own, tally *next) {
    const tally counts = *own;
    *own = *next;
    *next = (tally){own->polygons + counts.polygons, own->rings + counts.rings,
                    own->points + counts.points};
}

static skerry_status place_rings(const tracing *all, uint64_t objects, void *const *levels) {
    int64_t *const *offsets = (int64_t *const *)levels;
    const bool centres = all->links.centres;
    tally next = {0};
    for (uint64_t i = 0; i < objects; i++) {
        take_places(&all->objects[i], &next);
        offsets[SKERRY_OBJECTS][i + 1] = next.polygons;
    }
    offsets[SKERRY_IMAGES][1] = (int64_t)objects;
    const sk_xy *drawn = all->drawn;
    for (uint32_t i = 0; i < all->total.rings; i++) {
        SK_TRY(sk_check_interrupt_at(i));
        const sk_ring *ring = &all->rings[i];
        tally *places = polygon_of(all, ring), *object = object_of(all, ring);
        if (!sk_is_right(ring->leader)) {
            take_places(places, object);
            offsets[SKERRY_POLYGONS][object->polygons] = object->rings;
        }
        sk_xy *points = (sk_xy *)levels[SKERRY_POINTS] + places->points,
              *first = points + sk_first_place(ring, centres);
        for (int64_t k = 0; k < ring->drawn; k++)
            first[k * sk_step_between_places(centres)] = *drawn++;
        sk_close_ring(points, ring, centres);
        count_ring(places, ring);
        offsets[SKERRY_RINGS][places->rings] = (int64_t)places->points;
    }
    return SKERRY_OK;
}

static skerry_status trace(sk_host_task *task) {
    const sk_outlining *asked = task->parameters;
    const uint64_t objects = task->count;
    tracing all = {{task->runs.data, (uint32_t)task->runs.count, asked->centres}};
    sk_scratch *scratch = &task->scratch[SK_STAGE_SCRATCH];
    SK_TRY(sk_scratch_borrow(scratch, lay_out(&all, objects, NULL)));
    lay_out(&all, objects, scratch->data);
    memset(all.objects, 0, objects * sizeof *all.objects);
    SK_TRY(link_runs(all.links));
    SK_TRY(skip_straight_edges(all.links));
    SK_TRY(draw_rings(&all));
    const sk_ragged_part part = {task->batch->first_image + task->image,
                                 {(int64_t)all.total.points, all.total.rings + 1,
                                  all.total.polygons + 1, (int64_t)objects + 1, 2}};
    void *levels[SKERRY_MAX_LEVELS];
    SK_TRY(sk_provide_levels(task, asked->nesting, &part, levels));
    return place_rings(&all, objects, levels);
}

skerry_status sk_outline_on_host(sk_host_task *task) {
    SK_TRY(list_runs(task));
    return trace(task);
}
