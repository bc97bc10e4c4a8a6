// Cuts a request into pieces of whole images, runs each bundle of them as a plan of its own, and
// puts the counts and the table together in the caller's order.
#include "image/spread.h"

#include "core/array.h"
#include "core/context.h"
#include "core/cut.h"
#include "core/status.h"
#include "device/selection.h"

#include <stdlib.h>
#include <string.h>

#define GPU_RATE 1e11 // a first guess, in pixels a second
// Under "auto", no GPU can make up for its latency on less work than this for one host thread.
#define LEAST_SECONDS 80e-6

int64_t sk_spread_pixels = 1 << 18;

typedef struct {
    skerry_operand operands[SKERRY_MAX_OPERANDS];
    int64_t first_image, images;
} part;

typedef struct {
    const sk_request *request;
    size_t given; // how many of the operands there are
    size_t count;
    part *parts;
    sk_piece *pieces;
    sk_records *records; // for each part
    int64_t *numbers;    // the parts' shapes and strides
    double largest_part;
} spreading;

bool sk_is_worth_spreading(const sk_request *request) {
    sk_selection selection;
    if (request->location != SKERRY_HOST || !request->pixels || request->operands.per_axis ||
        request->operands.channelled || request->operation->about.nesting ||
        request->pixels < sk_spread_pixels / 4 ||
        sk_parse_selection(request->options->execution.device, &selection))
        return false;
    if (!selection.automatic) return selection.every_gpu || selection.gpu_count;
    const skerry_array *images = request->operands.lists[SK_INPUT];
    return (request->pixels > sk_spread_pixels ||
            (double)request->pixels * request->operation->cost(request->parameters, images) >
                LEAST_SECONDS) &&
           sk_gpus_in_use();
}

sk_piece sk_image_piece(const skerry_operand *operands, size_t count, size_t array, double cost) {
    const double pixels = (double)sk_element_count(&operands->array) + 1;
    return (sk_piece){operands, count, array, (float)(pixels * cost), (float)(pixels / GPU_RATE)};
}

static sk_cut cut_of(const sk_operands *operands, const skerry_array *array) {
    if (!sk_element_count(array)) return (sk_cut){.parts = 1};
    return sk_plan_cut(array, 0, array->ndim - sk_image_axes(operands, array), sk_spread_pixels);
}

// Fills in the parts of one array, and returns where the numbers of the next go.
static int64_t *add_parts(spreading *all, size_t array, int64_t *numbers) {
    const sk_request *request = all->request;
    const skerry_array *const *lists = request->operands.lists;
    const sk_cut cut = cut_of(&request->operands, &lists[SK_INPUT][array]);
    const double cost = request->operation->cost(request->parameters, &lists[SK_INPUT][array]);
    for (int64_t index = 0; index < cut.parts; index++) {
        part *next = &all->parts[all->count];
        skerry_operand *operand = next->operands;
        for (int list = 0; list < SKERRY_MAX_OPERANDS; list++) {
            if (!lists[list]) continue;
            const skerry_array *whole = &lists[list][array];
            *operand++ =
                (skerry_operand){cut.parts > 1 ? sk_cut_part(whole, cut, index, numbers) : *whole,
                                 sk_access_of(request, list)};
            numbers += 2 * whole->ndim;
        }
        next->first_image = all->count ? next[-1].first_image + next[-1].images : 0;
        next->images = sk_count_images(&request->operands, &next->operands->array);
        all->pieces[all->count++] = sk_image_piece(next->operands, all->given, array, cost);
        all->largest_part =
            fmax(all->largest_part, (double)sk_element_count(&next->operands->array));
    }
    return numbers;
}

static skerry_status cut_request(spreading *all) {
    const sk_operands *operands = &all->request->operands;
    size_t parts = 0, numbers = 0;
    for (int list = 0; list < SKERRY_MAX_OPERANDS; list++)
        all->given += operands->lists[list] != NULL;
    for (size_t i = 0; i < operands->count; i++) {
        const skerry_array *array = &operands->lists[SK_INPUT][i];
        const size_t count = cut_of(operands, array).parts;
        parts += count;
        numbers += count * all->given * 2 * array->ndim;
    }
    all->parts = sk_allocate(parts, sizeof *all->parts);
    all->pieces = sk_allocate(parts, sizeof *all->pieces);
    all->records = sk_allocate(parts, sizeof *all->records);
    int64_t *next = all->numbers = sk_allocate(numbers, sizeof *all->numbers);
    if (!all->parts || !all->pieces || !all->records || !next) return SKERRY_ERROR_MEMORY;
    for (size_t i = 0; i < operands->count; i++) next = add_parts(all, i, next);
    return SKERRY_OK;
}

static void deliver_counts(const sk_bundle *bundle, const int64_t *counts) {
    const spreading *all = bundle->state;
    int64_t *callers = all->request->results.counts;
    for (size_t i = 0; callers && i < bundle->count; i++) {
        const part *done = &all->parts[bundle->pieces[i]];
        memcpy(callers + done->first_image, counts, done->images * sizeof *counts);
        counts += done->images;
    }
}

static void collect(sk_bundle *bundle) {
    deliver_counts(bundle, (const int64_t *)bundle->results.data);
}

// Gives each part its own records, with the caller's numbers for their images.
static skerry_status deliver_records(const sk_bundle *bundle, const sk_records *records) {
    const spreading *all = bundle->state;
    const size_t size = all->request->results.record_size;
    uint64_t first_image = 0;
    for (size_t i = 0, first = 0, end = 0; i < bundle->count; i++, first = end) {
        const part *done = &all->parts[bundle->pieces[i]];
        for (; end < records->count; end++) {
            unsigned long long *image =
                (void *)((char *)records->data + end * size + all->request->results.image_offset);
            if (*image >= first_image + done->images) break;
            *image += done->first_image - first_image;
        }
        first_image += done->images;
        sk_records *own = &all->records[bundle->pieces[i]];
        free(own->data); // from a try that ran out of memory
        *own = (sk_records){sk_allocate(end - first, size), end - first};
        if (!own->data) return SKERRY_ERROR_MEMORY;
        if (own->count) memcpy(own->data, (char *)records->data + first * size, own->count * size);
    }
    return SKERRY_OK;
}

static int64_t callers_image(const sk_bundle *bundle, int64_t image) {
    const spreading *all = bundle->state;
    size_t i = 0;
    for (; i + 1 < bundle->count && image >= all->parts[bundle->pieces[i]].images; i++)
        image -= all->parts[bundle->pieces[i]].images;
    return all->parts[bundle->pieces[i]].first_image + image;
}

static skerry_status run_operands(sk_bundle *bundle, const sk_operands *operands, int64_t *counts) {
    const sk_request *request = ((const spreading *)bundle->state)->request;
    const sk_site site = {bundle->context, bundle->queue, bundle->threads,
                          .call_pixels = request->pixels};
    sk_plan plan;
    SK_TRY(sk_plan_create(&plan, operands));
    sk_records records = {0};
    sk_results results = request->results;
    results.counts = counts;
    if (request->operation->about.has_table) results.records = &records;
    skerry_status status =
        sk_run_plan(&site, request->operation->backends, request->parameters, &plan, &results);
    if (status == SKERRY_ERROR_OVERFLOW)
        (void)sk_check_count(request, callers_image(bundle, results.overflowing_image),
                             results.overflowing_count);
    if (!status && results.records) status = deliver_records(bundle, &records);
    free(records.data);
    sk_plan_destroy(&plan);
    return status;
}

static skerry_status run_bundle(sk_bundle *bundle) {
    const spreading *all = bundle->state;
    const size_t arrays_given = all->given * bundle->count;
    size_t count_bytes = 0;
    for (size_t i = 0; i < bundle->count; i++)
        count_bytes += all->parts[bundle->pieces[i]].images * sizeof(int64_t);
    skerry_array *arrays = sk_allocate(arrays_given * sizeof *arrays + count_bytes, 1);
    if (!arrays) return SKERRY_ERROR_MEMORY;
    for (size_t i = 0; i < arrays_given; i++)
        arrays[i % all->given * bundle->count + i / all->given] = bundle->arrays[i];
    sk_operands operands = all->request->operands;
    operands.count = bundle->count;
    for (int list = 0, next = 0; list < SKERRY_MAX_OPERANDS; list++)
        if (operands.lists[list]) operands.lists[list] = arrays + next++ * bundle->count;

    void *counts = all->request->results.counts ? arrays + arrays_given : NULL;
    skerry_status status =
        counts && bundle->queue ? sk_bundle_results(bundle, count_bytes, &counts) : SKERRY_OK;
    if (!status) status = run_operands(bundle, &operands, counts);
    if (!status && counts && !bundle->queue) deliver_counts(bundle, counts);
    free(arrays);
    return status;
}

static skerry_status fill_table(const spreading *all) {
    const sk_request *request = all->request;
    sk_plan plan;
    SK_TRY(sk_plan_create(&plan, &request->operands));
    sk_records whole = {0};
    skerry_status status =
        sk_join_records(all->records, all->count, request->results.record_size, &whole);
    if (!status)
        status =
            request->operation->fill_table(request, &plan, &whole, request->results.counts, NULL);
    sk_plan_destroy(&plan);
    free(whole.data);
    return status;
}

skerry_status sk_spread(skerry_context *context, const sk_request *request) {
    spreading all = {request};
    skerry_status status = cut_request(&all);

    const skerry_schedule_options options = {request->options->execution};
    // A few large images need several threads each. Otherwise each thread is a lane.
    const double pixels = (double)request->pixels;
    const int threads = sk_thread_count(context, &options.execution);
    const double useful = fmin(threads, fmax(pixels / (double)sk_image_tuning.strip_pixels, 1));
    const bool large = all.largest_part * 2 * useful > pixels;
    const sk_work work = {large ? SK_LARGE_IMAGES : SK_MANY_IMAGES,
                          &all,
                          all.pieces,
                          all.count,
                          run_bundle,
                          collect,
                          "array",
                          .own_threads = large ? (int)useful : 0};
    if (!status) status = sk_schedule(context, &options, &work);
    if (!status && request->operation->about.has_table) status = fill_table(&all);
    for (size_t i = 0; i < all.count; i++) free(all.records[i].data);
    free(all.parts);
    free(all.pieces);
    free(all.records);
    free(all.numbers);
    return status;
}
