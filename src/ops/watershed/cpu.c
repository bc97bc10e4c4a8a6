// The watershed on the CPU: its steps in turn, each on all threads.
#include "core/context.h"
#include "core/interrupt.h"
#include "core/scratch.h"
#include "core/status.h"
#include "ops/watershed/layout.h"
#include "ops/watershed/watershed.h"
#include "ops/watershed/words.h"

#include <string.h>

enum { WIDE = sizeof(sk_id) == 8, GATHERED = 256 };

typedef struct {
    sk_terrain terrain;
    const sk_host_task *task;
    uint64_t share; // words, or pixels of a level, for each task
    sk_word_step *step;
    sk_id level, level_first, level_end;
} flood;

static void run_words(void *argument, size_t index, int worker) {
    (void)worker;
    const flood *all = argument;
    if (!index || !sk_check_interrupt())
        all->step(&all->terrain, index * all->share,
                  SK_MIN((index + 1) * all->share, all->terrain.words));
}

static skerry_status for_all_words(flood *all, sk_word_step *step) {
    all->step = step;
    sk_pool_run(&all->task->context->pool, all->task->threads,
                SK_CEIL_DIV(all->terrain.words, all->share), run_words, all);
    return sk_check_interrupt();
}

// Keeps the bits of the pixels `p` for which a condition holds, in a step's words.
#define KEEP_WHERE(bits, p, condition)                                                             \
    for (uint64_t word = first_word; word < end_word; word++)                                      \
        for (uint32_t left = (bits)[word]; left; left &= left - 1) {                               \
            const sk_id p = (sk_id)word * 32 + __builtin_ctz(left);                                \
            if (!(condition)) (bits)[word] ^= left & -left;                                        \
        }

// ---- Plateaus. The first count is that of the whole queue. ----

// Pixels on their way to the queue, so that threads seldom meet at its end.
typedef struct {
    sk_id pixels[GATHERED];
    size_t count;
} gathering;

static void flush(const sk_terrain *t, gathering *own) {
    if (!own->count) return;
    const sk_u64 first = __atomic_fetch_add(t->progress->counts, own->count, __ATOMIC_RELAXED);
    memcpy((sk_id *)t->queue + first, own->pixels, own->count * sizeof *own->pixels);
    own->count = 0;
}

SK_INLINE bool gather(const sk_terrain *t, gathering *own, sk_id p) {
    own->pixels[own->count++] = p;
    if (own->count == GATHERED) flush(t, own);
    return true;
}

static void start_plateaus(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    gathering own;
    own.count = 0;
    KEEP_WHERE(t->active, p, !sk_start_plateau(t, p) || gather(t, &own, p))
    flush(t, &own);
}

static void cross_part_of_level(void *argument, size_t index, int worker) {
    (void)worker;
    const flood *all = argument;
    const sk_terrain *t = &all->terrain;
    const uint64_t first = all->level_first + index * all->share;
    gathering own;
    own.count = 0;
    if (index && sk_check_interrupt()) return;
    for (uint64_t i = first; i < SK_MIN(first + all->share, all->level_end); i++) {
        const sk_around a = sk_look_around(t, ((const sk_id *)t->queue)[i]);
        SK_FOR_NEIGHBOURS(q, &a, sk_cross_plateau(t, &a, all->level + 1)) gather(t, &own, q);
    }
    flush(t, &own);
}

static void finish_plateaus(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    KEEP_WHERE(t->active, p, sk_finish_plateau(t, p))
}

static skerry_status cross_plateaus(flood *all) {
    const sk_u64 *queued = all->terrain.progress->counts;
    SK_TRY(for_all_words(all, start_plateaus));
    for (all->level = 1; all->level_end < *queued; all->level++) {
        all->level_first = all->level_end;
        all->level_end = (sk_id)*queued;
        const size_t parts = SK_CEIL_DIV(all->level_end - all->level_first, all->share);
        sk_pool_run(&all->task->context->pool, all->task->threads, parts, cross_part_of_level, all);
        if (all->level_first / 4096 != all->level_end / 4096) SK_TRY(sk_check_interrupt());
    }
    SK_TRY(sk_check_interrupt());
    return for_all_words(all, finish_plateaus);
}

// ---- Basins. The first flag tells whether any has joined another. ----

static void offer_passes(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    KEEP_WHERE(t->shores, p, sk_offer_passes(t, p))
}

static void choose_neighbours(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    KEEP_WHERE(t->active, root, sk_choose_neighbour(t, root))
}

static void join_neighbours(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    bool any = false;
    KEEP_WHERE(t->active, root, (sk_join_neighbour(t, root), any = true))
    if (any) sk_store_shared(t->progress->flags, true);
}

static skerry_status join_basins(flood *all) {
    uint32_t *joined = all->terrain.progress->flags;
    do {
        *joined = false;
        SK_TRY(for_all_words(all, offer_passes));
        SK_TRY(for_all_words(all, choose_neighbours));
        SK_TRY(for_all_words(all, join_neighbours));
    } while (*joined);
    return SKERRY_OK;
}

// ---- All steps ----

static size_t lay_out(flood *all, const sk_image_batch *image, void *memory, void **spare) {
    const sk_watershed *asked = all->task->parameters;
    sk_carver space = {(uintptr_t)memory, 0, 64};
    sk_carve(&space, SK_MARGIN_BYTES);
    void *parent = sk_carve(&space, sk_image_pixels(image) * sizeof(sk_id) + SK_MARGIN_BYTES);
    const size_t spare_size =
        asked->flooding.of_distances
            ? sk_distance_host_bytes(&asked->distancing, image, all->task->threads)
            : 0;
    all->terrain = sk_lay_out_terrain(asked, image, WIDE, &space, spare_size, spare);
    all->terrain.parent = parent;
    return space.used;
}

static skerry_status make_keys(flood *all, const sk_word_steps *steps, void *spare) {
    const sk_watershed *asked = all->task->parameters;
    if (!asked->flooding.of_distances) return for_all_words(all, steps->read);
    const sk_image_batch to_keys = sk_keys_as_output(&all->terrain);
    bool several;
    SK_TRY(sk_transform_on_host(all->task, &asked->distancing, &to_keys, spare, &several));
    if (!several) all->terrain.rim = 0;
    return SKERRY_OK;
}

static skerry_status label_regions(sk_host_task *task, const sk_terrain *t) {
    const sk_image_batch roots = sk_batch_of_roots(&t->batch, t->parent, WIDE);
    const sk_components regions = sk_regions_by_root(task->parameters, WIDE);
    return sk_run_on_image(task, &sk_label_backends, &regions, &roots);
}

skerry_status SK_SIZED(sk_watershed_on_host)(sk_host_task *task) {
    if (!WIDE && (uint64_t)sk_image_pixels(task->batch) > sk_image_tuning.narrow_ids)
        return sk_watershed_on_host_wide(task);
    const sk_word_steps *steps = SK_CHOOSE_VARIANT(sk_watershed_steps, task->context->isa, WIDE);
    const sk_image_batch image = sk_image_of(task->batch, task->image);
    sk_scratch *scratch = &task->scratch[SK_OUTER_SCRATCH];
    flood all = {.task = task, .share = sk_image_tuning.strip_pixels / 128 + 1};
    void *spare;
    SK_TRY(sk_scratch_borrow(scratch, lay_out(&all, &image, NULL, &spare)));
    lay_out(&all, &image, scratch->data, &spare);

    SK_TRY(make_keys(&all, steps, spare));
    *all.terrain.progress = (sk_progress){{0}};
    SK_TRY(for_all_words(&all, steps->descend));
    SK_TRY(cross_plateaus(&all));
    SK_TRY(for_all_words(&all, steps->find_bottoms));
    SK_TRY(for_all_words(&all, steps->find_shores));
    SK_TRY(join_basins(&all));
    if (all.terrain.marked) return for_all_words(&all, steps->paint);
    SK_TRY(for_all_words(&all, steps->find_bottoms));
    return label_regions(task, &all.terrain);
}
