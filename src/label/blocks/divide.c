// Halves each image into blocks, schedules both passes over them, and joins them in between.
#include "label/blocks/divide.h"

#include "core/array.h"
#include "core/context.h"
#include "core/memory.h"
#include "core/status.h"
#include "device/selection.h"
#include "label/blocks/block.h"
#include "label/blocks/rows.h"
#include "label/effort.h"
#include "label/run.h"
#include "label/spread.h"

#include <stdlib.h>

#define LINK_RATE 2e10 // a first guess, in bytes a second

struct sk_block_tuning sk_block_tuning = {.most_pixels = 1 << 26, .least_pixels = 1 << 20};

typedef struct {
    const sk_frame *frame;
    sk_box box;
    size_t array;
    skerry_array views[SK_LISTS];
    int64_t strides[SK_LISTS][3], shape[3];
    skerry_operand operands[SK_LISTS];
    skerry_packet packet; // its summary, and later its numbering
    skerry_packet seam;   // where it is the first block of the second half
} part;

typedef struct {
    sk_frame frame;
    size_t first_part, end_part;
} divided_image;

typedef struct {
    skerry_context *context;
    const sk_request *request;
    const skerry_array *lists[SK_LISTS];
    sk_plan plan;
    int64_t block_pixels;
    bool finishing;

    divided_image *images;
    size_t count;
    part *parts; // NULL while they are counted
    sk_piece *pieces;
    skerry_packet *rows;
} dividing;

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

// Slabs are contiguous in memory, but thin ones are mostly faces.
static bool halve(const dividing *all, const sk_box *box, sk_box halves[2]) {
    enum { THICK = 16 };
    if (sk_box_pixels(box) <= all->block_pixels) return false;
    int axis = 0;
    for (int next = 1; next < 3 && sk_box_length(box, axis) < THICK; next++)
        if (sk_box_length(box, next) > sk_box_length(box, axis)) axis = next;
    halves[0] = halves[1] = *box;
    halves[0].end[axis] = halves[1].first[axis] = box->first[axis] + sk_box_length(box, axis) / 2;
    return true;
}

static sk_box whole_box(const sk_frame *frame) {
    return (sk_box){.end = {frame->shape[0], frame->shape[1], frame->shape[2]}};
}

// `wholes` are the arrays of one image.
static void add_parts(dividing *all, const sk_frame *frame, const sk_box *box, size_t array,
                      const skerry_array wholes[SK_LISTS]) {
    sk_box halves[2];
    if (halve(all, box, halves)) {
        add_parts(all, frame, &halves[0], array, wholes);
        add_parts(all, frame, &halves[1], array, wholes);
        return;
    }
    all->count++;
    if (!all->parts) return;
    part *next = &all->parts[all->count - 1];
    *next = (part){frame, *box, array};
    for (int axis = 0; axis < 3; axis++) next->shape[axis] = sk_box_length(box, axis);
    for (int list = 0; list < SK_LISTS; list++) {
        if (!all->lists[list]) continue;
        skerry_array *view = &next->views[list];
        *view = wholes[list];
        sk_three_strides(view, next->strides[list]);
        for (int axis = 0; axis < 3; axis++)
            view->data = (char *)view->data + box->first[axis] * next->strides[list][axis];
        view->shape = next->shape + 3 - view->ndim;
        view->strides = next->strides[list] + 3 - view->ndim;
    }
}

// Image `index` of an array. `strides` is room for the array's.
static skerry_array image_of(const skerry_array *array, int axes, int64_t index, int64_t *strides) {
    const int leading = array->ndim - axes;
    char *data = array->data;
    sk_get_strides(array, strides);
    for (int axis = leading - 1; axis >= 0; index /= array->shape[axis--])
        data += index % array->shape[axis] * strides[axis];
    return (skerry_array){data, array->type, axes, array->shape + leading, strides + leading};
}

static void cut_images(dividing *all) {
    const sk_request *request = all->request;
    divided_image *image = all->images;
    all->count = 0;
    for (size_t i = 0; i < request->count; i++) {
        const skerry_array *array = &request->images[i];
        const int axes = sk_image_axes(array, request->options);
        int64_t count = 1, strides[SK_LISTS][SKERRY_MAX_AXES];
        for (int axis = 0; axis < array->ndim - axes; axis++) count *= array->shape[axis];
        for (int64_t index = 0; index < count; index++, image++) {
            image->first_part = image->end_part = all->count;
            if (!sk_element_count(array)) continue;
            skerry_array wholes[SK_LISTS] = {{0}};
            for (int list = 0; list < SK_LISTS; list++)
                if (all->lists[list])
                    wholes[list] = image_of(&all->lists[list][i], axes, index, strides[list]);
            image->frame = sk_make_frame(request, axes, array->shape + array->ndim - axes);
            const sk_box box = whole_box(&image->frame);
            add_parts(all, &image->frame, &box, i, wholes);
            image->end_part = all->count;
        }
    }
}

static bool moves(const dividing *all, int list) {
    return all->lists[list] && (list != SK_OUTPUTS || all->finishing);
}

static skerry_status run_batch(sk_batch *batch) {
    const dividing *all = batch->state;
    const skerry_array *next = batch->arrays;
    for (size_t i = 0; i < batch->count; i++) {
        part *own = &all->parts[batch->pieces[i]];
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

static skerry_status run_pass(dividing *all) {
    for (size_t i = 0; i < all->count; i++) {
        part *own = &all->parts[i];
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
    const sk_work work = {
        SK_LARGE_IMAGES, all,
        all->pieces,     all->count,
        run_batch,       NULL,
        "array",         .own_threads = sk_thread_count(all->context, &options.execution)};
    return sk_schedule(all->context, &options, &work);
}

// The part that starts at the box's corner, among those from `first` on.
static part *part_at(part *first, const sk_box *box) {
    while (first->box.first[0] != box->first[0] || first->box.first[1] != box->first[1] ||
           first->box.first[2] != box->first[2])
        first++;
    return first;
}

// Leaves the box's summary with its first part.
static skerry_status join_up(const dividing *all, const sk_box *box, part *first) {
    sk_box halves[2];
    if (!halve(all, box, halves)) return SKERRY_OK;
    part *second = part_at(first, &halves[1]);
    SK_TRY(join_up(all, &halves[0], first));
    SK_TRY(join_up(all, &halves[1], second));
    skerry_packet joined;
    SK_TRY(skerry_block_join(&first->packet, &second->packet, &joined, &second->seam));
    skerry_packet_free(&first->packet);
    skerry_packet_free(&second->packet);
    first->packet = joined;
    return SKERRY_OK;
}

// Starts from the box's numbering, which is with its first part.
static skerry_status split_down(const dividing *all, const sk_box *box, part *first) {
    sk_box halves[2];
    if (!halve(all, box, halves)) return SKERRY_OK;
    part *second = part_at(first, &halves[1]);
    skerry_packet both = first->packet;
    SK_TRY(skerry_block_split(&second->seam, &both, &first->packet, &second->packet));
    skerry_packet_free(&both);
    skerry_packet_free(&second->seam);
    SK_TRY(split_down(all, &halves[0], first));
    return split_down(all, &halves[1], second);
}

static skerry_status number_image(const dividing *all, int64_t index, int64_t *count) {
    const divided_image *image = &all->images[index];
    *count = 0;
    if (image->first_part == image->end_part) return SKERRY_OK;
    part *first = &all->parts[image->first_part];
    const sk_box box = whole_box(&image->frame);
    SK_TRY(join_up(all, &box, first));
    skerry_packet summary = first->packet;
    SK_TRY(skerry_block_number(&summary, &first->packet, count));
    skerry_packet_free(&summary);
    SK_TRY(sk_check_count(&all->plan, index, *count));
    return split_down(all, &box, first);
}

static skerry_status fill_table(const dividing *all, int64_t rows, int64_t *counts) {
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

static skerry_status run_blocks(dividing *all, int64_t *counts) {
    const sk_request *request = all->request;
    if (!(all->images = sk_allocate(request->image_count, sizeof *all->images)))
        return SKERRY_ERROR_MEMORY;
    cut_images(all);
    if (!(all->rows = sk_allocate(all->count, sizeof *all->rows)) ||
        !(all->pieces = sk_allocate(all->count, sizeof *all->pieces)) ||
        !(all->parts = sk_allocate(all->count, sizeof *all->parts)))
        return SKERRY_ERROR_MEMORY;
    cut_images(all);

    SK_TRY(run_pass(all));
    int64_t rows = 0;
    for (int64_t i = 0, count; i < request->image_count; i++, rows += count) {
        SK_TRY(number_image(all, i, &count));
        if (counts) counts[i] = count;
    }
    all->finishing = true;
    if (request->outputs || request->table) SK_TRY(run_pass(all));
    return request->table ? fill_table(all, rows, counts) : SKERRY_OK;
}

static skerry_status try_block_size(dividing all, int64_t *counts) {
    const skerry_status status = run_blocks(&all, counts);
    for (size_t i = 0; all.parts && i < all.count; i++) {
        skerry_packet_free(&all.parts[i].packet);
        skerry_packet_free(&all.parts[i].seam);
        skerry_packet_free(&all.rows[i]);
    }
    free(all.images);
    free(all.parts);
    free(all.pieces);
    free(all.rows);
    return status;
}

skerry_status sk_divide(skerry_context *context, const sk_request *request, int lanes,
                        int64_t *counts) {
    enum { BLOCKS_A_LANE = 4, SHRINKING = 4, SMALLEST_SHARE = 64 };
    dividing all = {context, request};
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
