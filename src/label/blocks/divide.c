// Decides when images are labelled in blocks, and schedules both passes over those.
#include "label/blocks/divide.h"

#include "core/array.h"
#include "core/context.h"
#include "core/memory.h"
#include "core/status.h"
#include "device/selection.h"
#include "label/blocks/division.h"
#include "label/blocks/rows.h"
#include "label/effort.h"
#include "label/spread.h"

#include <stdlib.h>

#define LINK_RATE 2e10 // a first guess, in bytes a second

struct sk_block_tuning sk_block_tuning = {.most_pixels = 1 << 26, .least_pixels = 1 << 20};

skerry_status sk_count_block_lanes(const sk_request *request, int *lanes) {
    const char *devices = request->options->execution.device;
    *lanes = 0;
    if (!devices || request->location != SKERRY_HOST ||
        (request->action != SK_WRITE_LABELS && request->action != SK_WRITE_NOTHING))
        return SKERRY_OK;
    sk_selection selection;
    uint64_t gpus;
    SK_TRY(sk_parse_selection(devices, &selection));
    SK_TRY(sk_selected_gpus(&selection, &gpus));
    if (gpus)
        *lanes = selection.host + selection.gpu_count +
                 (selection.every_gpu ? __builtin_popcountll(gpus) : 0);
    return SKERRY_OK;
}

bool sk_is_worth_dividing(skerry_context *context, const sk_request *request, int lanes) {
    sk_selection selection;
    if (request->image_count >= lanes ||
        sk_parse_selection(request->options->execution.device, &selection))
        return false;
    int64_t pixels = 0;
    for (size_t i = 0; i < request->count; i++) pixels += sk_element_count(&request->images[i]);
    if (pixels < 2 * sk_block_tuning.least_pixels) return false;
    // Blocks are labelled twice. A host that outruns the link is better left to label them once.
    const sk_settings *settings = &request->settings;
    return !selection.host || sk_host_effort(request->images, settings) * LINK_RATE >
                                  (double)(settings->input_size + settings->output_size) *
                                      sk_thread_count(context, &request->options->execution);
}

static bool moves(const sk_division *all, int list) {
    return all->lists[list] && (list != SK_OUTPUTS || all->finishing);
}

static skerry_status run_batch(sk_batch *batch) {
    const sk_division *all = batch->state;
    const skerry_array *next = batch->arrays;
    for (size_t i = 0; i < batch->count; i++) {
        sk_part *own = &all->parts[batch->pieces[i]];
        sk_block block = {{batch->context, batch->queue, batch->threads}, own->frame, own->box};
        block.image = next++;
        if (moves(all, SK_OUTPUTS)) block.output = next++;
        if (moves(all, SK_INTENSITIES)) block.intensity = next++;
        skerry_packet *result = all->finishing ? &all->rows[batch->pieces[i]] : &own->packet;
        skerry_packet_free(result); // from a try that ran out of memory
        SK_TRY(all->finishing ? sk_finish_block(&block, own->packet.data, result)
                              : sk_summarise_block(&block, result));
    }
    return SKERRY_OK;
}

static skerry_status run_pass(sk_division *all) {
    for (size_t i = 0; i < all->count; i++) {
        sk_part *own = &all->parts[i];
        size_t operands = 0;
        for (int list = 0; list < SK_LISTS; list++)
            if (moves(all, list))
                own->operands[operands++] =
                    (skerry_operand){own->views[list], sk_list_access(list)};
        all->pieces[i] =
            sk_labelling_piece(own->operands, operands, own->array,
                               sk_host_effort(&own->views[SK_IMAGES], &all->request->settings));
    }
    const skerry_schedule_options options = {all->request->options->execution};
    const sk_work work = {.kind = SK_LARGE_IMAGES,
                          .state = all,
                          .pieces = all->pieces,
                          .count = all->count,
                          .run = run_batch,
                          .name = "array",
                          .own_threads = sk_thread_count(all->context, &options.execution)};
    return sk_schedule(all->context, &options, &work);
}

static skerry_status fill_table(const sk_division *all, int64_t rows, int64_t *counts) {
    sk_regions regions = {sk_allocate(rows, sk_region_size(&all->plan.settings))};
    skerry_status status = regions.data ? SKERRY_OK : SKERRY_ERROR_MEMORY;
    for (int64_t i = 0; !status && i < all->request->image_count; i++) {
        const size_t first = all->images[i].first_part, parts = all->images[i].end_part - first;
        if (parts)
            status =
                sk_gather_rows(all->rows + first, parts, sk_stack_of(&all->plan, i), i, &regions);
    }
    if (!status) status = sk_fill_table(&all->plan, &regions, counts, NULL);
    free(regions.data);
    return status;
}

static skerry_status run_blocks(sk_division *all, int64_t *counts) {
    const sk_request *request = all->request;
    SK_TRY(sk_cut_division(all));
    SK_TRY(run_pass(all));
    int64_t rows = 0;
    for (int64_t i = 0, count; i < request->image_count; i++, rows += count) {
        SK_TRY(sk_number_image(all, i, &count));
        if (counts) counts[i] = count;
    }
    all->finishing = true;
    if (request->outputs || request->table) SK_TRY(run_pass(all));
    return request->table ? fill_table(all, rows, counts) : SKERRY_OK;
}

static skerry_status try_block_size(sk_division all, int64_t *counts) {
    const skerry_status status = run_blocks(&all, counts);
    sk_release_division(&all);
    return status;
}

skerry_status sk_divide(skerry_context *context, const sk_request *request, int lanes,
                        int64_t *counts) {
    enum { BLOCKS_A_LANE = 4, SHRINKING = 4, SMALLEST_SHARE = 64 };
    sk_division all = {context, request};
    sk_list_arrays(request, all.lists);
    SK_TRY(sk_plan_create(&all.plan, request, request->images, request->outputs,
                          request->intensities));
    const int64_t share = all.plan.largest_image / (BLOCKS_A_LANE * (int64_t)lanes);
    all.block_pixels =
        SK_MIN(SK_MAX(share, sk_block_tuning.least_pixels), sk_block_tuning.most_pixels);
    // What a block needs depends on its content, so smaller ones are tried until one fits.
    const int64_t smallest = SK_MAX(sk_block_tuning.least_pixels / SMALLEST_SHARE, 1);
    skerry_status status = try_block_size(all, counts);
    while (status == SKERRY_ERROR_MEMORY && (all.block_pixels /= SHRINKING) >= smallest)
        status = try_block_size(all, counts);
    sk_plan_destroy(&all.plan);
    return status;
}
