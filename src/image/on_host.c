// Runs a back end on the host: threads across images, or within them.
#include "core/context.h"
#include "core/interrupt.h"
#include "core/scratch.h"
#include "core/status.h"
#include "image/backends.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const sk_backends *backends;
    const sk_plan *plan;
    sk_results *results;
    sk_host_task common;
    sk_records *records; // for each image, or NULL
    int64_t small_limit; // images of more pixels are not for run_small_images
    int64_t images_a_task;
    sk_scratch *scratches; // SK_SCRATCHES for each worker but the first, which uses the context's
    atomic_int status;     // the first failure
    sk_message *message;   // receives its cause
} host_run;

static void run_image(host_run *all, const sk_image_batch *batch, int64_t image, int threads,
                      sk_scratch *scratch) {
    sk_host_task task = all->common;
    task.batch = batch;
    task.image = image - batch->first_image;
    task.threads = threads;
    task.scratch = scratch;
    const skerry_status status = sk_image_pixels(batch) ? all->backends->on_host(&task) : SKERRY_OK;
    if (all->results->counts) all->results->counts[image] = (int64_t)task.count;
    if (all->records) all->records[image] = task.records;
    int none = SKERRY_OK;
    if (!status || !atomic_compare_exchange_strong(&all->status, &none, status)) return;
    *all->message = sk_save_message();
    all->results->overflowing_image = image;
    all->results->overflowing_count = task.count;
}

static void run_small_images(void *argument, size_t index, int worker) {
    host_run *all = argument;
    sk_scratch *scratch =
        worker ? &all->scratches[worker * SK_SCRATCHES] : all->common.context->scratch;
    int64_t image = (int64_t)index * all->images_a_task;
    const int64_t end = SK_MIN(image + all->images_a_task, all->plan->images);
    if (index && sk_check_interrupt()) return;
    for (const sk_image_batch *batch = sk_batch_of(all->plan, image); image < end && !all->status;
         image++) {
        while (image >= batch->first_image + batch->count) batch++;
        if (sk_image_pixels(batch) <= all->small_limit) run_image(all, batch, image, 1, scratch);
    }
}

// Images too large to share the threads evenly get all of them in turn.
static skerry_status run_many_images(host_run *all, int threads, int64_t grains) {
    enum { MOST_IMAGES_A_TASK = 1 << 14 };
    skerry_context *context = all->common.context;
    const sk_plan *plan = all->plan;
    const int64_t least = threads * sk_image_tuning.strip_pixels;
    all->small_limit = threads > 1 ? SK_MAX(plan->pixels / (4 * threads), least) : INT64_MAX;
    for (const sk_image_batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++)
        for (int64_t i = 0;
             sk_image_pixels(batch) > all->small_limit && i < batch->count && !all->status; i++)
            run_image(all, batch, batch->first_image + i, threads, context->scratch);

    all->images_a_task = SK_MIN(SK_MAX(plan->images / grains, 1), MOST_IMAGES_A_TASK);
    all->scratches = sk_allocate(threads, SK_SCRATCHES * sizeof *all->scratches);
    if (!all->scratches) return SKERRY_ERROR_MEMORY;
    sk_pool_run(&context->pool, threads, SK_CEIL_DIV(plan->images, all->images_a_task),
                run_small_images, all);
    for (int i = 0; i < threads * SK_SCRATCHES; i++) {
        sk_scratch_return(&all->scratches[i]);
        sk_scratch_release(&all->scratches[i]);
    }
    free(all->scratches);
    return sk_check_interrupt();
}

static skerry_status run_images(host_run *all, const sk_site *site) {
    const int64_t grains = SK_MAX(all->plan->pixels / sk_image_tuning.strip_pixels, 1);
    const int allowed =
        grains > 1 ? sk_thread_count(site->context, &(skerry_execution){.threads = site->threads})
                   : 1;
    const int threads = (int)SK_MIN(allowed, grains);
    skerry_status status = SKERRY_OK;
    if (all->plan->images == 1)
        run_image(all, sk_batch_of(all->plan, 0), 0, threads, site->context->scratch);
    else
        status = run_many_images(all, threads, grains);
    for (int i = SK_SCRATCHES; i--;) sk_scratch_return(&site->context->scratch[i]);
    return all->status ? sk_fail(all->status, "%s", all->message->text) : status;
}

skerry_status sk_run_on_image(sk_host_task *task, const sk_backends *backends,
                              const void *parameters, const sk_image_batch *image) {
    sk_host_task step = *task;
    step.parameters = parameters;
    step.batch = image;
    step.image = 0;
    const skerry_status status = backends->on_host(&step);
    task->count = step.count;
    task->records = step.records;
    task->runs = step.runs;
    return status;
}

skerry_status sk_join_records(const sk_records *parts, size_t count, size_t size,
                              sk_records *whole) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += parts[i].count;
    if (!(whole->data = sk_allocate(total, size))) return SKERRY_ERROR_MEMORY;
    for (size_t i = 0; i < count; whole->count += parts[i++].count) {
        if (!(i % 256) || parts[i].count > 256) SK_TRY(sk_check_interrupt());
        if (parts[i].count)
            memcpy((char *)whole->data + whole->count * size, parts[i].data, parts[i].count * size);
    }
    return SKERRY_OK;
}

skerry_status sk_run_on_host(const sk_site *site, const sk_backends *backends,
                             const void *parameters, const sk_plan *plan, sk_results *results) {
    sk_message message;
    host_run all = {backends,
                    plan,
                    results,
                    {site->context, parameters,
                     .call_pixels = SK_MAX(site->call_pixels, plan->pixels),
                     .count_limit = results->count_limit, .ragged = results->ragged},
                    results->records,
                    .message = &message};
    if (!results->records || plan->images == 1) return run_images(&all, site);

    all.records = sk_allocate(plan->images, sizeof *all.records);
    if (!all.records) return SKERRY_ERROR_MEMORY;
    skerry_status status = run_images(&all, site);
    if (!status)
        status = sk_join_records(all.records, plan->images, results->record_size, results->records);
    for (int64_t i = 0; i < plan->images; i++) free(all.records[i].data);
    free(all.records);
    return status;
}
