// The CPU back end's entry: threads across images, or within them.
#include "core/array.h"
#include "core/interrupt.h"
#include "core/scratch.h"
#include "core/status.h"
#include "label/cpu/image.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    sk_image_task common;
    int64_t *counts;
    sk_regions *regions; // for each image, or NULL
    int64_t small_limit; // images of more pixels are not for run_small_images
    int64_t images_a_task;
    sk_scratch *scratches; // for each worker but the first, which uses the context's
    atomic_int status;     // the first failure, whose message follows
    char message[256];
} batch;

static skerry_status label_image(sk_image_task *task) {
    const sk_settings *settings = &task->plan->settings;
    const sk_stack *stack = task->stack;
    const int64_t ids =
        settings->action == SK_WRITE_FIRST_PIXELS
            ? sk_image_pixels(stack)
            : stack->depth * stack->height * sk_row_runs(stack->width, settings->by_value);
    const bool wide = (uint64_t)ids > sk_label_tuning.narrow_ids || sk_has_wide_sums(stack);
    return wide ? sk_label_image_wide(task) : sk_label_image(task);
}

static skerry_status run_image(const batch *all, const sk_stack *stack, int64_t image, int threads,
                               sk_scratch *scratch) {
    sk_image_task task = all->common;
    task.stack = stack;
    task.image = image - stack->first_image;
    task.threads = threads;
    task.scratch = scratch;
    const skerry_status status = sk_image_pixels(stack) ? label_image(&task) : SKERRY_OK;
    if (all->counts) all->counts[image] = (int64_t)task.components;
    if (all->regions) all->regions[image] = task.regions;
    return status;
}

static void run_small_images(void *argument, size_t index, int worker) {
    batch *all = argument;
    const sk_plan *plan = all->common.plan;
    sk_scratch *scratch = worker ? &all->scratches[worker] : &all->common.context->scratch;
    int64_t image = (int64_t)index * all->images_a_task;
    const int64_t end = SK_MIN(image + all->images_a_task, plan->request->image_count);
    if (index && sk_check_interrupt()) all->status = SKERRY_ERROR_INTERRUPTED;
    for (const sk_stack *stack = sk_stack_of(plan, image); image < end && !all->status; image++) {
        while (image >= stack->first_image + stack->count) stack++;
        if (sk_image_pixels(stack) > all->small_limit) continue;
        const skerry_status status = run_image(all, stack, image, 1, scratch);
        int none = SKERRY_OK;
        if (status && atomic_compare_exchange_strong(&all->status, &none, status))
            snprintf(all->message, sizeof all->message, "%s", skerry_error_message());
    }
}

// Images too large to share the threads evenly get all of them in turn.
static skerry_status run_batch(batch *all) {
    skerry_context *context = all->common.context;
    const sk_plan *plan = all->common.plan;
    const int64_t images = plan->request->image_count, grain = sk_label_tuning.strip_pixels;
    const int64_t grains = plan->pixels / grain;
    int threads = grains < 2 ? 1 : sk_thread_count(context, &plan->request->options->execution);
    threads = (int)SK_MIN(threads, SK_MAX(grains, 1));
    if (images == 1) return run_image(all, sk_stack_of(plan, 0), 0, threads, &context->scratch);

    all->small_limit =
        threads > 1 ? SK_MAX(plan->pixels / (4 * threads), threads * grain) : INT64_MAX;
    for (const sk_stack *stack = plan->stacks; stack < plan->stacks + plan->stack_count; stack++)
        for (int64_t i = 0; sk_image_pixels(stack) > all->small_limit && i < stack->count; i++)
            SK_TRY(run_image(all, stack, stack->first_image + i, threads, &context->scratch));

    all->images_a_task = SK_MIN(SK_MAX(images / SK_MAX(grains, 1), 1), 1 << 14);
    all->scratches = sk_allocate(threads, sizeof *all->scratches);
    if (!all->scratches) return SKERRY_ERROR_MEMORY;
    sk_pool_run(&context->pool, threads, SK_CEIL_DIV(images, all->images_a_task), run_small_images,
                all);
    for (int worker = 0; worker < threads; worker++) {
        sk_scratch_return(&all->scratches[worker]);
        sk_scratch_release(&all->scratches[worker]);
    }
    free(all->scratches);
    return all->status ? sk_fail(all->status, "%s", all->message) : SKERRY_OK;
}

static skerry_status concatenate(const sk_plan *plan, const sk_regions *parts, sk_regions *whole) {
    const size_t size = sk_region_size(&plan->settings);
    size_t count = 0;
    for (int64_t i = 0; i < plan->request->image_count; i++) count += parts[i].count;
    whole->data = sk_allocate(count, size);
    if (!whole->data) return SKERRY_ERROR_MEMORY;
    for (int64_t i = 0; i < plan->request->image_count; i++) {
        if (!(i % 256) || parts[i].count > 256) SK_TRY(sk_check_interrupt());
        if (parts[i].count)
            memcpy((char *)whole->data + whole->count * size, parts[i].data, parts[i].count * size);
        whole->count += parts[i].count;
    }
    return SKERRY_OK;
}

static skerry_status run_plan(skerry_context *context, const sk_plan *plan, int64_t *counts,
                              sk_regions *regions) {
    const int64_t images = plan->request->image_count;
    const bool streaming =
        plan->pixels * plan->settings.output_size >= sk_label_tuning.stream_bytes;
    for (size_t i = 0; plan->request->outputs && i < plan->request->count; i++) {
        const skerry_array *output = &plan->request->outputs[i];
        if (output->location == SKERRY_HOST && sk_is_contiguous(output))
            sk_prefer_huge_pages(output->data,
                                 sk_element_count(output) * plan->settings.output_size);
    }
    batch all = {
        .common = {context, plan, .streaming = streaming}, .counts = counts, .regions = regions};
    if (!regions || images == 1) return run_batch(&all);

    all.regions = sk_allocate(images, sizeof *all.regions);
    if (!all.regions) return SKERRY_ERROR_MEMORY;
    skerry_status status = run_batch(&all);
    if (!status) status = concatenate(plan, all.regions, regions);
    for (int64_t i = 0; i < images; i++) free(all.regions[i].data);
    free(all.regions);
    return status;
}

skerry_status sk_label_on_cpu(skerry_context *context, const sk_plan *plan, int64_t *counts,
                              sk_regions *regions) {
    const skerry_status status = run_plan(context, plan, counts, regions);
    sk_scratch_return(&context->scratch);
    return status;
}
