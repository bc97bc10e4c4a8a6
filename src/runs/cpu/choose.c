// Chooses components on the CPU: their facts, the predicate, and then a relabel map.
#include "core/status.h"
#include "runs/cpu/steps.h"
#include "runs/cpu/top_k.h"

#include <stdlib.h>

typedef struct {
    uint64_t *areas;
    uint64_t *keys; // NULL unless the largest are chosen for each value
} tallies;

static uint64_t group_at(const sk_image *image, int64_t pixel) {
    const sk_values *apart = &image->labelling->values;
    if (!apart->size) return sk_element_at(image, pixel);
    return sk_key(&apart->type, sk_input_at(image, sk_locate(image, pixel)), apart->size);
}

static void sum_areas(const sk_image *image, sk_strip *strip, void *argument) {
    const tallies sums = *(const tallies *)argument;
    SK_FOR_EACH_RUN(run, image, strip->words) {
        const size_t tally = sk_tally_of(image, strip, run.id);
        if (sums.keys) sums.keys[tally] = group_at(image, run.pixel);
        sums.areas[tally] += run.length;
    }
}

static skerry_status find_areas(const sk_image *image, tallies *sums) {
    SK_TRY(SK_SIZED(sk_for_each_strip)(image, sum_areas, sums));
    SK_FOR_EACH_FOREIGN(image, sums->areas[whole] += sums->areas[part])
    return SKERRY_OK;
}

static void mark_border(const sk_image *image, sk_strip *strip, void *marks) {
    image->kernels->mark_border(image, strip, marks);
}

// Leaves the marks in `relabel`.
static skerry_status find_borders(const sk_image *image) {
    SK_TRY(SK_SIZED(sk_for_each_strip)(image, mark_border, image->relabel));
    SK_FOR_EACH_FOREIGN(image, image->relabel[whole] |= image->relabel[part])
    return SKERRY_OK;
}

// Gives an area of 0 to those that do not pass, or are not among the largest of the others.
static skerry_status keep_largest(const sk_image *image, const tallies *sums) {
    const sk_choice choice = image->labelling->choice;
    for (size_t label = 1; (choice.max_size || choice.enclosed) && label <= image->components;
         label++)
        if (sk_is_ruled_out(&choice, (sk_facts){sums->areas[label], image->relabel[label]}))
            sums->areas[label] = 0;
    return sk_keep_top_k(sums->areas + 1, sums->keys ? sums->keys + 1 : NULL, image->components,
                         choice.largest);
}

// Replaces the marks in `relabel` by the map. Constant arguments leave a loop with no branches.
SK_INLINE skerry_status make_map(const sk_image *image, sk_choice choice, const uint64_t *areas,
                                 bool numbers, uint64_t *kept) {
    sk_id last = 0, *relabel = image->relabel;
    for (size_t label = 1, end = (size_t)image->components + 1; label < end;) {
        if (label > 1) SK_TRY(sk_check_interrupt());
        for (const size_t stop = SK_MIN(label + SK_CHECKED_RUNS, end); label < stop; label++) {
            const bool stays = sk_passes(
                &choice, (sk_facts){areas ? areas[label] : 1, choice.enclosed && relabel[label]});
            last += stays;
            relabel[label] = numbers ? stays * last : !stays;
        }
    }
    *kept = last;
    return SKERRY_OK;
}

static skerry_status choose(const sk_image *image, tallies *sums, uint64_t *kept) {
    sk_choice choice = image->labelling->choice;
    if (choice.enclosed) SK_TRY(find_borders(image));
    if (sums->areas) SK_TRY(find_areas(image, sums));
    if (choice.largest && choice.largest < image->components) SK_TRY(keep_largest(image, sums));
    choice.min_size = SK_MAX(choice.min_size, 1);
    const bool numbers = image->mask != SK_MASK_UNLABELLED;
    if (!sums->areas && !numbers)
        return make_map(image, (sk_choice){.enclosed = true}, NULL, false, kept);
    if (sums->areas && numbers && !choice.enclosed && !choice.max_size)
        return make_map(image, (sk_choice){choice.min_size}, sums->areas, true, kept);
    return make_map(image, choice, sums->areas, numbers, kept);
}

skerry_status SK_SIZED(sk_choose_components)(sk_image *image, uint64_t *kept) {
    const sk_choice *choice = &image->labelling->choice;
    *kept = image->components;
    if (!sk_is_choosy(choice)) return SKERRY_OK;
    const size_t count = sk_tally_count(image);
    const bool sized = choice->min_size || choice->max_size || choice->largest,
               keyed = choice->largest && image->compares && sk_values_of(image->labelling).grouped;
    image->relabel = sk_allocate_table(count, sizeof *image->relabel);
    tallies sums = {sized ? sk_allocate_table(keyed ? 2 * count : count, sizeof *sums.areas)
                          : NULL};
    if (keyed && sums.areas) sums.keys = sums.areas + count;
    const skerry_status status =
        image->relabel && (sums.areas || !sized) ? choose(image, &sums, kept) : SKERRY_ERROR_MEMORY;
    free(sums.areas);
    return status;
}
