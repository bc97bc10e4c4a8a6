// Builds the forest of runs strip by strip, joins the strips and periodic borders, and numbers the
// trees.
#include "core/context.h"
#include "runs/cpu/steps.h"

#include <stdlib.h>

static sk_strip *strip_of(const sk_image *image, sk_id run) {
    size_t found;
    SK_LAST_WHERE(found, image->strip_count, image->strips[found].first_run <= run);
    return &image->strips[found];
}

void SK_SIZED(sk_join_across)(const sk_image *image, sk_id a, sk_id b) {
    sk_id adopter;
    const sk_id lost = sk_unite((sk_forest){image->parent}, a, b, &adopter);
    if (lost != SK_NO_ID) strip_of(image, lost)->roots--;
}

static void link_strip(const sk_image *image, sk_strip *strip, void *unused) {
    (void)unused;
    image->kernels->link_strip(image, strip);
}

typedef struct {
    const sk_image *image;
    size_t group; // strips on each side of a seam that are joined already
} seam_round;

static void join_seam(void *argument, size_t index, int worker) {
    (void)worker;
    const seam_round *round = argument;
    const sk_image *image = round->image;
    image->kernels->link_seam(image, &image->strips[(2 * index + 1) * round->group]);
}

// Each round joins disjoint pairs of groups, so its seams share no tree.
static void join_strips(const sk_image *image) {
    const bool is_quick = sk_reach_back(image->batch) < sk_image_tuning.strip_pixels / 16;
    const int threads = is_quick ? 1 : image->threads;
    for (seam_round round = {image, 1}; round.group < image->strip_count; round.group *= 2)
        sk_pool_run(&image->context->pool, threads,
                    (image->strip_count + round.group - 1) / (2 * round.group), join_seam, &round);
}

// Notes a parent in an earlier strip, and returns the provisional label that stands for it.
static sk_id add_foreign(const sk_image *image, sk_strip *strip, sk_id parent) {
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
    return image->components + (sk_id)strip->foreign_count;
}

static void number_strip(const sk_image *image, sk_strip *strip, void *unused) {
    (void)unused;
    sk_id *parent = image->parent, next = strip->first_label;
    for (sk_id run = strip->first_run; run < strip->end_run;) {
        if (run > strip->first_run && sk_check_interrupt()) return;
        const sk_id end = run + SK_MIN(strip->end_run - run, SK_CHECKED_RUNS);
        for (; (run = image->kernels->number_runs(parent, strip->first_run, run, end, &next)) < end;
             run++)
            parent[run] = add_foreign(image, strip, parent[run]);
    }
}

static skerry_status identify_foreign(sk_image *image) {
    for (size_t i = 0; i < image->strip_count; i++) {
        sk_strip *strip = &image->strips[i];
        if (strip->out_of_memory)
            return sk_fail(SKERRY_ERROR_MEMORY, "out of host memory while joining strips");
        strip->foreign_before = image->foreign_count;
        image->foreign_count += strip->foreign_count;
        for (size_t j = 0; j < strip->foreign_count; j++) {
            const sk_id run = strip->foreign[j], label = image->parent[run];
            const sk_strip *earlier = strip_of(image, run);
            strip->foreign[j] =
                label > image->components ? earlier->foreign[label - image->components - 1] : label;
        }
    }
    return SKERRY_OK;
}

skerry_status SK_SIZED(sk_find_components)(sk_image *image) {
    SK_TRY(SK_SIZED(sk_for_each_strip)(image, link_strip, NULL));
    join_strips(image);
    if (image->batch->wraps) image->kernels->link_periodic_borders(image);
    for (size_t i = 0; i < image->strip_count; i++) {
        image->strips[i].first_label = image->components + 1;
        image->components += (sk_id)image->strips[i].roots;
    }
    SK_TRY(SK_SIZED(sk_for_each_strip)(image, number_strip, NULL));
    return identify_foreign(image);
}
