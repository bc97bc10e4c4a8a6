// Cuts a request into pieces of whole images, runs each batch of them as a request of its own, and
// puts the counts and the table together in the caller's order.
#include "label/spread.h"

#include "core/array.h"
#include "core/context.h"
#include "core/cut.h"
#include "core/memory.h"
#include "core/status.h"
#include "device/selection.h"
#include "label/effort.h"
#include "label/run.h"
#include "schedule/schedule.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define GPU_RATE 1e11 // a first guess, in pixels a second
// Under "auto", no GPU can make up for its latency on less work than this for one host thread.
#define LEAST_SECONDS 80e-6

int64_t sk_spread_pixels = 1 << 18;

typedef struct {
    skerry_operand operands[SK_LISTS];
    int64_t first_image, images;
    sk_regions regions;
} part;

typedef struct {
    const sk_request *request;
    const skerry_array *lists[SK_LISTS];
    size_t kinds; // how many of the lists there are
    int64_t *counts;
    size_t count;
    part *parts;
    sk_piece *pieces;
    int64_t *numbers; // the parts' shapes and strides
    double effort;    // of the array that is being cut
    double pixels, largest_part;
} spreading;

bool sk_is_worth_spreading(const sk_request *request) {
    int64_t pixels = 0;
    for (size_t i = 0; i < request->count; i++) pixels += sk_element_count(&request->images[i]);
    sk_selection selection;
    if (pixels < sk_spread_pixels / 4 ||
        sk_parse_selection(request->options->execution.device, &selection))
        return false;
    if (!selection.automatic) return selection.every_gpu || selection.gpu_count;
    return (pixels > sk_spread_pixels ||
            (double)pixels * sk_host_effort(request->images, &request->settings) > LEAST_SECONDS) &&
           sk_gpus_in_use();
}

sk_piece sk_labelling_piece(const skerry_operand *operands, size_t count, size_t array,
                            double effort) {
    const double pixels = (double)sk_element_count(&operands->array) + 1;
    return (sk_piece){operands, count, array, (float)(pixels * effort), (float)(pixels / GPU_RATE)};
}

static int leading_axes(const sk_request *request, const skerry_array *array) {
    return array->ndim - sk_image_axes(array, request->options);
}

static sk_cut cut_of(const sk_request *request, const skerry_array *array) {
    if (!sk_element_count(array)) return (sk_cut){.parts = 1};
    return sk_plan_cut(array, 0, leading_axes(request, array), sk_spread_pixels);
}

// Fills in the next part, and returns where the numbers of the one after it go.
static int64_t *add_part(spreading *all, size_t array, sk_cut cut, int64_t index,
                         int64_t *numbers) {
    part *next = &all->parts[all->count];
    skerry_operand *operand = next->operands;
    for (int list = 0; list < SK_LISTS; list++) {
        if (!all->lists[list]) continue;
        const skerry_array *whole = &all->lists[list][array];
        *operand++ = (skerry_operand){
            cut.parts > 1 ? sk_cut_part(whole, cut, index, numbers) : *whole, sk_list_access(list)};
        numbers += 2 * whole->ndim;
    }
    const skerry_array *images = &next->operands->array;
    next->first_image = all->count ? next[-1].first_image + next[-1].images : 0;
    next->images = 1;
    for (int axis = 0; axis < leading_axes(all->request, images); axis++)
        next->images *= images->shape[axis];
    const double pixels = (double)sk_element_count(images) + 1;
    all->pieces[all->count++] = sk_labelling_piece(next->operands, all->kinds, array, all->effort);
    all->pixels += pixels;
    all->largest_part = fmax(all->largest_part, pixels);
    return numbers;
}

static skerry_status cut_request(spreading *all) {
    const sk_request *request = all->request;
    size_t parts = 0, numbers = 0;
    for (const skerry_array *array = request->images; array < request->images + request->count;
         array++) {
        const size_t count = cut_of(request, array).parts;
        parts += count;
        numbers += count * all->kinds * 2 * array->ndim;
    }
    all->parts = sk_allocate(parts, sizeof *all->parts);
    all->pieces = sk_allocate(parts, sizeof *all->pieces);
    int64_t *next = all->numbers = sk_allocate(numbers, sizeof *all->numbers);
    if (!all->parts || !all->pieces || !next) return SKERRY_ERROR_MEMORY;
    for (size_t i = 0; i < request->count; i++) {
        const sk_cut cut = cut_of(request, &request->images[i]);
        all->effort = sk_host_effort(&request->images[i], &request->settings);
        for (int64_t index = 0; index < cut.parts; index++)
            next = add_part(all, i, cut, index, next);
        const skerry_array *output = request->outputs ? &request->outputs[i] : NULL;
        if (output && cut.parts > 1 && sk_is_contiguous(output)) // parts are smaller than a page
            sk_prefer_huge_pages(output->data, sk_array_bytes(output));
    }
    return SKERRY_OK;
}

static void deliver_counts(const sk_batch *batch, const int64_t *counts) {
    const spreading *all = batch->state;
    for (size_t i = 0; all->counts && i < batch->count; i++) {
        const part *done = &all->parts[batch->pieces[i]];
        memcpy(all->counts + done->first_image, counts, done->images * sizeof *counts);
        counts += done->images;
    }
}

static void collect(sk_batch *batch) {
    deliver_counts(batch, (const int64_t *)batch->results.data);
}

// Gives each part its own regions, with the caller's numbers for their images.
static skerry_status deliver_regions(const sk_batch *batch, const sk_regions *regions) {
    const spreading *all = batch->state;
    const sk_settings *settings = &all->request->settings;
    uint64_t first_image = 0;
    for (size_t i = 0, first = 0, end = 0; i < batch->count; i++, first = end) {
        part *done = &all->parts[batch->pieces[i]];
        for (; end < regions->count; end++) {
            sk_region *region = sk_region_at(regions->data, settings, end);
            if (region->image >= first_image + done->images) break;
            region->image += done->first_image - first_image;
        }
        first_image += done->images;
        free(done->regions.data); // from a try that ran out of memory
        done->regions =
            (sk_regions){sk_allocate(end - first, sk_region_size(settings)), end - first};
        if (!done->regions.data) return SKERRY_ERROR_MEMORY;
        if (end > first)
            memcpy(done->regions.data, sk_region_at(regions->data, settings, first),
                   (end - first) * sk_region_size(settings));
    }
    return SKERRY_OK;
}

// The back ends' message starts with the number of the image within the batch.
static void renumber_overflow(const sk_batch *batch) {
    static const char start[] = "image ";
    const spreading *all = batch->state;
    if (strncmp(skerry_error_message(), start, sizeof start - 1) != 0) return;
    char *rest;
    int64_t image = strtoll(skerry_error_message() + sizeof start - 1, &rest, 10);
    size_t i = 0;
    for (; i + 1 < batch->count && image >= all->parts[batch->pieces[i]].images; i++)
        image -= all->parts[batch->pieces[i]].images;
    sk_set_message("%s%" PRId64 "%s", start, all->parts[batch->pieces[i]].first_image + image,
                   rest);
}

static skerry_status run_request(sk_batch *batch, const sk_request *request, int64_t *counts) {
    sk_plan plan;
    SK_TRY(sk_plan_create(&plan, request, request->images, request->outputs, request->intensities));
    // Whether the outputs should bypass the caches depends on the size of the whole call.
    if (!batch->queue) plan.pixels = (int64_t)((const spreading *)batch->state)->pixels;
    sk_regions regions = {0};
    skerry_status status =
        sk_run_plan(batch->context, batch->queue, &plan, counts, request->table ? &regions : NULL);
    if (status == SKERRY_ERROR_OVERFLOW) renumber_overflow(batch);
    if (!status && request->table) status = deliver_regions(batch, &regions);
    free(regions.data);
    sk_plan_destroy(&plan);
    return status;
}

static skerry_status run_batch(sk_batch *batch) {
    const spreading *all = batch->state;
    skerry_label_options options = *all->request->options;
    options.execution.threads = batch->threads;
    sk_request request = *all->request;
    request.options = &options;
    request.count = batch->count;
    request.image_count = 0;
    for (size_t i = 0; i < batch->count; i++)
        request.image_count += all->parts[batch->pieces[i]].images;

    const size_t count_bytes = request.image_count * sizeof *all->counts;
    skerry_array *arrays = sk_allocate(all->kinds * batch->count * sizeof *arrays + count_bytes, 1);
    if (!arrays) return SKERRY_ERROR_MEMORY;
    for (size_t i = 0; i < all->kinds * batch->count; i++)
        arrays[i % all->kinds * batch->count + i / all->kinds] = batch->arrays[i];
    request.images = arrays;
    if (request.outputs) request.outputs = arrays + batch->count;
    if (request.intensities) request.intensities = arrays + (all->kinds - 1) * batch->count;

    void *counts = all->counts ? arrays + all->kinds * batch->count : NULL;
    skerry_status status =
        counts && batch->queue ? sk_batch_results(batch, count_bytes, &counts) : SKERRY_OK;
    if (!status) status = run_request(batch, &request, counts);
    if (!status && counts && !batch->queue) deliver_counts(batch, counts);
    free(arrays);
    return status;
}

static skerry_status fill_table(const spreading *all) {
    const sk_request *request = all->request;
    const size_t size = sk_region_size(&request->settings);
    sk_regions whole = {0};
    for (size_t i = 0; i < all->count; i++) whole.count += all->parts[i].regions.count;
    char *next = whole.data = sk_allocate(whole.count, size);
    if (!next) return SKERRY_ERROR_MEMORY;
    for (const part *done = all->parts; done < all->parts + all->count; done++)
        if (done->regions.data)
            next = mempcpy(next, done->regions.data, done->regions.count * size);
    sk_plan plan;
    skerry_status status =
        sk_plan_create(&plan, request, request->images, request->outputs, request->intensities);
    if (!status) status = sk_fill_table(&plan, &whole, all->counts, NULL);
    sk_plan_destroy(&plan);
    free(whole.data);
    return status;
}

skerry_status sk_spread(skerry_context *context, const sk_request *request, int64_t *counts) {
    spreading all = {request, .counts = counts};
    all.kinds = sk_list_arrays(request, all.lists);
    skerry_status status = cut_request(&all);
    const skerry_schedule_options options = {request->options->execution};
    // A few large images need several threads each. Otherwise each thread is a lane.
    const int threads = sk_thread_count(context, &options.execution);
    const double useful = fmin(threads, fmax(all.pixels / (double)sk_label_tuning.strip_pixels, 1));
    const bool large = all.largest_part * 2 * useful > all.pixels;
    const sk_work work = {large ? SK_LARGE_IMAGES : SK_MANY_IMAGES,
                          &all,
                          all.pieces,
                          all.count,
                          run_batch,
                          collect,
                          "array",
                          .own_threads = large ? (int)useful : 0};
    if (!status) status = sk_schedule(context, &options, &work);
    if (!status && request->table) status = fill_table(&all);
    for (size_t i = 0; i < all.count; i++) free(all.parts[i].regions.data);
    free(all.parts);
    free(all.pieces);
    free(all.numbers);
    return status;
}
