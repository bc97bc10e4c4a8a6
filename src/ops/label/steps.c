// Fills holes in a copy of the input, and hands that to the back ends that split or label.
#include "ops/label/steps.h"

#include "core/scratch.h"
#include "core/status.h"

static const sk_backends *later_steps(const sk_label_steps *steps) {
    return steps->splitting.flooding.of_distances ? &sk_watershed_backends : &sk_label_backends;
}

static uint32_t copy_size(const sk_label_steps *steps) {
    return steps->filling.dropping.output_size;
}

static void go_through_copy(const sk_label_steps *steps, const sk_image_batch *batch, void *copy,
                            sk_image_batch *filling, sk_image_batch *later) {
    *filling = *batch;
    filling->output = sk_dense_view(batch, copy, copy_size(steps));
    *later = sk_with_input(batch, &filling->output, copy_size(steps));
    if (steps->splitting.regions.labelling.values.size) later->views[SK_VALUES] = batch->input;
}

static skerry_status on_host(sk_host_task *task) {
    const sk_label_steps *steps = task->parameters;
    if (!steps->filling.fills) return later_steps(steps)->on_host(task);
    const sk_image_batch image = sk_image_of(task->batch, task->image);
    sk_scratch *copy = &task->scratch[SK_COPY_SCRATCH];
    SK_TRY(sk_scratch_borrow(copy, sk_image_pixels(&image) * copy_size(steps)));
    sk_image_batch filling, later;
    go_through_copy(steps, &image, copy->data, &filling, &later);
    SK_TRY(sk_run_on_image(task, &sk_clean_backends, &steps->filling, &filling));
    return sk_run_on_image(task, later_steps(steps), steps, &later);
}

// The workspace has the copies, and then each step's own in turn.
typedef struct {
    sk_plan filling, later;
    sk_carver rest;
    size_t bytes;
} arrangement;

static void place_copies(arrangement *all, const sk_label_steps *steps, const sk_plan *plan,
                         void *workspace) {
    all->rest = (sk_carver){(uintptr_t)workspace, 0, 256};
    uintptr_t next = (uintptr_t)sk_carve(&all->rest, plan->pixels * copy_size(steps));
    for (size_t i = 0; i < plan->batch_count; i++) {
        const sk_image_batch *batch = &plan->batches[i];
        go_through_copy(steps, batch, (void *)next, &all->filling.batches[i],
                        &all->later.batches[i]);
        next += batch->count * sk_image_pixels(batch) * copy_size(steps);
    }
}

static skerry_status arrange(arrangement *all, const sk_label_steps *steps, const sk_plan *plan) {
    SK_TRY(sk_plan_copy(&all->filling, plan));
    SK_TRY(sk_plan_copy(&all->later, plan));
    place_copies(all, steps, plan, NULL);
    SK_TRY(sk_clean_backends.workspace(&all->filling, &steps->filling, &all->bytes));
    SK_TRY(later_steps(steps)->workspace(&all->later, steps, &all->bytes));
    all->bytes += all->rest.used;
    return SKERRY_OK;
}

static skerry_status release(arrangement *all, skerry_status status) {
    sk_plan_destroy(&all->filling);
    sk_plan_destroy(&all->later);
    return status;
}

static skerry_status size_workspace(const sk_plan *plan, const void *parameters, size_t *bytes) {
    const sk_label_steps *steps = parameters;
    if (!steps->filling.fills) return later_steps(steps)->workspace(plan, steps, bytes);
    arrangement all = {0};
    const skerry_status status = arrange(&all, steps, plan);
    *bytes = SK_MAX(*bytes, all.bytes);
    return release(&all, status);
}

static skerry_status fill_and_go_on(arrangement *all, sk_gpu_task *task) {
    const sk_label_steps *steps = task->parameters;
    void *workspace;
    SK_TRY(arrange(all, steps, task->plan));
    SK_TRY(sk_provide_workspace(task, all->bytes, &workspace));
    place_copies(all, steps, task->plan, workspace);
    SK_TRY(sk_run_step(task, &sk_clean_backends, &steps->filling, &all->filling, all->rest,
                       all->bytes));
    return sk_run_step(task, later_steps(steps), steps, &all->later, all->rest, all->bytes);
}

static skerry_status on_gpu(sk_gpu_task *task) {
    const sk_label_steps *steps = task->parameters;
    if (!steps->filling.fills) return later_steps(steps)->on_gpu(task);
    arrangement all = {0};
    return release(&all, fill_and_go_on(&all, task));
}

const sk_backends sk_early_steps_backends = {on_host, on_gpu, size_workspace};

static skerry_status all_on_host(sk_host_task *task) {
    const sk_label_steps *steps = task->parameters;
    if (!steps->by_rows.backends) return on_host(task);
    task->parameters = &steps->by_rows;
    return sk_by_rows_backends.on_host(task);
}

static skerry_status all_on_gpu(sk_gpu_task *task) {
    const sk_label_steps *steps = task->parameters;
    if (!steps->by_rows.backends) return on_gpu(task);
    task->parameters = &steps->by_rows;
    return sk_by_rows_backends.on_gpu(task);
}

static skerry_status size_all(const sk_plan *plan, const void *parameters, size_t *bytes) {
    const sk_label_steps *steps = parameters;
    return steps->by_rows.backends ? sk_by_rows_backends.workspace(plan, &steps->by_rows, bytes)
                                   : size_workspace(plan, steps, bytes);
}

const sk_backends sk_label_steps_backends = {all_on_host, all_on_gpu, size_all};
