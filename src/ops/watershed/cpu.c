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

enum { WIDE = sizeof(sk_id) == 8, GATHERED = 256, LISTED = 512, AHEAD = 6 };

typedef struct {
    sk_terrain terrain;
    const sk_host_task *task;
    uint64_t share; // words, or pixels of a level, for each task
    sk_word_step *step;
    uint64_t first, end; // the step's range
} flood;

static void run_share(void *argument, size_t index, int worker) {
    (void)worker;
    const flood *all = argument;
    const uint64_t first = all->first + index * all->share;
    if (!index || !sk_check_interrupt())
        all->step(&all->terrain, first, SK_MIN(first + all->share, all->end));
}

// A short range is not worth the pool, nor a check for an interrupt each time.
static skerry_status for_range(flood *all, sk_word_step *step, uint64_t first, uint64_t end) {
    all->step = step;
    all->first = first;
    all->end = end;
    if (first / all->share == end / all->share) {
        step(&all->terrain, first, end);
        return SKERRY_OK;
    }
    sk_pool_run(&all->task->context->pool, all->task->threads, SK_CEIL_DIV(end - first, all->share),
                run_share, all);
    return sk_check_interrupt();
}

static skerry_status for_all_words(flood *all, sk_word_step *step) {
    return for_range(all, step, 0, all->terrain.words);
}

// Loops over the pixels `p` of a step's words whose bits are set.
#define FOR_SET(bits, p)                                                                           \
    for (uint64_t word = first_word; word < end_word; word++)                                      \
        for (sk_id left = (bits)[word], p;                                                         \
             left && ((p) = (sk_id)word * 32 + __builtin_ctz(left), true); left &= left - 1)

// The processor does not foresee scattered pixels, whose memory would otherwise take most of a
// step's time. This fetches what is around a pixel, in the planes that it has.
SK_INLINE void fetch_around(const sk_terrain *t, uint64_t p, bool with_keys) {
    const int64_t row = t->batch.width, plane = t->batch.depth > 1 ? row * t->batch.height : 0;
    __builtin_prefetch(sk_pass(t, p));
    for (int64_t z = -(plane > 0); z <= (plane > 0); z++)
        for (int64_t y = -1; y <= 1; y++) {
            const uint64_t q = p + z * plane + y * row;
            __builtin_prefetch((void *)((uintptr_t)t->parent + q * sizeof(sk_id)));
            if (with_keys) __builtin_prefetch((void *)((uintptr_t)t->keys + q * t->key_size));
        }
}

// Runs a statement for each pixel `p` whose bit is set, a few pixels after fetching around it.
#define FOR_SCATTERED(bits, p, statement)                                                          \
    for (uint64_t word = first_word; word < end_word;) {                                           \
        sk_id listed[LISTED + 32];                                                                 \
        int count = 0;                                                                             \
        for (; word < end_word && count < LISTED; word++)                                          \
            for (uint32_t left = (bits)[word]; left; left &= left - 1)                             \
                listed[count++] = (sk_id)word * 32 + __builtin_ctz(left);                          \
        for (int i = -AHEAD; i < count; i++) {                                                     \
            if (i + AHEAD < count) fetch_around(t, listed[i + AHEAD], true);                       \
            if (i < 0) continue;                                                                   \
            const sk_id p = listed[i];                                                             \
            statement;                                                                             \
        }                                                                                          \
    }

// Keeps only those for which a condition holds.
#define KEEP_WHERE(bits, p, condition)                                                             \
    FOR_SCATTERED(bits, p, (bits)[(p) / 32] ^= (condition) ? 0 : 1u << (p) % 32)

// Defines a step whose loop sees a terrain of its own, with constants for what it most asks about.
#define STEP_WITH_CONSTANTS(name, ...)                                                             \
    SK_INLINE void name##_in(const sk_terrain *given, uint64_t first_word, uint64_t end_word,      \
                             uint32_t key_size, bool is_flat) {                                    \
        sk_terrain own = *given;                                                                   \
        const sk_terrain *t = &own;                                                                \
        own.key_size = key_size;                                                                   \
        if (is_flat) own.batch.depth = 1, own.neighbours &= SK_PLANE_NEIGHBOURS;                   \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    static void name(const sk_terrain *t, uint64_t first, uint64_t end) {                          \
        if (t->batch.depth == 1)                                                                   \
            t->key_size == 4 ? name##_in(t, first, end, 4, true)                                   \
                             : name##_in(t, first, end, 8, true);                                  \
        else                                                                                       \
            t->key_size == 4 ? name##_in(t, first, end, 4, false)                                  \
                             : name##_in(t, first, end, 8, false);                                 \
    }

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

SK_INLINE void gather(const sk_terrain *t, gathering *own, sk_id p) {
    own->pixels[own->count++] = p;
    if (own->count == GATHERED) flush(t, own);
}

STEP_WITH_CONSTANTS(start_plateaus, {
    gathering found;
    found.count = 0;
    FOR_SCATTERED(t->active, p, if (sk_start_plateau(t, p)) gather(given, &found, p))
    flush(given, &found);
})

// Here the range is of the queue, whose pixels there all have one level.
STEP_WITH_CONSTANTS(cross_level, {
    const sk_id *queue = t->queue, next_level = *sk_pass(t, queue[first_word]) + 1;
    gathering found;
    found.count = 0;
    for (uint64_t i = first_word; i < end_word; i++) {
        if (i + AHEAD < end_word) fetch_around(t, queue[i + AHEAD], true);
        const sk_around a = sk_look_around(t, queue[i]);
        SK_FOR_NEIGHBOURS(q, &a, sk_cross_plateau(t, &a, next_level)) gather(given, &found, q);
    }
    flush(given, &found);
})

STEP_WITH_CONSTANTS(finish_plateaus, {KEEP_WHERE(t->active, p, sk_finish_plateau(t, p))})

static skerry_status cross_plateaus(flood *all) {
    SK_TRY(for_all_words(all, start_plateaus));
    for (uint64_t first = 0, end; (end = *all->terrain.progress->counts) > first; first = end)
        SK_TRY(for_range(all, cross_level, first, end));
    return for_all_words(all, finish_plateaus);
}

// ---- Basins. The first flag tells whether any has joined another. ----

STEP_WITH_CONSTANTS(list_passes,
                    {KEEP_WHERE(t->saddles, p, sk_list_groups(t, p) && sk_offer_passes(t, p))})
STEP_WITH_CONSTANTS(offer_passes, {KEEP_WHERE(t->saddles, p, sk_offer_passes(t, p))})
STEP_WITH_CONSTANTS(choose_neighbours, {KEEP_WHERE(t->active, root, sk_choose_neighbour(t, root))})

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
static void follow_later_pixels(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    sk_id *parent = t->parent;
    for (uint64_t word = end_word; word-- > first_word;) {
        enum { WORDS_AHEAD = 16 };
        if (word >= WORDS_AHEAD && t->inside[word - WORDS_AHEAD]) {
            __builtin_prefetch(parent + 32 * (word - WORDS_AHEAD));
            __builtin_prefetch(parent + 32 * (word - WORDS_AHEAD) + 16);
        }
        for (uint32_t left = t->inside[word], bit; left; left ^= 1u << bit) {
            sk_id *own = parent + 32 * word + (bit = 31 - __builtin_clz(left));
            sk_store_shared(own, sk_load_shared(&parent[sk_load_shared(own)]));
        }
    }
}

SK_INLINE sk_id point_at_root(sk_id *parent, sk_id p) {
    const sk_id up = sk_load_shared(&parent[p]);
    sk_id root = sk_load_shared(&parent[up]);
    if (__builtin_expect(sk_load_shared(&parent[root]) != root, false)) {
        while (sk_load_shared(&parent[root]) != root) root = sk_load_shared(&parent[root]);
        // Another thread may have finished with these, so nothing but the root may be stored.
        for (sk_id on = up, next; (next = sk_load_shared(&parent[on])) != root; on = next)
            sk_store_shared(&parent[on], root);
    }
    sk_store_shared(&parent[p], root);
    return root;
}

static void point_at_roots(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    sk_id *parent = t->parent;
    follow_later_pixels(t, first_word, end_word);
    FOR_SET(t->inside, p) point_at_root(parent, p);
}

// A root that is no marker has a 0 among them. Markers that are like the output are simply copied.
SK_INLINE void paint_word(const sk_terrain *t, uint64_t word, uint32_t size) {
    const sk_id first = (sk_id)word * 32;
    const uint32_t count = sk_pixels_in_word(t, word);
    const bool in_place = t->dense >> SK_OUTPUT & 1 && count == 32,
               are_alike = t->dense >> SK_MARKERS & 1 && t->asked.kinds[SK_MARKERS].size == size;
    const char *markers = t->batch.views[SK_MARKERS].data;
    char copy[32 * sizeof(uint64_t)],
        *painted = in_place ? sk_element_of(t, SK_OUTPUT, first) : copy;
    memset(painted, 0, 32 * size);
    sk_id basin = SK_NO_ID;
    uint64_t marker = 0;
    for (uint32_t left = t->inside[word]; left; left &= left - 1) {
        const sk_id root = point_at_root(t->parent, first + __builtin_ctz(left));
        if (are_alike)
            marker = sk_load_bits(markers + (size_t)root * size, size);
        else if (root != basin)
            marker = sk_marker_of(t, basin = root);
        sk_store_bits(painted + __builtin_ctz(left) * size, size, marker);
    }
    for (uint32_t i = 0; !in_place && i < count; i++)
        memcpy(sk_element_of(t, SK_OUTPUT, first + i), painted + i * size, size);
}

static void paint_markers(const sk_terrain *t, uint64_t first_word, uint64_t end_word) {
    const sk_terrain own = *t;
    follow_later_pixels(t, first_word, end_word);
    for (uint64_t word = first_word; word < end_word; word++)
        SK_WITH_CONSTANT_SIZE(own.asked.kinds[SK_OUTPUT].size, paint_word, &own, word);
}

// ---- All steps ----

static size_t lay_out(flood *all, const sk_image_batch *image, void *memory, void **spare) {
    const sk_watershed *asked = all->task->parameters;
    sk_carver space = {(uintptr_t)memory, 0, 64};
    void *parent = sk_carve(&space, SK_ROUND_UP(sk_image_pixels(image), 32) * sizeof(sk_id));
    void *steps = sk_carve(&space, SK_SIDES * 27 * sizeof(sk_id));
    const size_t spare_size =
        asked->flooding.of_distances
            ? sk_distance_host_bytes(&asked->distancing, image, all->task->threads)
            : 0;
    all->terrain = sk_lay_out_terrain(asked, image, WIDE, &space, spare_size, spare);
    all->terrain.parent = parent;
    all->terrain.steps = steps;
    all->terrain.is_alone = all->task->threads == 1;
    return space.used;
}

static void list_steps(const sk_terrain *t) {
    const uint32_t first = t->batch.depth > 1 ? 0 : 9;
    for (uint32_t side = first; side < SK_SIDES - first; side++) {
        const uint32_t sides[] = {0, side / 9, side / 3 % 3, side % 3};
        sk_place_of_pixel place = {{0}};
        for (int axis = SK_Z; axis <= SK_X; axis++) {
            const sk_id last = (sk_id)t->lengths[axis].value - 1;
            place.at[axis] = sides[axis] == 2 ? last : SK_MIN(sides[axis], last);
        }
        const sk_steps steps = sk_steps_from(t, &place);
        for (uint32_t n = 0; n < 27; n++)
            ((sk_id *)t->steps)[27 * side + n] = sk_step_to(&steps, n);
    }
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
    list_steps(&all.terrain);
    SK_TRY(for_all_words(&all, steps->descend));
    if (all.terrain.rim) SK_TRY(for_all_words(&all, keep_values_apart));
    SK_TRY(cross_plateaus(&all));
    SK_TRY(join_basins(&all));
    if (all.terrain.marked) return for_all_words(&all, paint_markers);
    SK_TRY(for_all_words(&all, point_at_roots));
    return label_regions(task, &all.terrain);
}
