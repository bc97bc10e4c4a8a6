// One image as the CPU labels it: its masks, its forest of runs, and the strips that threads take.
#pragma once

#include "label/plan.h"
#include "label/runs.h"

#include <string.h>

// Vector loads and stores reach this far past a strip's last run.
enum { SK_SPARE_RUNS = 96 };

// A row of up to 8 pixels keeps its mask in one byte. Then only every 8th row notes its first run,
// so that scratch stays in proportion to the pixels.
enum { SK_NARROW_WIDTH = 8, SK_NARROW_ROW_GROUP = 8 };

// Consecutive rows, and their runs.
typedef struct {
    _Alignas(64) int64_t first_row;
    int64_t end_row;
    sk_id first_run, end_run;
    uint64_t roots;
    sk_id first_label;

    // Runs whose root is in an earlier strip get provisional labels above the image's count, so
    // that no two threads share a label. Entry j is the true label of `components + 1 + j`.
    sk_id *foreign;
    size_t foreign_count, foreign_capacity;
    size_t foreign_before; // how many the earlier strips have
    bool out_of_memory;
} sk_strip;

typedef struct sk_canvas {
    const sk_settings *settings;
    const sk_stack *stack;
    const struct sk_row_kernels *kernels;
    struct skerry_context *context;
    int threads;
    int64_t image; // within the stack
    int64_t rows, words;
    size_t row_bytes;
    bool streaming;
    uintptr_t keys_begin, keys_end; // the image, if it is contiguous integers; otherwise empty

    uint8_t *foreground, *starts; // a mask for each row; `starts` only by value
    sk_id *first_runs;
    sk_id *parent; // for each run; its label, once the forest is resolved

    sk_strip *strips;
    size_t strip_count;
    int64_t strip_rows;
    sk_id strip_runs; // run numbers that each strip has to itself
    sk_id components;
    size_t foreign_count;
    sk_id *relabel; // NULL, or what to paint for each label
} sk_canvas;

// x86 gathers take signed indices. With their top bit flipped, run numbers count from here.
#define SIGNED_BASE(parent) ((const int *)((uintptr_t)(parent) + ((uintptr_t)sizeof(sk_id) << 31)))

// A row and its coordinates.
typedef struct {
    int64_t index, z, y;
} sk_row;

// The steps whose speed depends on the instruction set.
typedef struct sk_row_kernels {
    // Packs a strip's rows, and joins the runs that touch within it.
    void (*link_strip)(const sk_canvas *canvas, sk_strip *strip);
    // Joins a packed row to the neighbours whose bits are set in `which`.
    void (*link_row)(const sk_canvas *canvas, sk_row row, uint32_t which);
    // Replaces parents by labels from `run` on, with `*next` the next root's label. Stops at the
    // strip's end, or at a run whose parent is in an earlier strip, and returns where.
    sk_id (*number_runs)(sk_id *parent, const sk_strip *strip, sk_id run, sk_id *next);
    // Writes labels, or a mask of those that are not 0.
    void (*paint_strip)(const sk_canvas *canvas, const sk_strip *strip);
} sk_row_kernels;

SK_INLINE sk_row sk_row_at(const sk_canvas *canvas, int64_t index) {
    const int64_t z = index < canvas->stack->height ? 0 : index / canvas->stack->height;
    return (sk_row){index, z, index - z * canvas->stack->height};
}

SK_INLINE sk_row sk_next_row(const sk_canvas *canvas, sk_row row) {
    return row.y + 1 < canvas->stack->height ? (sk_row){row.index + 1, row.z, row.y + 1}
                                             : (sk_row){row.index + 1, row.z + 1, 0};
}

#define SK_FOR_EACH_ROW(row, canvas, strip)                                                        \
    for (sk_row(row) = sk_row_at(canvas, (strip)->first_row); (row).index < (strip)->end_row;      \
         (row) = sk_next_row(canvas, row))

SK_INLINE sk_row sk_row_of(const sk_canvas *canvas, sk_neighbour other) {
    const int64_t z = (int64_t)other.z, y = (int64_t)other.y;
    return (sk_row){z * canvas->stack->height + y, z, y};
}

SK_INLINE char *sk_pixels_of(const sk_canvas *canvas, const sk_view *view, sk_row row) {
    return sk_row_address(view, canvas->image, row.z, row.y);
}

// Whether each image of a view is one block of memory in C order.
SK_INLINE bool sk_is_dense(const sk_stack *stack, const sk_view *view, int64_t size) {
    return view->strides[SK_X] == size &&
           (stack->height == 1 || view->strides[SK_Y] == stack->width * size) &&
           (stack->depth == 1 || view->strides[SK_Z] == stack->height * stack->width * size);
}

SK_INLINE bool sk_is_narrow(const sk_canvas *canvas) { return canvas->row_bytes == 1; }

// Reads a row's words from left to right.
typedef struct {
    const uint8_t *foreground, *starts;
    bool narrow;
    sk_word word; // the latest
} sk_reader;

SK_INLINE sk_reader sk_read_row(const sk_canvas *canvas, int64_t row, sk_id first_run) {
    const size_t offset = row * canvas->row_bytes;
    return (sk_reader){canvas->foreground + offset,
                       canvas->starts + offset,
                       sk_is_narrow(canvas),
                       {.before = first_run - 1}};
}

SK_INLINE sk_mask sk_load_mask(const uint8_t *row, int64_t index, bool narrow) {
    return narrow ? *row : ((const sk_mask *)row)[index];
}

// Moves on to the word to the right. `starts` counts only by value.
SK_INLINE void sk_next_word(sk_word *word, sk_mask foreground, sk_mask starts, bool by_value) {
    word->before += count_bits(word->starts);
    word->west = sk_west_of(foreground, word->foreground);
    word->foreground = foreground;
    word->starts = by_value ? starts : foreground & ~word->west;
}

SK_INLINE void sk_read_word(sk_reader *reader, int64_t index, bool by_value) {
    sk_next_word(&reader->word, sk_load_mask(reader->foreground, index, reader->narrow),
                 by_value ? sk_load_mask(reader->starts, index, reader->narrow) : 0, by_value);
}

// One past the last run that the reader has seen.
SK_INLINE sk_id sk_end_run(const sk_reader *reader) {
    return reader->word.before + count_bits(reader->word.starts) + 1;
}

SK_INLINE sk_id sk_skip_row(const sk_canvas *canvas, int64_t row, sk_id first_run) {
    sk_reader reader = sk_read_row(canvas, row, first_run);
    for (int64_t index = 0; index < canvas->words; index++)
        sk_read_word(&reader, index, canvas->settings->by_value);
    return sk_end_run(&reader);
}

SK_INLINE sk_id sk_first_run(const sk_canvas *canvas, int64_t row) {
    if (!sk_is_narrow(canvas)) return canvas->first_runs[row];
    // The group's masks make one word, of which the earlier rows' starts are counted.
    const int64_t earlier = row % SK_NARROW_ROW_GROUP;
    const sk_mask masks =
        *(const sk_mask *)(canvas->starts + row - earlier) & sk_first_pixels(8 * earlier);
    const sk_mask starts =
        canvas->settings->by_value ? masks : masks & ~(masks << 1 & 0xfefefefefefefefe);
    return canvas->first_runs[row / SK_NARROW_ROW_GROUP] + count_bits(starts);
}

// Joins two runs, and keeps the count of roots. `strip` is theirs, or NULL if they may be in any.
static __attribute__((noinline, unused)) void sk_join_runs(const sk_canvas *canvas, sk_strip *strip,
                                                           sk_id a, sk_id b) {
    sk_id adopter;
    const sk_id lost = sk_unite((sk_forest){canvas->parent}, a, b, &adopter);
    if (lost != SK_NO_ID) (strip ? strip : &canvas->strips[lost / canvas->strip_runs])->roots--;
}

// Walks over the runs of a row.
typedef struct {
    sk_reader ahead, behind; // of starts, and of ends
    sk_mask starts, ends;    // those of their words that are still to come
    int64_t start_words, end_words;
    int64_t x, end;
    sk_id run;
} sk_walk;

SK_INLINE sk_walk sk_walk_row(const sk_canvas *canvas, int64_t row, sk_id first_run) {
    const sk_reader reader = sk_read_row(canvas, row, first_run);
    return (sk_walk){.ahead = reader, .behind = reader, .run = first_run - 1};
}

// Moves to the next run, whose pixels are x..end-1. False at the row's end.
SK_INLINE bool sk_next_run(sk_walk *walk, const sk_canvas *canvas) {
    const bool by_value = canvas->settings->by_value;
    for (; !walk->starts; walk->starts = walk->ahead.word.starts) {
        if (walk->start_words == canvas->words) return false;
        sk_read_word(&walk->ahead, walk->start_words++, by_value);
    }
    while (!walk->ends && walk->end_words < canvas->words) {
        sk_read_word(&walk->behind, walk->end_words++, by_value);
        walk->ends = walk->behind.word.west & sk_breaks(&walk->behind.word);
    }
    walk->x = (walk->start_words - 1) * SK_WORD_PIXELS + lowest_bit_index(walk->starts);
    walk->end = walk->ends ? (walk->end_words - 1) * SK_WORD_PIXELS + lowest_bit_index(walk->ends)
                           : canvas->stack->width;
    walk->starts &= walk->starts - 1;
    walk->ends &= walk->ends - 1;
    walk->run++;
    return true;
}
