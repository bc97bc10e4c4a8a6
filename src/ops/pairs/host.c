// Shares an image's rows out to threads, and turns their tallies into sorted rows.
#include "core/context.h"
#include "core/interrupt.h"
#include "core/sort.h"
#include "core/status.h"
#include "ops/pairs/pairs.h"
#include "ops/pairs/vectors.h"
#include "ops/pairs/walk.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const sk_image_batch *image;
    const sk_walk *walk; // or else there are costs to search for, or surfaces to mark
    sk_tally *tallies;   // for each worker
    sk_cost_search *search;
    const sk_surfaces *surfaces;
    sk_pair_loops *loops;
} pass;

// A strip is a range of pixels in C order, whatever the length of the rows.
static void run_strip(void *argument, size_t index, int worker) {
    const pass *all = argument;
    const sk_image_batch *image = all->image;
    const int64_t first = (int64_t)index * sk_image_tuning.strip_pixels, row = first / image->width;
    int64_t left = SK_MIN(sk_image_tuning.strip_pixels, sk_image_pixels(image) - first);
    if (index && sk_check_interrupt()) return;
    for (sk_stretch next = {row / image->height, row % image->height, first % image->width}; left;
         next.first = 0) {
        next.end = SK_MIN(next.first + left, image->width);
        if (all->walk)
            all->loops->count_pairs(all->walk, next, &all->tallies[worker]);
        else if (all->search)
            all->loops->search_costs(all->search, next);
        else
            all->loops->mark_surfaces(all->surfaces, next);
        left -= next.end - next.first;
        if (++next.y == image->height) next = (sk_stretch){next.z + 1};
    }
}

static skerry_status run_pass(const sk_host_task *task, pass all) {
    all.loops = SK_CHOOSE_VARIANT(sk_pair_vectors, task->context->isa, 64);
    sk_pool_run(&task->context->pool, task->threads,
                SK_CEIL_DIV(sk_image_pixels(all.image), sk_image_tuning.strip_pixels), run_strip,
                &all);
    return sk_check_interrupt();
}

skerry_status sk_mark_surfaces_on_host(const sk_host_task *task, const sk_surfaces *surfaces) {
    return run_pass(task, (pass){&surfaces->box, .surfaces = surfaces});
}

skerry_status sk_search_costs(const sk_host_task *task, sk_cost_search *search) {
    const sk_image_batch *box = &search->surfaces->box;
    search->credit = sk_image_pixels(box) / (4 * SK_PIXELS_A_CREDIT); // for a few far pixels
    return run_pass(task, (pass){box, .search = search});
}

// An item's index is its pair's address.
static sk_pair *pair_of(sk_keyed item) { return (sk_pair *)(uintptr_t)item.index; }

// For a loop over sorted items, whose pairs lie all over memory.
static sk_pair *pair_in_turn(const sk_keyed *items, size_t index, size_t count) {
    enum { AHEAD = 24 };
    const sk_pair *later = pair_of(items[SK_MIN(index + AHEAD, count - 1)]);
    __builtin_prefetch(later);
    __builtin_prefetch(&later->counters[SK_COUNTERS - 1]);
    return pair_of(items[index]);
}

// Sorts by the labels of one side, which brings the parts of each of its objects together.
static skerry_status sort_by_side(const sk_pairing *pairing, sk_keyed *items, size_t count,
                                  int side) {
    for (size_t i = 0; i < count; i++)
        items[i].key =
            sk_label_order(&pairing->types[side], pair_in_turn(items, i, count)->labels[side]);
    SK_TRY(sk_sort_by_key(items, count));
    for (size_t first = 0, end = 0; sk_needs_sizes(pairing) && first < count;) {
        uint64_t size = 0;
        while (end < count && items[end].key == items[first].key)
            size += pair_in_turn(items, end++, count)->counters[SK_SHARED];
        while (first < end) pair_of(items[first++])->counters[SK_SIZE_OF_A + side] = size;
    }
    return SKERRY_OK;
}

// A pair that several threads have met comes once from each.
static size_t put_rows(const sk_pairing *pairing, uint64_t image, const sk_keyed *items,
                       size_t count, sk_pair_row *rows) {
    const int summed = pairing->kind == SK_CONTACTS ? SK_COUNTERS : SK_SHARED + 1;
    size_t made = 0;
    for (size_t i = 0; i < count;) {
        sk_pair whole = *pair_in_turn(items, i, count);
        while (++i < count && !memcmp(pair_of(items[i])->labels, whole.labels, sizeof whole.labels))
            for (int k = 0; k < summed; k++) whole.counters[k] += pair_of(items[i])->counters[k];
        if (sk_has_row(pairing, &whole)) rows[made++] = sk_row_of_pair(pairing, image, &whole);
    }
    return made;
}

static skerry_status make_rows(sk_host_task *task, const sk_pairing *pairing,
                               const sk_tally *tallies) {
    size_t count = 0;
    for (int i = 0; i < task->threads; i++) {
        if (tallies[i].out_of_memory)
            return sk_fail(SKERRY_ERROR_MEMORY, "out of host memory while counting pairs");
        count += tallies[i].count;
    }
    sk_keyed *items = sk_allocate_table(count, sizeof *items), *next = items;
    if (!items) return SKERRY_ERROR_MEMORY;
    for (int i = 0; i < task->threads; i++)
        for (size_t k = 0; k < tallies[i].count; k++)
            next++->index = (uintptr_t)&tallies[i].pairs[k];
    skerry_status status = sort_by_side(pairing, items, count, SK_B);
    if (!status) status = sort_by_side(pairing, items, count, SK_A);
    if (!status && !(task->records.data = sk_allocate_table(count, sizeof(sk_pair_row))))
        status = SKERRY_ERROR_MEMORY;
    if (!status)
        task->count = task->records.count = put_rows(
            pairing, task->batch->first_image + task->image, items, count, task->records.data);
    free(items);
    return status;
}

// Without neighbours, an image that has no gaps is one long row.
static void join_rows(sk_walk *walk) {
    sk_image_batch *image = &walk->batch;
    bool joins = walk->pairing.kind != SK_CONTACTS;
    for (int side = SK_A; side < SK_SIDES; side++)
        joins &= sk_is_dense(image, &image->views[side], walk->pairing.types[side].size);
    if (!joins) return;
    image->width = sk_image_pixels(image);
    image->depth = image->height = 1;
}

skerry_status sk_count_pairs_on_host(sk_host_task *task) {
    const sk_pairing *pairing = &((const sk_pairs *)task->parameters)->pairing;
    const sk_image_batch image = sk_image_of(task->batch, task->image);
    sk_walk walk = sk_plan_walk(pairing, &image);
    join_rows(&walk);
    sk_tally *tallies = sk_allocate(task->threads, sizeof *tallies);
    if (!tallies) return SKERRY_ERROR_MEMORY;
    skerry_status status = run_pass(task, (pass){&walk.batch, &walk, tallies});
    for (int i = 0; i < task->threads; i++) sk_finish_tally(&tallies[i], pairing->kind);
    if (!status) status = make_rows(task, pairing, tallies);
    for (int i = 0; i < task->threads; i++) sk_release_tally(&tallies[i]);
    free(tallies);
    return status;
}
