// The watershed on the CPU: its steps in turn, each on all threads.
#include "core/context.h"
#include "core/interrupt.h"
#include "core/scratch.h"
#include "core/status.h"
#include "ops/watershed/layout.h"
#include "ops/watershed/merging.h"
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

// Loops over the pixels `p` of a step's words whose bits are set.
#define FOR_SET(bits, p)                                                                           \
    for (uint64_t word = first_word; word < end_word; word++)                                      \
        for (sk_id left = (bits)[word], p;                                                         \
             left && ((p) = (sk_id)word * 32 + __builtin_ctz(left), true); left &= left - 1)

// Keeps only those for which a condition holds.
#define KEEP_WHERE(bits, p, condition)                                                             \
    FOR_SET(bits, p)(bits)[word] ^= (condition) ? 0 : 1u << (p) % 32;

// Descending took all pixels for one value.
static void keep_values_apart(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    FOR_SET(t->inside, p) {
        if (sk_key_of(t, p) > t->rim) continue;
        if ((*sk_parent(t, p) = sk_descend_within_value(t, p)) == SK_PENDING)
            t->active[word] |= 1u << p % 32;
        t->saddles[word] |= 1u << p % 32;
    }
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

static void list_passes(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    KEEP_WHERE(t->saddles, p, sk_list_groups(t, p) && sk_offer_passes(t, p))
}

static void offer_passes(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    KEEP_WHERE(t->saddles, p, sk_offer_passes(t, p))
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
    for (sk_word_step *offer = list_passes;; offer = offer_passes) {
        *joined = false;
        SK_TRY(for_all_words(all, offer));
        SK_TRY(for_all_words(all, choose_neighbours));
        SK_TRY(for_all_words(all, join_neighbours));
        if (!*joined) return SKERRY_OK;
    }
}

// ---- Results ----

// Going backward first follows each path as far as it leads to later pixels. Then most are a step
// from their root, and finding it seldom takes a branch.
static void point_at_roots(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    sk_id *parent = t->parent;
    for (uint64_t word = end_word; word-- > first_word;)
        for (uint32_t left = t->inside[word], bit; left; left ^= 1u << bit) {
            sk_id *own = parent + 32 * word + (bit = 31 - __builtin_clz(left));
            sk_store_shared(own, sk_load_shared(&parent[sk_load_shared(own)]));
        }
    FOR_SET(t->inside, p) {
        const sk_id up = sk_load_shared(&parent[p]);
        sk_id root = sk_load_shared(&parent[up]);
        if (__builtin_expect(sk_load_shared(&parent[root]) != root, false)) {
            while (sk_load_shared(&parent[root]) != root) root = sk_load_shared(&parent[root]);
            // Another thread may have finished with these, so nothing but the root may be stored.
            for (sk_id on = up, next; (next = sk_load_shared(&parent[on])) != root; on = next)
                sk_store_shared(&parent[on], root);
        }
        sk_store_shared(&parent[p], root);
    }
}

SK_INLINE void paint_word(const sk_terrain *t, uint64_t word, uint32_t size) {
    const sk_id first = (sk_id)word * 32;
    const uint32_t count = sk_pixels_in_word(t, word);
    const bool in_place = t->dense >> SK_OUTPUT & 1 && count == 32;
    char copy[32 * sizeof(uint64_t)],
        *painted = in_place ? sk_element_of(t, SK_OUTPUT, first) : copy;
    memset(painted, 0, 32 * size);
    sk_id basin = SK_NO_ID;
    uint64_t marker = 0;
    for (uint32_t left = t->inside[word]; left; left &= left - 1) {
        const sk_id root = *sk_parent(t, first + __builtin_ctz(left));
        if (root != basin) marker = sk_marker_of(t, basin = root);
        sk_store_bits(painted + __builtin_ctz(left) * size, size, marker);
    }
    for (uint32_t i = 0; !in_place && i < count; i++)
        memcpy(sk_element_of(t, SK_OUTPUT, first + i), painted + i * size, size);
}

static void paint_markers(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    for (uint64_t word = first_word; word < end_word; word++)
        SK_WITH_CONSTANT_SIZE(t->asked.kinds[SK_OUTPUT].size, paint_word, t, word);
}

// ---- All steps ----

static size_t lay_out(flood *all, const sk_image_batch *image, void *memory, void **spare) {
    const sk_watershed *asked = all->task->parameters;
    sk_carver space = {(uintptr_t)memory, 0, 64};
    void *parent = sk_carve(&space, SK_ROUND_UP(sk_image_pixels(image), 32) * sizeof(sk_id));
    const size_t spare_size =
        asked->flooding.of_distances
            ? sk_distance_host_bytes(&asked->distancing, image, all->task->threads)
            : 0;
    all->terrain = sk_lay_out_terrain(asked, image, WIDE, &space, spare_size, spare);
    all->terrain.parent = parent;
    all->terrain.is_alone = all->task->threads == 1;
    return space.used;
}

static const sk_word_steps *choose_steps(sk_isa isa, uint32_t key_size) {
    (void)isa;
    if (WIDE) return key_size == 4 ? &sk_watershed_steps_wide_32 : &sk_watershed_steps_wide_64;
    return key_size == 4 ? SK_CHOOSE_VARIANT(sk_watershed_steps, isa, 32)
                         : SK_CHOOSE_VARIANT(sk_watershed_steps, isa, 64);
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
    const sk_image_batch image = sk_image_of(task->batch, task->image);
    sk_scratch *scratch = &task->scratch[SK_OUTER_SCRATCH];
    flood all = {.task = task, .share = sk_image_tuning.strip_pixels / 128 + 1};
    void *spare;
    SK_TRY(sk_scratch_borrow(scratch, lay_out(&all, &image, NULL, &spare)));
    lay_out(&all, &image, scratch->data, &spare);

    const sk_word_steps *steps = choose_steps(task->context->isa, all.terrain.key_size);
    SK_TRY(make_keys(&all, steps, spare));
    *all.terrain.progress = (sk_progress){{0}};
    SK_TRY(for_all_words(&all, steps->descend));
    if (all.terrain.rim) SK_TRY(for_all_words(&all, keep_values_apart));
    SK_TRY(cross_plateaus(&all));
    SK_TRY(join_basins(&all));
    SK_TRY(for_all_words(&all, point_at_roots));
    return all.terrain.marked ? for_all_words(&all, paint_markers)
                              : label_regions(task, &all.terrain);
}
