// Launches the kernels that fill a table, and waits for the counts that size it.
#include "core/memory.h"
#include "core/status.h"
#include "device/mailbox.h"
#include "label/cuda/stages.h"

// Waits for the posted counts, checks them and adds them up. Later kernels post nothing.
static skerry_status collect_counts(pipeline *p, uint64_t *total) {
    sk_job *job = &p->layout.job;
    SK_TRY(sk_mailbox_collect(p->queue));
    job->posted_counts = NULL;
    *total = 0;
    for (uint64_t i = 0; i < job->images; *total += p->counts[i++])
        SK_TRY(sk_check_count(p->plan, (int64_t)i, p->counts[i]));
    return SKERRY_OK;
}

skerry_status sk_wait_for_counts(pipeline *p, uint64_t *total) {
    p->layout.job.posted_counts = p->counts;
    SK_TRY(launch(p, KERNEL_write_counts, blocks_for(p, p->layout.job.images)));
    SK_TRY(sk_mailbox_post(p->queue));
    return collect_counts(p, total);
}

// For a table with a row for each value: makes one component of all that share an image and a
// value.
static skerry_status merge_values(pipeline *p, uint64_t *rows) {
    sk_job *job = &p->layout.job;
    uint64_t components;
    SK_TRY(sk_wait_for_counts(p, &components));
    sk_carver space = {0, 0, 256};
    sk_layout_place_contenders(&p->layout, &space, components);
    SK_TRY(sk_queue_allocate(p->queue, space.used, &p->contenders));
    space = (sk_carver){(uintptr_t)p->contenders, 0, 256};
    sk_layout_place_contenders(&p->layout, &space, components);

    SK_TRY(sk_merge_groups(p, components));
    SK_TRY(rank(p, job->roots));
    return sk_wait_for_counts(p, rows);
}

// Sums the regions if they number at most `capacity`, and paints the labels in any case.
static skerry_status sum_regions(pipeline *p, uint64_t capacity) {
    sk_job *job = &p->layout.job;
    const size_t bytes = capacity * sk_region_size(&job->settings);
    job->region_capacity = capacity;
    SK_TRY(sk_queue_allocate(p->queue, bytes, &job->regions));
    SK_TRY(launch(p, KERNEL_clear_regions, blocks_for(p, SK_MAX(bytes / 256, job->images))));
    if (job->posted_counts) SK_TRY(sk_mailbox_post(p->queue));
    const bool plain =
        paints_plainly(p) || (p->layout.plain && job->settings.action == SK_WRITE_NOTHING);
    return launch_tiles(p, sk_has_extras(&job->settings)
                               ? KERNEL_measure_extras
                               : VARIANT(measure_tiles, plain, job->settings.by_value));
}

static skerry_status deliver_table(pipeline *p, uint64_t rows) {
    const sk_job *job = &p->layout.job;
    if (p->regions) {
        const size_t bytes = rows * sk_region_size(&job->settings);
        *p->regions = (sk_regions){sk_allocate(bytes, 1), rows};
        if (!p->regions->data) return SKERRY_ERROR_MEMORY;
        SK_TRY(sk_queue_copy(p->queue, p->regions->data, job->regions, bytes));
        return sk_queue_wait(p->queue);
    }
    const bool by_value = p->contenders && job->settings.by_value;
    if (by_value) SK_TRY(sk_sort_contenders(p, rows));
    sk_table_job table = {*job, .rows = rows, .by_value = by_value};
    SK_TRY(sk_reserve_table(p->plan->request, rows, &table.columns));
    return rows ? launch_with(p, KERNEL_put_rows, blocks_for(p, rows), &table) : SKERRY_OK;
}

// `rows` is known only if the counts have been collected. If not, the GPU goes ahead with room for
// a generous guess while the host waits, and sums once more in the rare case that this falls short.
static skerry_status measure(pipeline *p, uint64_t rows) {
    enum { IDS_A_REGION = 128, LEAST_GUESS = 1 << 14, GREATEST_GUESS = 1 << 21 };
    sk_job *job = &p->layout.job;
    if (job->posted_counts) {
        const uint64_t guess =
            SK_MIN(job->ids / IDS_A_REGION + SK_MIN(job->ids, LEAST_GUESS), GREATEST_GUESS);
        SK_TRY(sum_regions(p, guess));
        SK_TRY(collect_counts(p, &rows));
        if (rows <= guess) return deliver_table(p, rows);
        void *too_small = job->regions;
        job->regions = NULL;
        SK_TRY(sk_queue_free(p->queue, too_small, SKERRY_OK));
        job->settings.action = SK_WRITE_NOTHING;
    }
    SK_TRY(sum_regions(p, rows));
    return deliver_table(p, rows);
}

skerry_status sk_fill_table_on_gpu(pipeline *p, uint64_t rows) {
    const sk_job *job = &p->layout.job;
    const sk_request *request = p->plan->request;
    if (!job->tiles) return deliver_table(p, 0);
    const bool merges = request->measuring && request->measuring->unconnected;
    skerry_status status = merges ? merge_values(p, &rows) : SKERRY_OK;
    if (!status) status = measure(p, rows);
    return sk_queue_free(p->queue, p->contenders, sk_queue_free(p->queue, job->regions, status));
}
