// Builds the forest of runs strip by strip, joins the strips and periodic borders, and numbers the
// trees.
#include "core/status.h"
#include "label/cpu/steps.h"

#include <stdlib.h>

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
    const sk_strip *strip = &canvas->strips[(2 * index + 1) * round->group];
    const int64_t reaching_back = canvas->stack->depth > 1 ? canvas->stack->height + 1 : 1;
    SK_FOR_EACH_ROW(row, canvas, strip) {
        if (row.index - strip->first_row == reaching_back) return;
        uint32_t which = 0;
        for (int n = 0; n < SK_NEIGHBOURS; n++) {
            const sk_neighbour other =
                sk_find_neighbour(canvas->stack, canvas->settings->reach, row.z, row.y, n);
            which |= (other.exists && !other.wrapped &&
                      sk_row_of(canvas, other).index < strip->first_row)
                     << n;
        }
        canvas->kernels->link_row(canvas, row, which);
    }
}

// Each round joins disjoint pairs of groups, so its seams share no tree.
static void join_strips(const sk_canvas *canvas) {
    const int threads = canvas->stack->depth > 1 ? canvas->threads : 1; // one row is quick
    for (seam_round round = {canvas, 1}; round.group < canvas->strip_count; round.group *= 2)
        sk_pool_run(&canvas->context->pool, threads,
                    (canvas->strip_count + round.group - 1) / (2 * round.group), join_seam, &round);
}

static bool is_foreground(const sk_canvas *canvas, sk_row row, int64_t x) {
    return canvas->foreground[row.index * canvas->row_bytes + x / 8] >> x % 8 & 1;
}

// Joins the first pixel of one row to the last of another.
static void join_ends(const sk_canvas *canvas, sk_row starting, sk_row ending) {
    const int64_t last = canvas->stack->width - 1;
    if (!is_foreground(canvas, starting, 0) || !is_foreground(canvas, ending, last)) return;
    if (canvas->settings->by_value &&
        sk_key_at(canvas, starting, 0) != sk_key_at(canvas, ending, last))
        return;
    sk_join_runs(canvas, NULL, sk_first_run(canvas, starting.index),
                 sk_skip_row(canvas, ending.index, sk_first_run(canvas, ending.index)) - 1);
}

static void join_periodic_borders(const sk_canvas *canvas) {
    const bool along_rows = sk_wraps(canvas->stack, SK_X);
    const sk_strip everything = {.end_row = canvas->rows};
    SK_FOR_EACH_ROW(row, canvas, &everything) {
        uint32_t wrapped = 0;
        if (along_rows) join_ends(canvas, row, row);
        for (int n = 0; n < SK_NEIGHBOURS; n++) {
            const sk_neighbour other =
                sk_find_neighbour(canvas->stack, canvas->settings->reach, row.z, row.y, n);
            wrapped |= (other.exists && other.wrapped) << n;
            if (!along_rows || !other.exists || !other.diagonal) continue;
            join_ends(canvas, row, sk_row_of(canvas, other));
            join_ends(canvas, sk_row_of(canvas, other), row);
        }
        if (wrapped) canvas->kernels->link_row(canvas, row, wrapped);
    }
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
    for (sk_id run = strip->first_run;
         (run = canvas->kernels->number_runs(parent, strip, run, &next)) < strip->end_run; run++)
        parent[run] = add_foreign(canvas, strip, parent[run]);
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
            const sk_strip *earlier = &canvas->strips[run / canvas->strip_runs];
            strip->foreign[j] = label > canvas->components
                                    ? earlier->foreign[label - canvas->components - 1]
                                    : label;
        }
    }
    return SKERRY_OK;
}

skerry_status SK_SIZED(sk_find_components)(sk_canvas *canvas) {
    SK_SIZED(sk_for_each_strip)(canvas, link_strip, NULL);
    join_strips(canvas);
    if (canvas->stack->wraps) join_periodic_borders(canvas);
    for (size_t i = 0; i < canvas->strip_count; i++) {
        canvas->strips[i].first_label = canvas->components + 1;
        canvas->components += (sk_id)canvas->strips[i].roots;
    }
    SK_SIZED(sk_for_each_strip)(canvas, number_strip, NULL);
    return identify_foreign(canvas);
}
