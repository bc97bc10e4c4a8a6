// The stages that work on one image's runs, in their order.
#pragma once

#include "core/memory.h"
#include "core/status.h"
#include "image/backends.h"
#include "image/element.h"
#include "runs/cpu/image.h"
#include "table/region.h"

// Whether an image's runs, or its pixels, are too many for narrow indices.
static inline bool sk_needs_wide_ids(const sk_image_batch *batch, bool any_pixel_starts_a_run) {
    const int64_t ids =
        batch->depth * batch->height * sk_row_runs(batch->width, any_pixel_starts_a_run);
    return sizeof(sk_id) < sizeof(uint64_t) &&
           ((uint64_t)ids > sk_image_tuning.narrow_ids || sk_has_wide_sums(batch));
}

// Nothing is left to release after a failure.
skerry_status SK_SIZED(sk_prepare_image)(sk_image *image, const sk_host_task *task,
                                         const sk_labelling *labelling);
void SK_SIZED(sk_release_image)(sk_image *image);

// Fills in the masks.
skerry_status SK_SIZED(sk_pack)(sk_image *image);

// Links all runs, and leaves each run's label in `parent`.
skerry_status SK_SIZED(sk_find_components)(sk_image *image);

// Joins two runs of any strips, and keeps the counts of roots.
void SK_SIZED(sk_join_across)(const sk_image *image, sk_id a, sk_id b);

// Sets `relabel`, unless the choice keeps all. It numbers the chosen and gives the others 0, but
// for SK_MASK_UNLABELLED gives the chosen 0 and the others 1.
skerry_status SK_SIZED(sk_choose_components)(sk_image *image, uint64_t *kept);

skerry_status SK_SIZED(sk_measure_components)(const sk_image *image, const sk_summing *summing,
                                              sk_records *regions);

// Gives each run its final label, and then runs a step that writes the output.
skerry_status SK_SIZED(sk_write_output)(const sk_image *image, sk_part_step *write);

// Arrays that threads sum into have an entry for 0, for each component, and for each foreign label.
SK_INLINE size_t sk_tally_count(const sk_image *image) {
    return (size_t)image->components + 1 + image->foreign_count;
}

SK_INLINE size_t sk_tally_of(const sk_image *image, const sk_strip *strip, sk_id run) {
    const size_t label = image->parent[run];
    return label > image->components ? label + strip->foreign_before : label;
}

// Runs `statement` for each foreign label, with `part` its entry and `whole` its component's.
#define SK_FOR_EACH_FOREIGN(image, statement)                                                      \
    for (size_t s = 0, part = (size_t)(image)->components + 1; s < (image)->strip_count; s++)      \
        for (size_t f = 0; f < (image)->strips[s].foreign_count; f++, part++) {                    \
            const size_t whole = (image)->strips[s].foreign[f];                                    \
            statement;                                                                             \
        }

// A run, or as much of it as lies in one chunk.
typedef struct {
    sk_id id;
    int64_t pixel, length;
} sk_run;

// The number of the first run that list_runs gives for a chunk.
SK_INLINE sk_id sk_first_listed(const sk_image *image, sk_range chunk) {
    return image->masks.before[chunk.first] + !(image->masks.joined[SK_X][chunk.first] & 1);
}

typedef struct {
    const sk_run_list *list;
    int64_t first_pixel;
    sk_id first_id;
    size_t count, next;
} sk_walk;

SK_INLINE sk_walk sk_walk_chunk(const sk_image *image, sk_range chunk, sk_run_list *list) {
    return (sk_walk){list, chunk.first * SK_WORD_PIXELS, sk_first_listed(image, chunk),
                     image->kernels->list_runs(image, chunk, list)};
}

SK_INLINE sk_run sk_current_run(const sk_walk *walk) {
    const int64_t first = walk->list->firsts[walk->next], last = walk->list->lasts[walk->next];
    return (sk_run){walk->first_id + (sk_id)walk->next, walk->first_pixel + first,
                    last + 1 - first};
}

// Loops over the runs in some words of one strip. Once in a block.
#define SK_FOR_EACH_RUN(run, image, words)                                                         \
    sk_run_list run_list;                                                                          \
    sk_run run;                                                                                    \
    SK_FOR_EACH_CHUNK(walked, words)                                                               \
    for (sk_walk walk = sk_walk_chunk(image, walked, &run_list);                                   \
         walk.next < walk.count && ((run) = sk_current_run(&walk), true); walk.next++)

SK_INLINE uint64_t sk_input_at(const sk_image *image, sk_point at) {
    const sk_values *apart = &image->labelling->values;
    if (apart->size)
        return sk_value_at(apart, sk_address_of(image, &image->batch->views[SK_VALUES], at));
    const char *element = sk_address_of(image, &image->batch->input, at);
    return sk_canonical(&image->labelling->rule,
                        sk_load_bits(element, image->labelling->input_size));
}

// Only for labelling by value. Equal values give equal bits.
SK_INLINE uint64_t sk_element_at(const sk_image *image, int64_t pixel) {
    const uint32_t size = image->labelling->input_size;
    return sk_load_bits(image->elements + pixel * size, size);
}
