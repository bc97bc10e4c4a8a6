// Joins the runs of a row to those of its neighbours.
#pragma once

#include "label/cpu/pack.h"

// A row's masks and keys for the current chunk. A neighbour that is missing has empty masks.
typedef struct {
    const sk_mask *foreground, *starts;
    const char *keys;
    sk_word word;
} cursor;

// Room for the chunks that cannot be read where they are: one for each neighbour, and the row's
// own.
typedef struct {
    key_buffer keys[SK_NEIGHBOURS + 1];
    sk_mask narrow[SK_NEIGHBOURS + 1][2];
} chunk_buffers;

enum { OWN = SK_NEIGHBOURS };

// Below a row with at least this many runs a word, vectors beat the loop over runs.
enum { MANY_RUNS = 2 };

// `size` is that of an element when labelling by value, and otherwise 0.
SK_INLINE void seek(cursor *at, const sk_canvas *canvas, sk_row row, int64_t first, int64_t words,
                    chunk_buffers *buffers, int slot, uint32_t size) {
    const size_t offset = row.index * canvas->row_bytes;
    if (sk_is_narrow(canvas)) {
        buffers->narrow[slot][0] = canvas->foreground[offset];
        buffers->narrow[slot][1] = canvas->starts[offset];
        at->foreground = &buffers->narrow[slot][0];
        at->starts = &buffers->narrow[slot][1];
    } else {
        at->foreground = (const sk_mask *)(canvas->foreground + offset) + first;
        at->starts = (const sk_mask *)(canvas->starts + offset) + first;
    }
    at->keys = size ? chunk_keys(canvas, row, first, words, &buffers->keys[slot]) : NULL;
}

SK_INLINE void step(cursor *at, int64_t i, uint32_t size) {
    sk_next_word(&at->word, at->foreground[i], size ? at->starts[i] : 0, size);
}

// The pixels of word `i` that are joined to the same pixel of the other row.
SK_INLINE sk_mask overlap_of(const cursor *here, const cursor *there, int64_t i, uint32_t size) {
    const sk_mask both = here->word.foreground & there->word.foreground;
    return size ? both & equal_bits(here->keys + i * 64 * size, there->keys + i * 64 * size, size)
                : both;
}

// Finishes a word's contacts. By value, few diagonal ones are left to compare by now.
SK_INLINE sk_links links_of(sk_contacts contacts, const cursor *here, const cursor *there,
                            int64_t i, uint32_t size) {
    if (size && __builtin_expect((contacts.behind | contacts.ahead) != 0, false)) {
        const char *own = here->keys + i * 64 * size, *other = there->keys + i * 64 * size;
        contacts.behind &= equal_bits(own, other - size, size);
        contacts.ahead &= equal_bits(own - size, other, size);
    }
    return sk_sort_contacts(contacts, &here->word, &there->word, size);
}

SK_INLINE sk_contacts contacts_of(const cursor *here, const cursor *there, sk_mask overlap,
                                  bool diagonal, uint32_t size) {
    const sk_contacts contacts = sk_find_contacts(&here->word, &there->word, diagonal);
    return size ? sk_apply_overlap(contacts, overlap) : contacts;
}

// With a strip, all the runs are in it.
SK_INLINE void join_links(const sk_canvas *canvas, sk_strip *strip, sk_links links,
                          const cursor *here, const cursor *there) {
    while (__builtin_expect(sk_has_links(&links), false)) {
        const sk_link link = sk_take_link(&links, &here->word, &there->word);
        const sk_id a = canvas->parent[link.here], b = canvas->parent[link.there];
        if (a != b) sk_join_runs(canvas, strip, a, b);
    }
}

// Gives the word's new runs their first parents, and takes those links away. Returns how many.
SK_INLINE uint32_t hook_word(sk_id *parent, sk_links *links, const sk_word *here,
                             const sk_word *there, bool many) {
    const sk_mask stops =
        sk_next_stop(here->starts, links->plain | here->starts >> 1 | SK_LAST_PIXEL);
    const sk_mask hooks = stops & links->plain;
    if (many)
        hook_many(parent, here, there, stops, hooks);
    else
        hook_runs(parent, here, there, stops, hooks, 2);
    links->plain ^= hooks;
    return count_bits(hooks);
}

// Links a word to the plane behind. A pixel that is joined to the one above it has most of that
// one's links already; sk_drop_implied has the idea.
SK_INLINE void link_behind(const sk_canvas *canvas, sk_strip *strip, const cursor *rows, int64_t i,
                           sk_mask joined_up, uint32_t size) {
    const uint32_t reach = canvas->settings->reach;
    const cursor *here = &rows[OWN];
    const sk_mask joined_behind = overlap_of(here, &rows[SK_BEHIND], i, size);
    sk_contacts contacts = contacts_of(here, &rows[SK_BEHIND], joined_behind, reach > 1, size);
    const sk_mask covered =
        reach > 1 ? joined_up : joined_up & overlap_of(here, &rows[SK_BEHIND_UP], i, size);
    const sk_contacts left =
        sk_drop_implied(contacts, &here->word, &rows[SK_BEHIND].word, joined_behind, covered);
    contacts.straight = left.straight;
    join_links(canvas, strip,
               links_of(reach == 3 ? left : contacts, here, &rows[SK_BEHIND], i, size), here,
               &rows[SK_BEHIND]);
    if (reach == 1) return;

#pragma GCC unroll 2
    for (int n = SK_BEHIND_UP; n <= SK_BEHIND_DOWN; n++) {
        const sk_mask implied = n == SK_BEHIND_UP ? joined_behind | joined_up : joined_behind;
        const sk_mask overlap = overlap_of(here, &rows[n], i, size);
        contacts = sk_drop_implied(contacts_of(here, &rows[n], overlap, reach == 3, size),
                                   &here->word, &rows[n].word, overlap, implied);
        join_links(canvas, strip, links_of(contacts, here, &rows[n], i, size), here, &rows[n]);
    }
}

// Links a row to those of its first `neighbours` neighbours whose bits are set in `which`. With a
// strip, the row is new: its runs are numbered from the strip's end, and only neighbours within the
// strip count.
SK_INLINE void link_neighbours(const sk_canvas *canvas, sk_strip *strip, sk_row row, uint32_t which,
                               chunk_buffers *buffers, int neighbours, uint32_t size) {
    static const sk_mask nothing[CHUNK_WORDS];
    const sk_id first_run = strip ? strip->end_run : sk_first_run(canvas, row.index);
    const bool diagonal = canvas->settings->reach > 1;
    sk_id *parent = canvas->parent;
    cursor rows[SK_NEIGHBOURS + 1];
    sk_row others[SK_NEIGHBOURS];
    rows[OWN].word = (sk_word){.before = first_run - 1};
#pragma GCC unroll 4
    for (int n = 0; n < neighbours; n++) {
        const sk_neighbour found = sk_find_neighbour(canvas->stack, 3, row.z, row.y, n);
        others[n] = sk_row_of(canvas, found);
        if (!found.exists || (strip && (found.wrapped || others[n].index < strip->first_row)))
            which &= ~(1u << n);
        rows[n].word = (sk_word){
            .before = (which >> n & 1 ? sk_first_run(canvas, others[n].index) : first_run) - 1};
    }
    const bool many =
        (int64_t)(rows[OWN].word.before - rows[SK_UP].word.before) >= MANY_RUNS * canvas->words;
    uint64_t hooked = 0;
    for (int64_t first = 0; first < canvas->words; first += CHUNK_WORDS) {
        const int64_t words = SK_MIN(CHUNK_WORDS, canvas->words - first);
        seek(&rows[OWN], canvas, row, first, words, buffers, OWN, size);
#pragma GCC unroll 4
        for (int n = 0; n < neighbours; n++) {
            rows[n].foreground = rows[n].starts = nothing;
            rows[n].keys = rows[OWN].keys;
            if (which >> n & 1) seek(&rows[n], canvas, others[n], first, words, buffers, n, size);
        }
        const cursor *here = &rows[OWN], *up = &rows[SK_UP];
        for (int64_t i = 0; i < words; i++) {
            step(&rows[OWN], i, size);
#pragma GCC unroll 4
            for (int n = 0; n < neighbours; n++) step(&rows[n], i, size);
            if (!many && !(here->word.foreground | here->word.west)) continue;
            const sk_mask joined_up = overlap_of(here, up, i, size);
            sk_links links =
                links_of(contacts_of(here, up, joined_up, diagonal, size), here, up, i, size);
            if (strip) hooked += hook_word(parent, &links, &here->word, &up->word, many);
            join_links(canvas, strip, links, here, up);
            // Across a periodic border, the row above could be leaning on this one in turn.
            if (neighbours > 1) link_behind(canvas, strip, rows, i, strip ? joined_up : 0, size);
        }
    }
    if (!strip) return;
    strip->end_run = rows[OWN].word.before + count_bits(rows[OWN].word.starts) + 1;
    strip->roots += strip->end_run - first_run - hooked;
}

// Packs and links a strip's rows from `row` on. With `size` 0 they are linked as a mask, which is
// also right by value as long as only one value turns up. Returns the row at which that ends.
SK_INLINE sk_row link_rows(const sk_canvas *canvas, sk_strip *strip, sk_row row, uint32_t size) {
    chunk_buffers buffers;
    values_seen values = {0};
    for (; row.index < strip->end_row; row = sk_next_row(canvas, row)) {
        if (!sk_is_narrow(canvas))
            canvas->first_runs[row.index] = strip->end_run;
        else if (row.index % SK_NARROW_ROW_GROUP == 0)
            canvas->first_runs[row.index / SK_NARROW_ROW_GROUP] = strip->end_run;
        const packing kind = size                         ? PACK_VALUES
                             : canvas->settings->by_value ? PACK_ONE_VALUE
                                                          : PACK_MASK;
        if (!pack_row(canvas, row, &buffers.keys[OWN], &values, kind,
                      size ? size : canvas->settings->input_size))
            continue;
        if (values.others) break;
        if (row.z)
            link_neighbours(canvas, strip, row, ~0u, &buffers, SK_NEIGHBOURS, size);
        else
            link_neighbours(canvas, strip, row, ~0u, &buffers, 1, size);
    }
    return row;
}

static void link_strip(const sk_canvas *canvas, sk_strip *strip) {
    const sk_row rest = link_rows(canvas, strip, sk_row_at(canvas, strip->first_row), 0);
    if (rest.index == strip->end_row) return;
    WITH_CONSTANT_SIZE(canvas->settings->input_size, link_rows, canvas, strip, rest)
}

static void link_row(const sk_canvas *canvas, sk_row row, uint32_t which) {
    chunk_buffers buffers;
    if (canvas->settings->by_value) {
        WITH_CONSTANT_SIZE(canvas->settings->input_size, link_neighbours, canvas, NULL, row, which,
                           &buffers, SK_NEIGHBOURS)
    } else {
        link_neighbours(canvas, NULL, row, which, &buffers, SK_NEIGHBOURS, 0);
    }
}
