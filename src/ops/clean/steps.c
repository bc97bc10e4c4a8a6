// Cleaning with what may surround its passes: dropping by rows, and taking some fillings back.
#include "core/status.h"
#include "ops/clean/clean.h"

static skerry_status unfill(const sk_site *site, const sk_cleaning *cleaning,
                            const sk_image_batch *batches, size_t count) {
    sk_class_job job = {.input = sk_elements_of(cleaning)};
    sk_list_classes(cleaning->classes, cleaning->type, &job.classes);
    for (size_t i = 0; i < count; i++) {
        job.painted.batch = batches[i];
        SK_TRY(sk_run_unfill(site, &job));
    }
    return SKERRY_OK;
}

static skerry_status on_host(sk_host_task *task) {
    const sk_cleaning *cleaning = task->parameters;
    if (!cleaning->by_rows && !cleaning->classes) return sk_clean_on_host(task);
    const sk_image_batch image = sk_image_of(task->batch, task->image);
    if (cleaning->by_rows)
        SK_TRY(sk_run_on_image(task, &sk_by_rows_backends, cleaning->by_rows, &image));
    SK_TRY(sk_clean_on_host(task));
    return cleaning->classes
               ? unfill(&(sk_site){task->context, NULL, task->threads}, cleaning, &image, 1)
               : SKERRY_OK;
}

static skerry_status on_gpu(sk_gpu_task *task) {
    const sk_cleaning *cleaning = task->parameters;
    const sk_plan *plan = task->plan;
    if (cleaning->by_rows)
        SK_TRY(sk_run_within(task, &sk_by_rows_backends, cleaning->by_rows, plan, task->results));
    SK_TRY(sk_clean_on_gpu(task));
    return cleaning->classes ? unfill(task->site, cleaning, plan->batches, plan->batch_count)
                             : SKERRY_OK;
}

static skerry_status size_workspace(const sk_plan *plan, const void *parameters, size_t *bytes) {
    const sk_cleaning *cleaning = parameters;
    if (cleaning->by_rows) SK_TRY(sk_by_rows_backends.workspace(plan, cleaning->by_rows, bytes));
    return sk_clean_workspace(plan, cleaning, bytes);
}

const sk_backends sk_clean_backends = {on_host, on_gpu, size_workspace};
