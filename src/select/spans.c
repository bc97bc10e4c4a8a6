// Shares a batch's spans out, to threads or to warps.
#include "select/spans.h"

#include "core/context.h"
#include "core/interrupt.h"

#define SK_MODULE sk_select_kernels
SK_SPAN_STEPS(SK_LAUNCHER)

enum { HOST_SPAN = 1 << 16, MOST_BLOCKS = 1 << 16 };

static uint64_t spans_a_task(const sk_image_batch *batch) {
    return sk_image_tuning.strip_pixels / SK_MIN(batch->width, HOST_SPAN) + 1;
}

static skerry_status run_on_host(const sk_site *site, const sk_image_batch *batch, sk_task *task,
                                 const void *job) {
    sk_pool_run(&site->context->pool, site->threads,
                SK_CEIL_DIV(sk_span_count(batch, HOST_SPAN), spans_a_task(batch)), task,
                (void *)job);
    return sk_check_interrupt();
}

#define DEFINE_STEP(name, job_type, ...)                                                           \
    static void name##_some(void *argument, size_t index, int worker) {                            \
        (void)worker;                                                                              \
        const job_type *job = argument;                                                            \
        const sk_image_batch *batch = &job->painted.batch;                                         \
        const uint64_t first = index * spans_a_task(batch),                                        \
                       end = SK_MIN(first + spans_a_task(batch), sk_span_count(batch, HOST_SPAN)); \
        if (index && sk_check_interrupt()) return;                                                 \
        for (uint64_t span = first; span < end; span++)                                            \
            sk_##name(job, sk_span_at(batch, span, HOST_SPAN));                                    \
    }                                                                                              \
    skerry_status sk_run_##name(const sk_site *site, const job_type *job) {                        \
        const sk_image_batch *batch = &job->painted.batch;                                         \
        const uint64_t warps = sk_span_count(batch, SK_WARP_SPAN);                                 \
        if (!warps) return SKERRY_OK;                                                              \
        if (!site->queue) return run_on_host(site, batch, name##_some, job);                       \
        const uint64_t blocks = SK_CEIL_DIV(warps, SK_BLOCK_THREADS(false) / 32);                  \
        return launch_##name((sk_launcher){site->queue}, SK_MIN(blocks, MOST_BLOCKS), job);        \
    }
SK_SPAN_STEPS(DEFINE_STEP)
