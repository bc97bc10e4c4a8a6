// Decides what each component is painted as: dropped by size, open or a hole, or its first pixel.
#include "core/status.h"
#include "label/cpu/largest.h"
#include "label/cpu/steps.h"

#include <stdlib.h>

typedef struct {
    uint64_t *areas;
    uint64_t *keys; // NULL unless components compete by value
} tallies;

static void sum_areas(const sk_canvas *canvas, sk_strip *strip, void *argument) {
    const tallies sums = *(const tallies *)argument;
    SK_FOR_EACH_RUN(run, canvas, strip->words) {
        const size_t tally = sk_tally_of(canvas, strip, run.id);
        if (sums.keys) sums.keys[tally] = sk_element_at(canvas, run.pixel);
        sums.areas[tally] += run.length;
    }
}

static skerry_status find_areas(const sk_canvas *canvas, tallies *sums) {
    SK_TRY(SK_SIZED(sk_for_each_strip)(canvas, sum_areas, sums));
    SK_FOR_EACH_FOREIGN(canvas, sums->areas[whole] += sums->areas[part])
    return SKERRY_OK;
}

static skerry_status choose(sk_canvas *canvas, tallies *sums, uint64_t *kept) {
    const sk_settings *settings = canvas->settings;
    const size_t components = canvas->components;
    SK_TRY(find_areas(canvas, sums));
    if (settings->largest && settings->largest < components)
        SK_TRY(sk_keep_largest(sums->areas + 1, sums->keys ? sums->keys + 1 : NULL, components,
                               settings->largest));
    const uint64_t least = SK_MAX(settings->min_size, 1);
    sk_id last = 0;
    for (size_t label = 1; label <= components; label++) {
        SK_TRY(sk_check_interrupt_at(label));
        const bool stays = sums->areas[label] >= least;
        last += stays;
        canvas->relabel[label] = stays * last;
    }
    *kept = last;
    return SKERRY_OK;
}

skerry_status SK_SIZED(sk_filter_components)(sk_canvas *canvas, uint64_t *kept) {
    const size_t count = sk_tally_count(canvas);
    const bool keyed = canvas->settings->largest && canvas->compares;
    canvas->relabel = sk_allocate_table((size_t)canvas->components + 1, sizeof *canvas->relabel);
    tallies sums = {sk_allocate_table(keyed ? 2 * count : count, sizeof *sums.areas)};
    if (keyed && sums.areas) sums.keys = sums.areas + count;
    const skerry_status status =
        canvas->relabel && sums.areas ? choose(canvas, &sums, kept) : SKERRY_ERROR_MEMORY;
    free(sums.areas);
    return status;
}

static void mark_border(const sk_canvas *canvas, sk_strip *strip, void *marks) {
    canvas->kernels->mark_border(canvas, strip, marks);
}

skerry_status SK_SIZED(sk_find_holes)(sk_canvas *canvas, uint64_t *holes) {
    const size_t count = sk_tally_count(canvas), components = canvas->components;
    sk_id *open = canvas->relabel = sk_allocate_table(count, sizeof *open);
    if (!open) return SKERRY_ERROR_MEMORY;
    SK_TRY(SK_SIZED(sk_for_each_strip)(canvas, mark_border, open));
    SK_FOR_EACH_FOREIGN(canvas, open[whole] |= open[part])
    const uint64_t most = canvas->settings->max_hole;
    if (most < (uint64_t)canvas->pixels) {
        tallies sums = {sk_allocate_table(count, sizeof *sums.areas)};
        if (!sums.areas) return SKERRY_ERROR_MEMORY;
        const skerry_status status = find_areas(canvas, &sums);
        for (size_t label = 1; !status && label <= components; label++)
            open[label] |= sums.areas[label] > most;
        free(sums.areas);
        SK_TRY(status);
    }
    size_t closed = 0;
    for (size_t label = 1; label <= components; label++) closed += !open[label];
    *holes = closed;
    return SKERRY_OK;
}

// A strip's own labels first appear in rising order.
static void note_first_pixels(const sk_canvas *canvas, sk_strip *strip, void *unused) {
    (void)unused;
    const sk_id end = strip->first_label + (sk_id)strip->roots;
    sk_id next = strip->first_label;
    SK_FOR_EACH_RUN(run, canvas, strip->words) {
        if (next < end && canvas->parent[run.id] == next)
            canvas->relabel[next++] = (sk_id)run.pixel;
    }
}

skerry_status SK_SIZED(sk_find_first_pixels)(sk_canvas *canvas) {
    canvas->relabel = sk_allocate_table((size_t)canvas->components + 1, sizeof *canvas->relabel);
    if (!canvas->relabel) return SKERRY_ERROR_MEMORY;
    return SK_SIZED(sk_for_each_strip)(canvas, note_first_pixels, NULL);
}
