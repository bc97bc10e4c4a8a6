// The steps of labelling one image, in their order.
#pragma once

#include "core/status.h"
#include "label/cpu/canvas.h"
#include "label/cpu/image.h"
#include "label/cpu/tables.h"
#include "label/number.h"

// Nothing is left to release after a failure.
skerry_status SK_SIZED(sk_prepare_canvas)(sk_canvas *canvas, const sk_image_task *task);
void SK_SIZED(sk_release_canvas)(sk_canvas *canvas);

typedef void sk_strip_step(const sk_canvas *canvas, sk_strip *strip, void *argument);

// Runs a step on every strip, in parallel. It fails only if the call is interrupted.
skerry_status SK_SIZED(sk_for_each_strip)(const sk_canvas *canvas, sk_strip_step *step,
                                          void *argument);

// The same for steps that can take any range of words within a strip, and so use every thread.
typedef void sk_part_step(const sk_canvas *canvas, sk_range words);
skerry_status SK_SIZED(sk_for_each_part)(const sk_canvas *canvas, sk_part_step *step);

// The strips' parts are numbered in order.
sk_range SK_SIZED(sk_part_of)(const sk_canvas *canvas, size_t index);

// Leaves in `parent` the number of each run's value, as provisional labels in all strips but the
// first. The canvas's `components` stays 0.
skerry_status SK_SIZED(sk_number_values)(const sk_canvas *canvas, uint64_t *count);

// Links all runs, and leaves each run's label in `parent`.
skerry_status SK_SIZED(sk_find_components)(sk_canvas *canvas);

// Sets `relabel` to 0 for the components that are holes, and to 1 for the others.
skerry_status SK_SIZED(sk_find_holes)(sk_canvas *canvas, uint64_t *holes);

// Sets `relabel`, to drop what min_size and largest do not keep.
skerry_status SK_SIZED(sk_filter_components)(sk_canvas *canvas, uint64_t *kept);

// Sets `relabel` to the index of each component's first pixel.
skerry_status SK_SIZED(sk_find_first_pixels)(sk_canvas *canvas);

skerry_status SK_SIZED(sk_measure_components)(const sk_canvas *canvas, sk_regions *regions);

// Fills each hole that has one value all around it.
skerry_status SK_SIZED(sk_fill_holes)(const sk_canvas *canvas);

// These write the output once the labels are final: the input as it is, the canvas's `filling`
// where the label is 0, and both in turn.
void SK_SIZED(sk_copy_all)(const sk_canvas *canvas, sk_range words);
void SK_SIZED(sk_fill_dropped)(const sk_canvas *canvas, sk_range words);
void SK_SIZED(sk_copy_kept)(const sk_canvas *canvas, sk_range words);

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

// A run, or as much of it as lies in one chunk.
typedef struct {
    sk_id id;
    int64_t pixel, length;
} sk_run;

// The number of the first run that list_runs gives for a chunk.
SK_INLINE sk_id sk_first_listed(const sk_canvas *canvas, sk_range chunk) {
    return canvas->masks.before[chunk.first] + !(canvas->masks.joined[SK_X][chunk.first] & 1);
}

typedef struct {
    const sk_run_list *list;
    int64_t first_pixel;
    sk_id first_id;
    size_t count, next;
} sk_walk;

SK_INLINE sk_walk sk_walk_chunk(const sk_canvas *canvas, sk_range chunk, sk_run_list *list) {
    return (sk_walk){list, chunk.first * SK_WORD_PIXELS, sk_first_listed(canvas, chunk),
                     canvas->kernels->list_runs(canvas, chunk, list)};
}

SK_INLINE sk_run sk_current_run(const sk_walk *walk) {
    const int64_t first = walk->list->firsts[walk->next], last = walk->list->lasts[walk->next];
    return (sk_run){walk->first_id + (sk_id)walk->next, walk->first_pixel + first,
                    last + 1 - first};
}

// Loops over the runs in some words of one strip. Once in a block.
#define SK_FOR_EACH_RUN(run, canvas, words)                                                        \
    sk_run_list run_list;                                                                          \
    sk_run run;                                                                                    \
    SK_FOR_EACH_CHUNK(walked, words)                                                               \
    for (sk_walk walk = sk_walk_chunk(canvas, walked, &run_list);                                  \
         walk.next < walk.count && ((run) = sk_current_run(&walk), true); walk.next++)

SK_INLINE uint64_t sk_input_at(const sk_canvas *canvas, sk_point at) {
    const char *element = sk_address_of(canvas, &canvas->stack->input, at);
    return sk_canonical(&canvas->settings->rule,
                        sk_load_bits(element, canvas->settings->input_size));
}

// Only for labelling by value. Equal values give equal bits.
SK_INLINE uint64_t sk_element_at(const sk_canvas *canvas, int64_t pixel) {
    const uint32_t size = canvas->settings->input_size;
    return sk_load_bits(canvas->elements + pixel * size, size);
}
