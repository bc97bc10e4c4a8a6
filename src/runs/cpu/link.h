// Joins the runs that touch, within a strip and between strips.
#pragma once

#include "runs/cpu/contacts.h"
#include "runs/cpu/steps.h"

// From this many runs in a word that has any, hooking by words beats hooking from a list.
enum { MANY_RUNS = 4 };

// Returns the words in which runs start.
SK_INLINE sk_mask count_chunk(const sk_image *image, sk_strip *strip, sk_range chunk) {
    const sk_masks masks = image->masks;
    sk_id last = strip->end_run - 1;
    for (int64_t word = chunk.first; word < chunk.end; word++) {
        masks.before[word] = last;
        last += count_bits(sk_starts_in(&masks, word));
    }
    strip->end_run = last + 1;
    sk_mask busy = 0;
    for (int64_t word = chunk.first; word < chunk.end; word += LANES)
        busy |= nonzero_lanes(starts_at(&masks, word, 0)) << (word - chunk.first);
    return busy & sk_first_pixels(chunk.end - chunk.first);
}

static void count_runs(const sk_image *image, sk_strip *strip, sk_range chunk) {
    count_chunk(image, strip, chunk);
}

// Joins two runs of one strip, and returns whether that ended a root. Trees are shallow, so a fixed
// climb nearly always finds both roots, and spares the mispredicted branches of a search.
SK_INLINE bool join_within(sk_id *parent, sk_id here, sk_id there) {
    const sk_id a = parent[parent[parent[here]]], b = parent[parent[parent[there]]];
    sk_id earlier = SK_MIN(a, b);
    const sk_id later = SK_MAX(a, b);
    bool ended = a != b;
    if (__builtin_expect(parent[later] == later, true))
        parent[later] = earlier;
    else
        ended = sk_unite((sk_forest){parent}, a, b, &earlier) != SK_NO_ID;
    parent[here] = parent[there] = earlier;
    return ended;
}

// With a strip, all the runs are in it.
static void join_links(const links *found, const scope *in, sk_strip *strip) {
    sk_pixel_list list;
    const uint32_t count = list_links(list, found);
    const sk_masks masks = in->image->masks;
    const int64_t first = in->chunk.first * SK_WORD_PIXELS, targets = first - found->distance;
    sk_id *parent = in->image->parent;
    uint64_t ended = 0;
    for (uint32_t i = 0; i < count; i++) {
        const sk_id here = sk_run_of(&masks, first + list[i]);
        const sk_id there = sk_run_of(&masks, targets + list[i]);
        if (strip)
            ended += join_within(parent, here, there);
        else if (parent[here] != parent[there])
            SK_SIZED(sk_join_across)(in->image, parent[here], parent[there]);
    }
    if (strip) strip->roots -= ended;
}

// The links to the row above: straight, and to the left and the right.
typedef struct {
    links up, left, right;
} upward_links;

// Each new run starts out with the parent of a run above, if it touches one in the word where it
// starts. That link is its hook. Most links are hooks, which need no search for roots.
typedef struct {
    _Alignas(64) sk_mask stops[SK_CHUNK_WORDS], early[SK_CHUNK_WORDS]; // as in hook_word
    links hooks, starts_above;
} hooking;

SK_INLINE void find_starts_above(links *starts, const scope *in) {
    const sk_masks masks = in->image->masks;
    const int64_t row = masks.steps[SK_Y];
    if (begin_links(starts, in, row)) FILL_LINKS(starts, in, starts_at(&masks, word, -row));
}

// Takes each new run's first link upward. A hook is noted at a pixel whose latest run is the new
// one, under a pixel whose latest run is the target. So a link to the right moves one pixel on,
// unless another run starts there. Where another run starts above a link to the left, the hook is
// early, or not taken.
SK_INLINE void choose_hooks(hooking *chosen, upward_links *found, const scope *in, bool by_words) {
    const sk_masks masks = in->image->masks;
    const sk_range chunk = in->chunk;
    chosen->starts_above.busy = 0;
    if (by_words || in->image->compares) find_starts_above(&chosen->starts_above, in);
    sk_mask up_busy = 0, left_busy = 0, right_busy = 0, hooks_busy = 0;
    for (int64_t i = 0; i < chunk.end - chunk.first; i += LANES) {
        const lanes starts = starts_at(&masks, chunk.first + i, 0);
        const lanes starts_above = busy_lanes(&chosen->starts_above, i);
        lanes up = busy_lanes(&found->up, i), left = busy_lanes(&found->left, i),
              right = busy_lanes(&found->right, i);
        const lanes usable_left = left & ~(by_words ? starts_above & 1 : starts_above);
        const lanes usable_right = right << 1 & ~starts;
        const lanes usable = up | usable_left | usable_right;
        const lanes ends = usable | starts >> 1 | SK_LAST_PIXEL;
        const lanes stops = (~ends + starts) & ends, hooks = stops & usable;
        if (by_words) {
            *(lanes *)&chosen->starts_above.pixels[i] = starts_above;
            *(lanes *)&chosen->stops[i] = stops;
            *(lanes *)&chosen->early[i] = hooks & left & starts_above;
        }
        hooks_busy |= put_lanes(&chosen->hooks, i, hooks);
        up_busy |= put_lanes(&found->up, i, up & ~hooks);
        left_busy |= put_lanes(&found->left, i, left & ~hooks);
        right_busy |= put_lanes(&found->right, i, right & ~((hooks & usable_right) >> 1));
    }
    chosen->hooks.busy = hooks_busy;
    found->up.busy = up_busy;
    found->left.busy = left_busy;
    found->right.busy = right_busy;
}

// For words with many runs. `busy` marks those with any. Returns the number of hooks.
static uint32_t hook_by_words(upward_links *found, const scope *in, sk_mask busy) {
    hooking chosen;
    choose_hooks(&chosen, found, in, true);
    const sk_masks masks = in->image->masks;
    const int64_t first = in->chunk.first, row = masks.steps[SK_Y], origin = in->first_target;
    sk_id *parent = in->image->parent;
    uint32_t hooked = 0;
    FOR_EACH_BUSY(i, busy) {
        const int64_t word = first + (int64_t)i;
        const uint64_t above = SK_MAX(word * SK_WORD_PIXELS - row, origin);
        const sk_mask earlier = sk_starts_in(&masks, above / SK_WORD_PIXELS) &
                                (((sk_mask)1 << above % SK_WORD_PIXELS) - 1);
        const hook_word hook = {masks.before[word] + 1,
                                masks.before[above / SK_WORD_PIXELS] + count_bits(earlier),
                                chosen.starts_above.pixels[i],
                                chosen.stops[i],
                                chosen.hooks.pixels[i],
                                chosen.early[i]};
        if (row >= SK_WORD_PIXELS)
            hook_many(parent, &hook);
        else
            hook_runs(parent, &hook);
        hooked += count_bits(hook.hooks);
    }
    return hooked;
}

// For words with few. The chunk's runs are first_run..end_run-1.
static uint32_t hook_by_list(upward_links *found, const scope *in, sk_id first_run, sk_id end_run) {
    hooking chosen;
    choose_hooks(&chosen, found, in, false);
    enum { FILLED_RUNS = 32 }; // at a time, into the spare ones if need be
    sk_pixel_list list;
    const uint32_t count = list_links(list, &chosen.hooks);
    const sk_masks masks = in->image->masks;
    const int64_t first = in->chunk.first * SK_WORD_PIXELS, above = first - masks.steps[SK_Y];
    sk_id *parent = in->image->parent;
    for (sk_id run = first_run; run < end_run; run += FILLED_RUNS)
        for (sk_id i = 0; i < FILLED_RUNS; i++) (parent + run)[i] = run + i;
    for (uint32_t i = 0; i < count; i++)
        parent[sk_run_of(&masks, first + list[i])] = parent[sk_run_of(&masks, above + list[i])];
    return count;
}

// Gives the chunk's new runs, which start in the `busy` words, their first parents.
static void hook_chunk(upward_links *found, const scope *in, sk_strip *strip, sk_mask busy) {
    const sk_id first_run = in->image->masks.before[in->chunk.first] + 1;
    const uint32_t runs = strip->end_run - first_run;
    const uint32_t hooks = runs >= MANY_RUNS * count_bits(busy)
                               ? hook_by_words(found, in, busy)
                               : hook_by_list(found, in, first_run, strip->end_run);
    strip->roots += runs - hooks;
}

SK_INLINE void join_diagonal(const scope *in, sk_strip *strip, int z, int y, int x, bool by_value) {
    links found;
    find_diagonal_links(&found, in, z, y, x, by_value);
    if (found.busy) join_links(&found, in, strip);
}

SK_INLINE void link_behind(const scope *in, sk_strip *strip, bool by_value) {
    links found;
    find_links_behind(&found, in, by_value);
    if (found.busy) join_links(&found, in, strip);
    if (in->image->labelling->connectivity < 2) return;
    join_diagonal(in, strip, -1, 0, -1, by_value);
    join_diagonal(in, strip, -1, 0, 1, by_value);
    join_diagonal(in, strip, -1, -1, 0, by_value);
    join_diagonal(in, strip, -1, 1, 0, by_value);
    if (in->image->labelling->connectivity < 3) return;
    join_diagonal(in, strip, -1, -1, -1, by_value);
    join_diagonal(in, strip, -1, -1, 1, by_value);
    join_diagonal(in, strip, -1, 1, -1, by_value);
    join_diagonal(in, strip, -1, 1, 1, by_value);
}

SK_INLINE void link_chunk_as(const scope *in, sk_strip *strip, sk_mask new_runs, bool by_value) {
    const sk_image_batch *batch = in->image->batch;
    upward_links found;
    found.up.busy = found.left.busy = found.right.busy = 0;
    if (batch->height > 1) find_links_up(&found.up, in, by_value);
    if (batch->height > 1 && in->image->labelling->connectivity > 1) {
        find_diagonal_links(&found.left, in, 0, -1, -1, by_value);
        find_diagonal_links(&found.right, in, 0, -1, 1, by_value);
    }
    if (new_runs) hook_chunk(&found, in, strip, new_runs);
    if (found.up.busy) join_links(&found.up, in, strip);
    if (found.left.busy) join_links(&found.left, in, strip);
    if (found.right.busy) join_links(&found.right, in, strip);
    if (batch->depth > 1) link_behind(in, strip, by_value);
}

// `new_runs` marks the words whose runs have no parents yet. `strip` is as for join_links.
static void link_chunk(const scope *in, sk_strip *strip, sk_mask new_runs) {
    if (in->image->compares)
        link_chunk_as(in, strip, new_runs, true);
    else
        link_chunk_as(in, strip, new_runs, false);
}

static void link_strip(const sk_image *image, sk_strip *strip) {
    const sk_range words = strip->words;
    SK_FOR_EACH_CHUNK(chunk, words) {
        const scope in = {image, chunk, words.first * SK_WORD_PIXELS, image->pixels};
        const sk_mask new_runs = count_chunk(image, strip, chunk);
        if (new_runs || image->masks.foreground[chunk.first]) link_chunk(&in, strip, new_runs);
    }
}

static void link_seam(const sk_image *image, sk_strip *strip) {
    const int64_t reach = SK_CEIL_DIV(sk_reach_back(image->batch), SK_WORD_PIXELS);
    const sk_range words = {strip->words.first,
                            SK_MIN(strip->words.first + reach, strip->words.end)};
    if (strip->cuts_run) SK_SIZED(sk_join_across)(image, strip->first_run, strip[-1].end_run - 1);
    SK_FOR_EACH_CHUNK(chunk, words)
    link_chunk(&(scope){image, chunk, 0, words.first * SK_WORD_PIXELS}, NULL, 0);
}
