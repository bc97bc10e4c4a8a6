// Halves boxes into blocks, and follows the same halves to join and number them.
#include "blocks/division.h"

#include "core/array.h"
#include "core/cut.h"
#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>

// Slabs are contiguous in memory, but thin ones are mostly faces.
static bool halve(const sk_division *all, const sk_box *box, sk_box halves[2]) {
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
static void add_parts(sk_division *all, const sk_frame *frame, const sk_box *box, size_t array,
                      const skerry_array wholes[SKERRY_MAX_OPERANDS]) {
    sk_box halves[2];
    if (halve(all, box, halves)) {
        add_parts(all, frame, &halves[0], array, wholes);
        add_parts(all, frame, &halves[1], array, wholes);
        return;
    }
    all->count++;
    if (!all->parts) return;
    sk_part *next = &all->parts[all->count - 1];
    *next = (sk_part){frame, *box, array};
    for (int axis = 0; axis < 3; axis++) next->shape[axis] = sk_box_length(box, axis);
    for (int list = 0; list < SKERRY_MAX_OPERANDS; list++) {
        if (!all->request->operands.lists[list]) continue;
        skerry_array *view = &next->views[list];
        *view = wholes[list];
        sk_three_strides(view, next->strides[list]);
        for (int axis = 0; axis < 3; axis++)
            view->data = (char *)view->data + box->first[axis] * next->strides[list][axis];
        view->shape = next->shape + 3 - view->ndim;
        view->strides = next->strides[list] + 3 - view->ndim;
    }
}

static void cut_images(sk_division *all) {
    const sk_request *request = all->request;
    const skerry_array *const *lists = request->operands.lists;
    sk_divided_image *image = all->images;
    all->count = 0;
    for (size_t i = 0; i < request->operands.count; i++) {
        const skerry_array *array = &lists[SK_INPUT][i];
        const int axes = sk_image_axes(&request->operands, array);
        const int leading = array->ndim - axes;
        const sk_cut into_images = {leading, array->shape[leading],
                                    sk_count_images(&request->operands, array)};
        int64_t numbers[SKERRY_MAX_OPERANDS][2 * 3];
        for (int64_t index = 0; index < into_images.parts; index++, image++) {
            image->first_part = image->end_part = all->count;
            if (!sk_element_count(array)) continue;
            skerry_array wholes[SKERRY_MAX_OPERANDS] = {{0}};
            for (int list = 0; list < SKERRY_MAX_OPERANDS; list++)
                if (lists[list])
                    wholes[list] = sk_cut_part(&lists[list][i], into_images, index, numbers[list]);
            image->frame = sk_make_frame(request, axes, array->shape + leading);
            const sk_box box = whole_box(&image->frame);
            add_parts(all, &image->frame, &box, i, wholes);
            image->end_part = all->count;
        }
    }
}

skerry_status sk_cut_division(sk_division *all) {
    if (!(all->images = sk_allocate(all->request->images, sizeof *all->images)))
        return SKERRY_ERROR_MEMORY;
    cut_images(all);
    if (!(all->rows = sk_allocate(all->count, sizeof *all->rows)) ||
        !(all->pieces = sk_allocate(all->count, sizeof *all->pieces)) ||
        !(all->parts = sk_allocate(all->count, sizeof *all->parts)))
        return SKERRY_ERROR_MEMORY;
    cut_images(all);
    return SKERRY_OK;
}

void sk_release_division(const sk_division *all) {
    for (size_t i = 0; all->parts && i < all->count; i++) {
        skerry_packet_free(&all->parts[i].packet);
        skerry_packet_free(&all->parts[i].seam);
        skerry_packet_free(&all->rows[i]);
    }
    free(all->images);
    free(all->parts);
    free(all->pieces);
    free(all->rows);
}

// The part that starts at the box's corner, among those from `first` on.
static sk_part *part_at(sk_part *first, const sk_box *box) {
    while (first->box.first[0] != box->first[0] || first->box.first[1] != box->first[1] ||
           first->box.first[2] != box->first[2])
        first++;
    return first;
}

// Leaves the box's summary with its first part.
static skerry_status join_up(const sk_division *all, const sk_box *box, sk_part *first) {
    sk_box halves[2];
    if (!halve(all, box, halves)) return SKERRY_OK;
    sk_part *second = part_at(first, &halves[1]);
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
static skerry_status split_down(const sk_division *all, const sk_box *box, sk_part *first) {
    sk_box halves[2];
    if (!halve(all, box, halves)) return SKERRY_OK;
    sk_part *second = part_at(first, &halves[1]);
    skerry_packet both = first->packet;
    SK_TRY(skerry_block_split(&second->seam, &both, &first->packet, &second->packet));
    skerry_packet_free(&both);
    skerry_packet_free(&second->seam);
    SK_TRY(split_down(all, &halves[0], first));
    return split_down(all, &halves[1], second);
}

skerry_status sk_number_image(const sk_division *all, int64_t index, int64_t *count) {
    const sk_divided_image *image = &all->images[index];
    *count = 0;
    if (image->first_part == image->end_part) return SKERRY_OK;
    sk_part *first = &all->parts[image->first_part];
    const sk_box box = whole_box(&image->frame);
    SK_TRY(join_up(all, &box, first));
    skerry_packet summary = first->packet;
    SK_TRY(skerry_block_number(&summary, &first->packet, count));
    skerry_packet_free(&summary);
    SK_TRY(sk_check_count(all->request, index, *count));
    return split_down(all, &box, first);
}
