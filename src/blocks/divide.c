// Decides when images are labelled in blocks, and schedules both passes over those.
#include "blocks/divide.h"

#include "blocks/division.h"
#include "blocks/rows.h"
#include "core/context.h"
#include "core/memory.h"
#include "core/status.h"
#include "device/selection.h"
#include "image/place.h"
#include "image/spread.h"

#include <stdlib.h>

#define LINK_RATE 2e10 // a first guess, in bytes a second

struct sk_block_tuning sk_block_tuning = {.most_pixels = 1 << 26, .least_pixels = 1 << 20};

static bool is_worth_dividing(skerry_context *context, const sk_request *request, int lanes,
                              bool names_host) {
    if (request->images >= lanes || request->pixels < 2 * sk_block_tuning.least_pixels)
        return false;
    // Blocks are labelled twice. A host that outruns the link is better left to label them once.
    const sk_labelling *labelling = request->parameters;
    return !names_host ||
           sk_labelling_cost(labelling, request->operands.lists[SK_INPUT]) * LINK_RATE >
               (double)(labelling->input_size + labelling->output_size) *
                   sk_thread_count(context, &request->options->execution);
}

static bool moves(const sk_division *all, int list) {
    return all->request->operands.lists[list] && (list != SK_OUTPUT || all->finishing);
}

static skerry_status run_bundle(sk_bundle *bundle) {
    const sk_division *all = bundle->state;
    const skerry_array *next = bundle->arrays;
    for (size_t i = 0; i < bundle->count; i++) {
        sk_part *own = &all->parts[bundle->pieces[i]];
        sk_block block = {{bundle->context, bundle->queue, bundle->threads}, own->frame, own->box};
        block.image = next++;
        if (moves(all, SK_OUTPUT)) block.output = next++;
        if (moves(all, SK_INTENSITY)) block.intensity = next++;
        skerry_packet *result = all->finishing ? &all->rows[bundle->pieces[i]] : &own->packet;
        skerry_packet_free(result); // from a try that ran out of memory
        SK_TRY(sk_pass_over_block(&block, all->finishing ? own->packet.data : NULL, result));
    }
    return SKERRY_OK;
}

static skerry_status run_pass(sk_division *all) {
    for (size_t i = 0; i < all->count; i++) {
        sk_part *own = &all->parts[i];
        size_t operands = 0;
        for (int list = 0; list < SKERRY_MAX_OPERANDS; list++)
            if (moves(all, list))
                own->operands[operands++] =
                    (skerry_operand){own->views[list], sk_access_of(all->request, list)};
        all->pieces[i] =
            sk_image_piece(own->operands, operands, own->array,
                           sk_labelling_cost(all->request->parameters, &own->views[SK_INPUT]));
    }
    const skerry_schedule_options options = {all->request->options->execution};
    const sk_work work = {.kind = SK_LARGE_IMAGES,
                          .state = all,
                          .pieces = all->pieces,
                          .count = all->count,
                          .run = run_bundle,
                          .name = "array",
                          .own_threads = sk_thread_count(all->context, &options.execution)};
    return sk_schedule(all->context, &options, &work);
}

static skerry_status fill_table(const sk_division *all, int64_t rows, int64_t *counts) {
    sk_records regions = {sk_allocate(rows, all->request->results.record_size)};
    skerry_status status = regions.data ? SKERRY_OK : SKERRY_ERROR_MEMORY;
    for (int64_t i = 0; !status && i < all->request->images; i++) {
        const size_t first = all->images[i].first_part, parts = all->images[i].end_part - first;
        if (parts)
            status =
                sk_gather_rows(all->rows + first, parts, sk_batch_of(&all->plan, i), i, &regions);
    }
    if (!status)
        status =
            all->request->operation->fill_table(all->request, &all->plan, &regions, counts, NULL);
    free(regions.data);
    return status;
}

static skerry_status run_blocks(sk_division *all) {
    const sk_request *request = all->request;
    int64_t *counts = request->results.counts;
    SK_TRY(sk_cut_division(all));
    SK_TRY(run_pass(all));
    int64_t rows = 0;
    for (int64_t i = 0, count; i < request->images; i++, rows += count) {
        SK_TRY(sk_number_image(all, i, &count));
        if (counts) counts[i] = count;
    }
    all->finishing = true;
    const bool has_table = request->operation->about.has_table;
    if (request->operands.lists[SK_OUTPUT] || has_table) SK_TRY(run_pass(all));
    return has_table ? fill_table(all, rows, counts) : SKERRY_OK;
}

static skerry_status try_block_size(sk_division all) {
    const skerry_status status = run_blocks(&all);
    sk_release_division(&all);
    return status;
}

static skerry_status divide(skerry_context *context, const sk_request *request, int lanes) {
    enum { BLOCKS_A_LANE = 4, SHRINKING = 4, SMALLEST_SHARE = 64 };
    sk_division all = {context, request};
    SK_TRY(sk_plan_create(&all.plan, &request->operands));
    const int64_t share = all.plan.largest_image / (BLOCKS_A_LANE * (int64_t)lanes);
    all.block_pixels =
        SK_MIN(SK_MAX(share, sk_block_tuning.least_pixels), sk_block_tuning.most_pixels);
    // What a block needs depends on its content, so smaller ones are tried until one fits.
    const int64_t smallest = SK_MAX(sk_block_tuning.least_pixels / SMALLEST_SHARE, 1);
    skerry_status status = try_block_size(all);
    while (status == SKERRY_ERROR_MEMORY && (all.block_pixels /= SHRINKING) >= smallest)
        status = try_block_size(all);
    sk_plan_destroy(&all.plan);
    return status;
}

skerry_status sk_place_or_divide(skerry_context *context, const sk_request *request) {
    const sk_components *wanted = request->parameters;
    const char *devices = request->options->execution.device;
    if (!devices || request->location != SKERRY_HOST || wanted->first_pixels)
        return sk_place_request(context, request);
    sk_selection selection;
    uint64_t gpus;
    SK_TRY(sk_parse_selection(devices, &selection));
    SK_TRY(sk_selected_gpus(&selection, &gpus));
    if (!gpus) return sk_place_request(context, request);

    const int lanes = selection.host + selection.gpu_count +
                      (selection.every_gpu ? __builtin_popcountll(gpus) : 0);
    if (lanes > 1 && is_worth_dividing(context, request, lanes, selection.host))
        return divide(context, request, lanes);
    const skerry_status status = sk_place_request(context, request);
    return status == SKERRY_ERROR_MEMORY ? divide(context, request, lanes) : status;
}
