// Decides what each component is painted as: dropped by size, renumbered, or its first pixel.
#include "core/status.h"
#include "label/cpu/steps.h"
#include "label/ranking.h"

#include <stdlib.h>

typedef struct {
    uint64_t *areas;
    uint64_t *keys; // NULL unless components compete by value
} tallies;

// Added to the area of a background region on the border, this makes it too large for a hole.
#define ON_BORDER ((uint64_t)1 << 63)

static void sum_areas(const sk_canvas *canvas, sk_strip *strip, void *argument) {
    const tallies *sums = argument;
    const sk_stack *stack = canvas->stack;
    const bool holes = canvas->settings->action == SK_WRITE_HOLES,
               has_ends = stack->borders >> SK_X & 1;
    SK_FOR_EACH_RUN(canvas, strip) {
        const size_t tally = sk_tally_of(canvas, strip, walk.run);
        if (sums->keys && !sums->areas[tally]) sums->keys[tally] = sk_key_at(canvas, row, walk.x);
        sums->areas[tally] += walk.end - walk.x;
        if (holes && (sk_is_border_row(stack, row.z, row.y) ||
                      (has_ends && (walk.x == 0 || walk.end == stack->width))))
            sums->areas[tally] |= ON_BORDER;
    }
}

static int compare_contenders(const void *a, const void *b) {
    return sk_comes_first(b, a) - sk_comes_first(a, b);
}

// Sets the area of all but the largest to 0.
static skerry_status keep_largest(const sk_canvas *canvas, const tallies *sums) {
    const uint64_t largest = canvas->settings->largest;
    sk_contender *contenders = sk_allocate(canvas->components, sizeof *contenders);
    if (!contenders) return SKERRY_ERROR_MEMORY;
    size_t count = 0;
    for (size_t label = 1; label <= canvas->components; label++)
        if (sums->areas[label] >= canvas->settings->min_size)
            contenders[count++] =
                (sk_contender){0, sums->keys ? sums->keys[label] : 0, sums->areas[label], label};
    qsort(contenders, count, sizeof *contenders, compare_contenders);
    for (size_t i = largest; i < count; i++)
        if (sk_compete(&contenders[i], &contenders[i - largest])) sums->areas[contenders[i].id] = 0;
    free(contenders);
    return SKERRY_OK;
}

static skerry_status choose(sk_canvas *canvas, tallies *sums, uint64_t *kept) {
    const sk_settings *settings = canvas->settings;
    uint64_t *areas = sums->areas;
    SK_SIZED(sk_for_each_strip)(canvas, sum_areas, sums);
    SK_FOR_EACH_FOREIGN(canvas, areas[whole] = (areas[whole] + (areas[part] & ~ON_BORDER)) |
                                               (areas[part] & ON_BORDER))
    if (settings->largest && settings->largest < canvas->components)
        SK_TRY(keep_largest(canvas, sums));
    const uint64_t least = SK_MAX(settings->min_size, 1);
    const uint64_t most = settings->action == SK_WRITE_HOLES ? settings->max_hole : UINT64_MAX;
    *kept = 0;
    for (size_t label = 1; label <= canvas->components; label++)
        canvas->relabel[label] =
            areas[label] >= least && areas[label] <= most ? (sk_id)(*kept += 1) : 0;
    return SKERRY_OK;
}

skerry_status SK_SIZED(sk_filter_components)(sk_canvas *canvas, uint64_t *kept) {
    const size_t count = sk_tally_count(canvas);
    const bool keyed = canvas->settings->largest && canvas->settings->by_value;
    canvas->relabel = sk_allocate((size_t)canvas->components + 1, sizeof *canvas->relabel);
    tallies sums = {sk_allocate(keyed ? 2 * count : count, sizeof *sums.areas)};
    if (keyed && sums.areas) sums.keys = sums.areas + count;
    const skerry_status status =
        canvas->relabel && sums.areas ? choose(canvas, &sums, kept) : SKERRY_ERROR_MEMORY;
    free(sums.areas);
    return status;
}

// A strip's own labels first appear in rising order.
static void note_first_pixels(const sk_canvas *canvas, sk_strip *strip, void *unused) {
    (void)unused;
    const sk_id end = strip->first_label + (sk_id)strip->roots;
    sk_id next = strip->first_label;
    SK_FOR_EACH_RUN(canvas, strip) {
        if (next < end && canvas->parent[walk.run] == next)
            canvas->relabel[next++] = (sk_id)(row.index * canvas->stack->width + walk.x);
    }
}

skerry_status SK_SIZED(sk_find_first_pixels)(sk_canvas *canvas) {
    canvas->relabel = sk_allocate((size_t)canvas->components + 1, sizeof *canvas->relabel);
    if (!canvas->relabel) return SKERRY_ERROR_MEMORY;
    SK_SIZED(sk_for_each_strip)(canvas, note_first_pixels, NULL);
    return SKERRY_OK;
}
