// Joins the runs of a row to those of its neighbours.
#pragma once

#include "label/cpu/pack.h"

// What links two rows, from chunk to chunk.
typedef struct {
    sk_reader here, there;
    sk_row row;
    bool diagonal;
} row_pair;

// How a pass over a pair of rows treats their contacts.
typedef enum {
    HOOK_FEW,  // the row is new: its runs get their first parents
    HOOK_MANY, // the same, below a row with many runs
    JOIN,
    JOIN_UNCOVERED // leaves out what sk_drop_implied allows
} pass_kind;

typedef struct {
    const sk_canvas *canvas;
    sk_strip *strip; // NULL when the rows may lie in different strips
    key_buffer own_keys, other_keys;
    sk_contacts equal[CHUNK_WORDS];
    sk_mask covered[CHUNK_WORDS];
} linker;

// Returns how many roots were lost, if the runs are all in `strip`.
SK_INLINE sk_id join_links(const linker *state, sk_links links, const sk_word *here,
                           const sk_word *there) {
    sk_id *parent = state->canvas->parent;
    sk_id lost = 0;
    while (sk_has_links(&links)) {
        const sk_link link = sk_take_link(&links, here, there);
        const sk_id a = parent[link.here], b = parent[link.there];
        if (a == b) continue;
        if (state->strip)
            lost += sk_unite((sk_forest){parent}, a, b, &(sk_id){0}) != SK_NO_ID;
        else
            sk_join_runs(state->canvas, a, b);
    }
    return lost;
}

SK_INLINE void link_words(linker *state, row_pair *pair, int64_t first, int64_t words,
                          pass_kind kind, bool by_value) {
    sk_id *parent = state->canvas->parent;
    sk_reader own = pair->here, other = pair->there;
    const sk_word *here = &own.word, *there = &other.word;
    const bool diagonal = pair->diagonal;
    sk_id lost = 0;
    for (int64_t i = 0; i < words; i++) {
        sk_read_word(&own, first + i, by_value);
        sk_read_word(&other, first + i, by_value);
        sk_contacts contacts = sk_find_contacts(here, there, diagonal);
        sk_mask overlap = here->foreground & there->foreground;
        if (by_value) {
            overlap &= state->equal[i].straight;
            contacts.straight &= overlap;
            contacts.behind &= state->equal[i].behind;
            contacts.ahead &= state->equal[i].ahead;
        }
        if (kind == JOIN) state->covered[i] = overlap;
        if (kind == JOIN_UNCOVERED)
            contacts = sk_drop_implied(contacts, here, there, overlap, state->covered[i]);
        sk_links links = sk_sort_contacts(contacts, here, there, by_value);

        if (kind == HOOK_MANY || (kind == HOOK_FEW && here->starts)) {
            const sk_mask stops =
                sk_next_stop(here->starts, links.plain | here->starts >> 1 | SK_LAST_PIXEL);
            const sk_mask hooks = stops & links.plain;
            if (kind == HOOK_MANY)
                hook_many(parent, here, there, stops, hooks);
            else
                hook_runs(parent, here, there, stops, hooks, 2);
            links.plain ^= hooks;
            lost += count_bits(hooks);
        }
        lost += join_links(state, links, here, there);
    }
    if (state->strip) state->strip->roots -= lost;
    pair->here = own;
    pair->there = other;
}

static void link_chunk(linker *state, row_pair *pair, const char *keys, int64_t first,
                       int64_t words, pass_kind kind) {
    const sk_settings *settings = state->canvas->settings;
    if (settings->by_value) {
        const char *others = chunk_keys(state->canvas, pair->row, first, words, &state->other_keys);
        WITH_CONSTANT_SIZE(settings->input_size, compare_words, keys, others, words, pair->diagonal,
                           state->equal)
    }
#define LINK_AS(constant)                                                                          \
    case constant:                                                                                 \
        if (settings->by_value)                                                                    \
            link_words(state, pair, first, words, constant, true);                                 \
        else                                                                                       \
            link_words(state, pair, first, words, constant, false);                                \
        break;
    switch (kind) {
        LINK_AS(HOOK_FEW)
        LINK_AS(HOOK_MANY)
        LINK_AS(JOIN)
        LINK_AS(JOIN_UNCOVERED)
    }
}

// Below a row with at least this many runs a word, vectors beat the loop over runs.
enum { MANY_RUNS = 2 };

// Links a row to the neighbours in `which`. With a strip, the row is new, and its runs are numbered
// from the strip's end.
SK_INLINE void link_neighbours(linker *state, sk_row row, uint32_t which) {
    const sk_canvas *canvas = state->canvas;
    sk_strip *strip = state->strip;
    const sk_id first_run = strip ? strip->end_run : sk_first_run(canvas, row.index);
    row_pair pairs[SK_NEIGHBOURS];
    pass_kind kinds[SK_NEIGHBOURS];
    int count = 0;
    bool covering = false;
    for (int n = 0; which >> n; n++) {
        const sk_neighbour found =
            sk_find_neighbour(canvas->stack, canvas->settings->reach, row.z, row.y, n);
        const sk_row other = sk_row_of(canvas, found);
        if (!(which >> n & 1) || !found.exists ||
            (strip && (found.wrapped || other.index < strip->first_row)))
            continue;
        const sk_id other_run = sk_first_run(canvas, other.index);
        pairs[count] =
            (row_pair){sk_read_row(canvas, row.index, first_run),
                       sk_read_row(canvas, other.index, other_run), other, found.diagonal};
        kinds[count] = covering ? JOIN_UNCOVERED : JOIN;
        if (strip && !count)
            kinds[count] =
                n == SK_UP && (int64_t)(first_run - other_run) >= MANY_RUNS * canvas->words
                    ? HOOK_MANY
                    : HOOK_FEW;
        covering |= n == SK_BEHIND && kinds[count] == JOIN;
        count++;
    }
    for (int64_t first = 0; count && first < canvas->words; first += CHUNK_WORDS) {
        const int64_t words = SK_MIN(CHUNK_WORDS, canvas->words - first);
        const char *keys = canvas->settings->by_value
                               ? chunk_keys(canvas, row, first, words, &state->own_keys)
                               : NULL;
        for (int i = 0; i < count; i++) link_chunk(state, &pairs[i], keys, first, words, kinds[i]);
    }
    if (!strip) return;
    strip->end_run = count ? sk_end_run(&pairs[0].here) : sk_skip_row(canvas, row.index, first_run);
    for (sk_id run = first_run; !count && run < strip->end_run; run++) canvas->parent[run] = run;
    strip->roots += strip->end_run - first_run;
}

static void link_strip(const sk_canvas *canvas, sk_strip *strip) {
    linker state;
    state.canvas = canvas;
    state.strip = strip;
    const int64_t group = sk_is_narrow(canvas) ? SK_NARROW_ROW_GROUP : 1;
    SK_FOR_EACH_ROW(row, canvas, strip) {
        if (group == 1)
            canvas->first_runs[row.index] = strip->end_run;
        else if (row.index % SK_NARROW_ROW_GROUP == 0)
            canvas->first_runs[row.index / SK_NARROW_ROW_GROUP] = strip->end_run;
        pack_row(canvas, row, &state.own_keys);
        if (row.z)
            link_neighbours(&state, row, (1 << SK_NEIGHBOURS) - 1);
        else
            link_neighbours(&state, row, 1 << SK_UP);
    }
}

static void link_row(const sk_canvas *canvas, sk_row row, uint32_t which) {
    linker state;
    state.canvas = canvas;
    state.strip = NULL;
    link_neighbours(&state, row, which);
}
