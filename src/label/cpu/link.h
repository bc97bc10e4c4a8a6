// Joins the runs that touch, within a strip and between strips.
#pragma once

#include "label/cpu/contacts.h"

// Below a row with at least this many runs a word, vectors beat the loop over runs.
enum { MANY_RUNS = 2 };

// Returns the words in which runs start.
SK_INLINE sk_mask count_chunk(const sk_canvas *canvas, sk_strip *strip, sk_range chunk) {
    const sk_masks masks = canvas->masks;
    sk_id last = strip->end_run - 1;
    for (int64_t word = chunk.first; word < chunk.end; word++) {
        masks.before[word] = last;
        last += count_bits(sk_starts_in(&masks, word));
    }
    strip->end_run = last + 1;
    sk_mask busy = 0;
    for (int64_t word = chunk.first; word < chunk.end; word += LANES)
        busy |= nonzero_lanes(lanes_at(masks.foreground, word, 0) &
                              ~lanes_at(masks.joined[SK_X], word, 0))
                << (word - chunk.first);
    return busy & sk_first_pixels(chunk.end - chunk.first);
}

static void count_runs(const sk_canvas *canvas, sk_strip *strip, sk_range words) {
    SK_FOR_EACH_CHUNK(chunk, words) count_chunk(canvas, strip, chunk);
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
    uint32_t count = 0;
    FOR_EACH_BUSY(i, found->busy) count += list_pixels(list + count, found->pixels[i], i);
    const sk_masks masks = in->canvas->masks;
    const int64_t first = in->chunk.first * SK_WORD_PIXELS, targets = first - found->distance;
    sk_id *parent = in->canvas->parent;
    uint64_t ended = 0;
    for (uint32_t i = 0; i < count; i++) {
        const sk_id here = sk_run_of(&masks, first + list[i]);
        const sk_id there = sk_run_of(&masks, targets + list[i]);
        if (strip)
            ended += join_within(parent, here, there);
        else if (parent[here] != parent[there])
            SK_SIZED(sk_join_across)(in->canvas, parent[here], parent[there]);
    }
    if (strip) strip->roots -= ended;
}

// The links to the row above: straight, and to the left and the right.
typedef struct {
    links up, left, right;
} upward_links;

// What hook_runs needs for each word of a chunk.
typedef struct {
    _Alignas(64) sk_mask stops[SK_CHUNK_WORDS], hooks[SK_CHUNK_WORDS], early[SK_CHUNK_WORDS];
    links starts_above;
} hooking;

// Takes each new run's first link upward, if it has one in the word where it starts. A link to the
// right is noted one pixel on, under its target, unless another run starts there.
SK_INLINE void choose_hooks(hooking *chosen, upward_links *found, const scope *in) {
    const sk_masks masks = in->canvas->masks;
    const sk_range chunk = in->chunk;
    const int64_t row = masks.steps[SK_Y];
    links *above = &chosen->starts_above;
    if (in->canvas->stack->height > 1 && begin_links(above, in, row))
        FILL_LINKS(above, in,
                   lanes_at(masks.foreground, word, -row) &
                       ~lanes_at(masks.joined[SK_X], word, -row));
    else
        above->busy = 0;
    sk_mask up_busy = 0, left_busy = 0, right_busy = 0;
    for (int64_t i = 0; i < chunk.end - chunk.first; i += LANES) {
        const lanes starts = lanes_at(masks.foreground, chunk.first + i, 0) &
                             ~lanes_at(masks.joined[SK_X], chunk.first + i, 0);
        const lanes starts_above = *(lanes *)&above->pixels[i] = busy_lanes(above, i);
        lanes up = busy_lanes(&found->up, i), left = busy_lanes(&found->left, i),
              right = busy_lanes(&found->right, i);
        const lanes usable_right = right << 1 & ~starts & starts_above;
        const lanes usable = up | (left & ~(starts_above & 1)) | usable_right;
        const lanes ends = usable | starts >> 1 | SK_LAST_PIXEL;
        const lanes stops = *(lanes *)&chosen->stops[i] = (~ends + starts) & ends;
        const lanes hooks = *(lanes *)&chosen->hooks[i] = stops & usable;
        *(lanes *)&chosen->early[i] = hooks & left & starts_above;
        *(lanes *)&found->up.pixels[i] = up &= ~hooks;
        *(lanes *)&found->left.pixels[i] = left &= ~hooks;
        *(lanes *)&found->right.pixels[i] = right &= ~((hooks & usable_right) >> 1);
        up_busy |= nonzero_lanes(up) << i;
        left_busy |= nonzero_lanes(left) << i;
        right_busy |= nonzero_lanes(right) << i;
    }
    found->up.busy = up_busy;
    found->left.busy = left_busy;
    found->right.busy = right_busy;
}

// Gives the chunk's new runs, which start in the `busy` words, their first parents.
static void hook_chunk(upward_links *found, const scope *in, sk_strip *strip, sk_mask busy) {
    hooking chosen;
    choose_hooks(&chosen, found, in);
    const sk_masks masks = in->canvas->masks;
    const int64_t first = in->chunk.first, row = masks.steps[SK_Y], origin = in->first_target;
    const uint64_t runs = strip->end_run - 1 - masks.before[first];
    // Vectors need the row above to lie in earlier words.
    const bool many = row >= SK_WORD_PIXELS && runs >= MANY_RUNS * count_bits(busy);
    sk_id *parent = in->canvas->parent;
    uint64_t hooked = 0;
    FOR_EACH_BUSY(i, busy) {
        const int64_t word = first + (int64_t)i;
        const uint64_t above = SK_MAX(word * SK_WORD_PIXELS - row, origin);
        const sk_mask earlier = sk_starts_in(&masks, above / SK_WORD_PIXELS) &
                                (((sk_mask)1 << above % SK_WORD_PIXELS) - 1);
        const hook_word hook = {masks.before[word] + 1,
                                masks.before[above / SK_WORD_PIXELS] + count_bits(earlier),
                                chosen.starts_above.pixels[i],
                                chosen.stops[i],
                                chosen.hooks[i],
                                chosen.early[i]};
        if (many)
            hook_many(parent, &hook);
        else
            hook_runs(parent, &hook, 2);
        hooked += count_bits(hook.hooks);
    }
    strip->roots += runs - hooked;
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
    if (in->canvas->settings->reach < 2) return;
    join_diagonal(in, strip, -1, 0, -1, by_value);
    join_diagonal(in, strip, -1, 0, 1, by_value);
    join_diagonal(in, strip, -1, -1, 0, by_value);
    join_diagonal(in, strip, -1, 1, 0, by_value);
    if (in->canvas->settings->reach < 3) return;
    join_diagonal(in, strip, -1, -1, -1, by_value);
    join_diagonal(in, strip, -1, -1, 1, by_value);
    join_diagonal(in, strip, -1, 1, -1, by_value);
    join_diagonal(in, strip, -1, 1, 1, by_value);
}

SK_INLINE void link_chunk_as(const scope *in, sk_strip *strip, sk_mask new_runs, bool by_value) {
    const sk_stack *stack = in->canvas->stack;
    upward_links found;
    found.up.busy = found.left.busy = found.right.busy = 0;
    if (stack->height > 1) find_links_up(&found.up, in, by_value);
    if (stack->height > 1 && in->canvas->settings->reach > 1) {
        find_diagonal_links(&found.left, in, 0, -1, -1, by_value);
        find_diagonal_links(&found.right, in, 0, -1, 1, by_value);
    }
    if (new_runs) hook_chunk(&found, in, strip, new_runs);
    if (found.up.busy) join_links(&found.up, in, strip);
    if (found.left.busy) join_links(&found.left, in, strip);
    if (found.right.busy) join_links(&found.right, in, strip);
    if (stack->depth > 1) link_behind(in, strip, by_value);
}

// `new_runs` marks the words whose runs have no parents yet. `strip` is as for join_links.
static void link_chunk(const scope *in, sk_strip *strip, sk_mask new_runs) {
    if (in->canvas->compares)
        link_chunk_as(in, strip, new_runs, true);
    else
        link_chunk_as(in, strip, new_runs, false);
}

static void link_strip(const sk_canvas *canvas, sk_strip *strip) {
    const sk_range words = strip->words;
    SK_FOR_EACH_CHUNK(chunk, words) {
        const scope in = {canvas, chunk, words.first * SK_WORD_PIXELS, canvas->pixels};
        const sk_mask new_runs = count_chunk(canvas, strip, chunk);
        if (new_runs || canvas->masks.foreground[chunk.first]) link_chunk(&in, strip, new_runs);
    }
}

static void link_seam(const sk_canvas *canvas, sk_strip *strip) {
    const int64_t reach = SK_CEIL_DIV(sk_reach_back(canvas->stack), SK_WORD_PIXELS);
    const sk_range words = {strip->words.first,
                            SK_MIN(strip->words.first + reach, strip->words.end)};
    if (strip->cuts_run) SK_SIZED(sk_join_across)(canvas, strip->first_run, strip[-1].end_run - 1);
    SK_FOR_EACH_CHUNK(chunk, words)
    link_chunk(&(scope){canvas, chunk, 0, words.first * SK_WORD_PIXELS}, NULL, 0);
}
