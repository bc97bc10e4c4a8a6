// Hands each step to the back end of the worker's device.
#include "ops/pairs/worker.h"

#include "core/scratch.h"
#include "core/status.h"
#include "device/memory.h"

skerry_status sk_worker_memory(sk_worker on, size_t bytes, void **memory) {
    if (on.gpu) return sk_provide_workspace(on.gpu, bytes, memory);
    sk_scratch *scratch = &on.host->scratch[SK_COPY_SCRATCH];
    SK_TRY(sk_scratch_borrow(scratch, bytes));
    *memory = scratch->data;
    return SKERRY_OK;
}

skerry_status sk_worker_run(sk_worker on, const sk_backends *backends, const void *parameters,
                            const sk_image_batch *image, size_t record_size, sk_records *records) {
    if (on.host) {
        sk_host_task step = *on.host;
        const skerry_status status = sk_run_on_image(&step, backends, parameters, image);
        *records = step.records;
        return status;
    }
    sk_plan plan = {&plan.only,    1, 1, sk_image_pixels(image), sk_image_pixels(image),
                    .only = *image};
    sk_results results = {.records = records,
                          .record_size = record_size,
                          .count_limit = UINT64_MAX,
                          .safe_pixels = INT64_MAX};
    sk_gpu_task step = {on.gpu->site, parameters, &plan, &results, .mailbox = on.gpu->mailbox};
    const skerry_status status = backends->on_gpu(&step);
    return sk_queue_free(step.site->queue, step.own_workspace, status);
}

skerry_status sk_worker_count(sk_worker on, sk_pairing pairing, const sk_image_batch *image,
                              sk_records *rows) {
    return sk_worker_run(on, &(sk_backends){sk_count_pairs_on_host, sk_count_pairs_on_gpu},
                         &(sk_pairs){.pairing = pairing}, image, sizeof(sk_pair_row), rows);
}

skerry_status sk_worker_mark(sk_worker on, const sk_surfaces *surfaces) {
    return on.host ? sk_mark_surfaces_on_host(on.host, surfaces)
                   : sk_mark_surfaces_on_gpu(on.gpu->site->queue, surfaces);
}

size_t sk_worker_transform_bytes(sk_worker on, const sk_distancing *asked,
                                 const sk_image_batch *image) {
    return on.host ? sk_distance_host_bytes(asked, image, on.host->threads)
                   : sk_distance_gpu_bytes(asked, image);
}

skerry_status sk_worker_transform(sk_worker on, const sk_distancing *asked,
                                  const sk_image_batch *image, void *memory) {
    bool several;
    return on.host ? sk_transform_on_host(on.host, asked, image, memory, &several)
                   : sk_transform_on_gpu(on.gpu->site->queue, asked, image, memory);
}
