// Builds the forest of runs strip by strip, joins the strips and periodic borders, and numbers the
// trees.
#include "core/status.h"
#include "label/cpu/steps.h"

#include <stdlib.h>

static sk_strip *strip_of(const sk_canvas *canvas, sk_id run) {
    size_t found;
    SK_LAST_WHERE(found, canvas->strip_count, canvas->strips[found].first_run <= run);
    return &canvas->strips[found];
}

void SK_SIZED(sk_join_across)(const sk_canvas *canvas, sk_id a, sk_id b) {
    sk_id adopter;
    const sk_id lost = sk_unite((sk_forest){canvas->parent}, a, b, &adopter);
    if (lost != SK_NO_ID) strip_of(canvas, lost)->roots--;
}

static void link_strip(const sk_canvas *canvas, sk_strip *strip, void *unused) {
    (void)unused;
    canvas->kernels->link_strip(canvas, strip);
}

typedef struct {
    const sk_canvas *canvas;
    size_t group; // strips on each side of a seam that are joined already
} seam_round;

static void join_seam(void *argument, size_t index, int worker) {
    (void)worker;
    const seam_round *round = argument;
    const sk_canvas *canvas = round->canvas;
    canvas->kernels->link_seam(canvas, &canvas->strips[(2 * index + 1) * round->group]);
}

// Each round joins disjoint pairs of groups, so its seams share no tree.
static void join_strips(const sk_canvas *canvas) {
    const bool is_quick = sk_reach_back(canvas->stack) < sk_label_tuning.strip_pixels / 16;
    const int threads = is_quick ? 1 : canvas->threads;
    for (seam_round round = {canvas, 1}; round.group < canvas->strip_count; round.group *= 2)
        sk_pool_run(&canvas->context->pool, threads,
                    (canvas->strip_count + round.group - 1) / (2 * round.group), join_seam, &round);
}

// Notes a parent in an earlier strip, and returns the provisional label that stands for it.
static sk_id add_foreign(const sk_canvas *canvas, sk_strip *strip, sk_id parent) {
    if (!strip->foreign_count || strip->foreign[strip->foreign_count - 1] != parent) {
        if (strip->foreign_count == strip->foreign_capacity) {
            sk_id *grown = strip->out_of_memory
                               ? NULL
                               : sk_allocate(2 * strip->foreign_count + 64, sizeof *grown);
            strip->out_of_memory = !grown;
            if (!grown) return 0;
            if (strip->foreign) memcpy(grown, strip->foreign, strip->foreign_count * sizeof *grown);
            free(strip->foreign);
            strip->foreign = grown;
            strip->foreign_capacity = 2 * strip->foreign_count + 64;
        }
        strip->foreign[strip->foreign_count++] = parent;
    }
    return canvas->components + (sk_id)strip->foreign_count;
}

static void number_strip(const sk_canvas *canvas, sk_strip *strip, void *unused) {
    (void)unused;
    sk_id *parent = canvas->parent, next = strip->first_label;
    for (sk_id run = strip->first_run; run < strip->end_run;) {
        if (run > strip->first_run && sk_check_interrupt()) return;
        const sk_id end = run + SK_MIN(strip->end_run - run, SK_CHECKED_RUNS);
        for (;
             (run = canvas->kernels->number_runs(parent, strip->first_run, run, end, &next)) < end;
             run++)
            parent[run] = add_foreign(canvas, strip, parent[run]);
    }
}

static skerry_status identify_foreign(sk_canvas *canvas) {
    for (size_t i = 0; i < canvas->strip_count; i++) {
        sk_strip *strip = &canvas->strips[i];
        if (strip->out_of_memory)
            return sk_fail(SKERRY_ERROR_MEMORY, "out of host memory while joining strips");
        strip->foreign_before = canvas->foreign_count;
        canvas->foreign_count += strip->foreign_count;
        for (size_t j = 0; j < strip->foreign_count; j++) {
            const sk_id run = strip->foreign[j], label = canvas->parent[run];
            const sk_strip *earlier = strip_of(canvas, run);
            strip->foreign[j] = label > canvas->components
                                    ? earlier->foreign[label - canvas->components - 1]
                                    : label;
        }
    }
    return SKERRY_OK;
}

skerry_status SK_SIZED(sk_find_components)(sk_canvas *canvas) {
    SK_TRY(SK_SIZED(sk_for_each_strip)(canvas, link_strip, NULL));
    join_strips(canvas);
    if (canvas->stack->wraps) canvas->kernels->link_periodic_borders(canvas);
    for (size_t i = 0; i < canvas->strip_count; i++) {
        canvas->strips[i].first_label = canvas->components + 1;
        canvas->components += (sk_id)canvas->strips[i].roots;
    }
    SK_TRY(SK_SIZED(sk_for_each_strip)(canvas, number_strip, NULL));
    return identify_foreign(canvas);
}
