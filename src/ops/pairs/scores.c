// Scores one image after another, and within each one class after another.
#include "ops/pairs/scores.h"

#include "core/interrupt.h"
#include "core/status.h"
#include "device/memory.h"
#include "ops/pairs/walk.h"

#include <stdlib.h>

// Axes of length 1 must come first in a batch, so the box is no thinner than 2 unless the image is.
static sk_image_batch box_around(const sk_class *found, const sk_image_batch *image) {
    sk_image_batch box = *image;
    int64_t *lengths[] = {[SK_Z] = &box.depth, &box.height, &box.width};
    for (int axis = SK_Z; axis <= SK_X; axis++) {
        const int64_t whole = sk_axis_length(image, axis);
        *lengths[axis] = SK_MAX(found->end[axis] - found->first[axis], SK_MIN(whole, 2));
        const int64_t first = SK_MIN(found->first[axis], whole - *lengths[axis]);
        for (sk_view *view = box.views; view < box.views + SK_SIDES; view++)
            view->data += first * view->strides[axis];
    }
    return box;
}

static sk_surfaces surfaces_of(const sk_class *found, const sk_matching *asked,
                               const sk_image_batch *image) {
    sk_surfaces surfaces = {box_around(found, image), {asked->types[SK_A], asked->types[SK_B]}};
    for (sk_label_type *type = surfaces.members; type < surfaces.members + SK_SIDES; type++)
        if (!asked->instances && !type->rule.is_bool)
            type->rule = (sk_rule){found->value & sk_all_bits(type->size), .inside = true};
    return surfaces;
}

static sk_scores scores_of(const sk_class *found, uint64_t image) {
    const double shared = (double)found->shared_pixels,
                 pixels = (double)(found->pixels[SK_A] + found->pixels[SK_B]),
                 objects = (double)(found->objects[SK_A] + found->objects[SK_B]);
    return (sk_scores){image,
                       found->value,
                       .dice = 2 * shared / pixels,
                       .iou = shared / (pixels - shared),
                       .gaps = {INFINITY, INFINITY, INFINITY},
                       .true_positives = found->matches,
                       .false_positives = found->objects[SK_B] - found->matches,
                       .false_negatives = found->objects[SK_A] - found->matches,
                       .f1 = 2 * (double)found->matches / objects,
                       .panoptic_quality = 2 * found->matched_iou / objects};
}

static skerry_status score_image(sk_worker on, const sk_scoring *asked, const sk_image_batch *batch,
                                 int64_t index, sk_records *rows) {
    sk_image_batch image = sk_image_of(batch, index);
    image = sk_in_memory_order(&image);
    image.first_image = 0;
    sk_records classes = {0};
    skerry_status status = sk_find_classes(on, &asked->matching, &image, &classes);
    sk_scores *scores = status ? NULL : sk_allocate(classes.count, sizeof *scores);
    if (!status && !scores) status = SKERRY_ERROR_MEMORY;
    for (size_t i = 0; i < classes.count && !status; i++) {
        const sk_class *found = (const sk_class *)classes.data + i;
        scores[i] = scores_of(found, batch->first_image + index);
        if (found->pixels[SK_A] && found->pixels[SK_B])
            status = sk_measure_gaps(on, &asked->distancing,
                                     surfaces_of(found, &asked->matching, &image), &scores[i].gaps);
    }
    *rows = (sk_records){scores, status ? 0 : classes.count};
    free(classes.data);
    return status;
}

skerry_status sk_score_on_host(sk_host_task *task) {
    sk_records rows;
    const skerry_status status =
        score_image((sk_worker){task}, task->parameters, task->batch, task->image, &rows);
    task->records = rows;
    return status;
}

skerry_status sk_score_on_gpu(sk_gpu_task *task) {
    const sk_plan *plan = task->plan;
    sk_records *parts = sk_allocate(plan->images, sizeof *parts);
    if (!parts) return SKERRY_ERROR_MEMORY;
    const sk_site site = {task->site->context, task->site->queue};
    sk_gpu_task own = {&site, .mailbox = task->mailbox};
    skerry_status status = SKERRY_OK;
    for (int64_t i = 0; i < plan->images && !status; i++) {
        const sk_image_batch *batch = sk_batch_of(plan, i);
        if (!(status = sk_check_interrupt()) && sk_image_pixels(batch))
            status = score_image((sk_worker){.gpu = &own}, task->parameters, batch,
                                 i - batch->first_image, &parts[i]);
    }
    if (!status)
        status = sk_join_records(parts, plan->images, sizeof(sk_scores), task->results->records);
    for (int64_t i = 0; i < plan->images; i++) free(parts[i].data);
    free(parts);
    return sk_queue_free(site.queue, own.own_workspace, status);
}
