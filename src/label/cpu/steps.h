// The steps of labelling one image, in their order.
#pragma once

#include "label/cpu/canvas.h"
#include "label/cpu/image.h"

typedef void sk_strip_step(const sk_canvas *canvas, sk_strip *strip, void *argument);

// Runs a step on every strip, in parallel.
void SK_SIZED(sk_for_each_strip)(const sk_canvas *canvas, sk_strip_step *step, void *argument);

// Packs and links all rows, and leaves each run's label in `parent`.
skerry_status SK_SIZED(sk_find_components)(sk_canvas *canvas);

// Sets `relabel`, to drop what min_size and largest do not keep, or all that is not a hole.
skerry_status SK_SIZED(sk_filter_components)(sk_canvas *canvas, uint64_t *kept);

// Sets `relabel` to the index of each component's first pixel.
skerry_status SK_SIZED(sk_find_first_pixels)(sk_canvas *canvas);

skerry_status SK_SIZED(sk_measure_components)(const sk_canvas *canvas, sk_regions *regions);
skerry_status SK_SIZED(sk_fill_holes)(const sk_canvas *canvas);

// Copies the input of a strip whose labels are final, with the background where they are 0.
void SK_SIZED(sk_copy_kept)(const sk_canvas *canvas, const sk_strip *strip);

// Arrays that threads sum into have an entry for 0, for each component, and for each foreign label.
SK_INLINE size_t sk_tally_count(const sk_canvas *canvas) {
    return (size_t)canvas->components + 1 + canvas->foreign_count;
}

SK_INLINE size_t sk_tally_of(const sk_canvas *canvas, const sk_strip *strip, sk_id run) {
    const size_t label = canvas->parent[run];
    return label > canvas->components ? label + strip->foreign_before : label;
}

// Runs `statement` for each foreign label, with `part` its entry and `whole` its component's.
#define SK_FOR_EACH_FOREIGN(canvas, statement)                                                     \
    for (size_t s = 0, part = (size_t)(canvas)->components + 1; s < (canvas)->strip_count; s++)    \
        for (size_t f = 0; f < (canvas)->strips[s].foreign_count; f++, part++) {                   \
            const size_t whole = (canvas)->strips[s].foreign[f];                                   \
            statement;                                                                             \
        }

// Loops over a strip's runs, with `row` and `walk` saying where each is.
#define SK_FOR_EACH_RUN(canvas, strip)                                                             \
    sk_walk walk = {.run = (strip)->first_run - 1};                                                \
    SK_FOR_EACH_ROW(row, canvas, strip)                                                            \
    for (walk = sk_walk_row(canvas, row.index, walk.run + 1); sk_next_run(&walk, canvas);)

SK_INLINE uint64_t sk_input_at(const sk_canvas *canvas, sk_row row, int64_t x) {
    const sk_view *input = &canvas->stack->input;
    return sk_load_bits(sk_pixels_of(canvas, input, row) + x * input->strides[SK_X],
                        canvas->settings->input_size);
}

SK_INLINE uint64_t sk_key_at(const sk_canvas *canvas, sk_row row, int64_t x) {
    return sk_key(&canvas->settings->rule, sk_input_at(canvas, row, x),
                  canvas->settings->input_size);
}
