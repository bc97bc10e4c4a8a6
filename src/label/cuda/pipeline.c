// Launches the kernels that a plan needs, in their order.
#include "core/memory.h"
#include "core/status.h"
#include "device/launch.h"
#include "device/mailbox.h"
#include "label/backends.h"
#include "label/cuda/kernel_list.h"
#include "label/cuda/layout.h"

#include <stdlib.h>
#include <string.h>

extern sk_module sk_label_module, sk_label_module_wide;

#define KERNEL_ID(name, ...) KERNEL_##name,
typedef enum { SK_GENERAL_KERNELS(KERNEL_ID) SK_PLAIN_KERNELS(KERNEL_ID) KERNELS } kernel_id;

static sk_kernel *find_kernel(kernel_id id, bool is_wide) {
#define NARROW_KERNEL(name, argument, blocks, shared, body)                                        \
    {&sk_label_module, "skerry_" #name, SK_BLOCK_THREADS(wide), shared},
#define WIDE_KERNEL(name, argument, blocks, shared, body)                                          \
    {&sk_label_module_wide, "skerry_" #name "_wide", SK_BLOCK_THREADS(wide), shared},
    if (is_wide) {
        enum { wide = 1 };
        static sk_kernel kernels[] = {SK_GENERAL_KERNELS(WIDE_KERNEL)};
        return &kernels[id];
    }
    enum { wide = 0 };
    static sk_kernel kernels[] = {SK_GENERAL_KERNELS(NARROW_KERNEL)
                                      SK_PLAIN_KERNELS(NARROW_KERNEL)};
    return &kernels[id];
}

typedef struct {
    const sk_queue *queue;
    const sk_plan *plan;
    sk_layout layout;
    sk_regions *regions;
    int64_t *counts; // the mailbox, if the host needs the counts
} pipeline;

// The variant of a kernel that fits the job.
#define VARIANT(name, plain, by_value)                                                             \
    (!(plain)     ? KERNEL_##name##_general                                                        \
     : (by_value) ? KERNEL_##name##_by_value                                                       \
                  : KERNEL_##name##_binary)
#define FITTING(p, name) VARIANT(name, (p)->layout.plain, (p)->plan->settings.by_value)

static skerry_status launch_with(const pipeline *p, kernel_id id, uint64_t blocks,
                                 const void *argument) {
    return sk_launch(p->queue, find_kernel(id, p->layout.wide), SK_LAUNCH_EARLY, (unsigned)blocks,
                     argument);
}

static skerry_status launch(const pipeline *p, kernel_id id, uint64_t blocks) {
    return launch_with(p, id, blocks, &p->layout.job);
}

static skerry_status launch_tiles(const pipeline *p, kernel_id id) {
    return launch(p, id, p->layout.job.tiles);
}

// For kernels that loop over `count` items with the whole grid.
static uint64_t blocks_for(const pipeline *p, uint64_t count) {
    enum { ENOUGH_BLOCKS = 4096 };
    return SK_MIN(count / SK_BLOCK_THREADS(p->layout.wide) + 1, ENOUGH_BLOCKS);
}

static skerry_status launch_words(const pipeline *p, kernel_id id) {
    return launch(p, id, blocks_for(p, p->layout.job.ids / 32));
}

// Only the GPU knows how many slots of the hash tables are in use.
static skerry_status launch_slots(const pipeline *p, kernel_id id) {
    enum { MOST_SLOTS_AT_ONCE = 1 << 18 };
    return launch(p, id, blocks_for(p, SK_MIN(p->layout.job.ids, MOST_SLOTS_AT_ONCE)));
}

static uint64_t chunk_count(const pipeline *p) {
    return p->layout.job.ids / SK_RANK_GROUP / SK_BLOCK_THREADS(p->layout.wide) + 1;
}

static skerry_status rank(const pipeline *p, sk_ranks ranks) {
    sk_job job = p->layout.job;
    job.roots = ranks;
    return launch_with(p, KERNEL_rank_roots, chunk_count(p), &job);
}

skerry_status sk_refuse_capture(const sk_queue *queue, const char *reason) {
    bool capturing;
    SK_TRY(sk_queue_is_capturing(queue, &capturing));
    if (!capturing) return SKERRY_OK;
    return sk_fail(SKERRY_ERROR_ARGUMENT, "this call cannot be captured in a graph, because it %s",
                   reason);
}

// A graph would replay a copy from memory that is gone by then, so it gets the list by arguments.
static skerry_status send_tilings(const pipeline *p) {
    const sk_job *job = &p->layout.job;
    bool capturing = false;
    if (job->stack_count > SK_STORED_STACKS) SK_TRY(sk_queue_is_capturing(p->queue, &capturing));
    if (job->stack_count > SK_STORED_STACKS && !capturing)
        return sk_queue_copy(p->queue, (void *)job->list, p->layout.tilings,
                             job->stack_count * sizeof *job->list);
    for (uint32_t first = 0; first < job->stack_count; first += SK_STORED_STACKS) {
        sk_store_job store = {(sk_tiling *)job->list + first,
                              SK_MIN(job->stack_count - first, SK_STORED_STACKS)};
        memcpy(store.tilings, p->layout.tilings + first, store.count * sizeof *store.tilings);
        SK_TRY(launch_with(p, KERNEL_store_tilings, 1, &store));
    }
    return SKERRY_OK;
}

static skerry_status keep_largest(pipeline *p) {
    enum { SORT_BLOCKS = 512 };
    sk_job *job = &p->layout.job;
    const uint64_t blocks = SK_MIN(blocks_for(p, job->ids / 8), SORT_BLOCKS);
    SK_TRY(rank(p, job->roots));
    SK_TRY(launch_words(p, KERNEL_list_contenders));
    for (job->sort_pass = 0; (uint64_t)1 << job->sort_pass < job->ids; job->sort_pass++)
        SK_TRY(launch(p, KERNEL_merge_contenders, blocks));
    return launch(p, KERNEL_drop_contenders, blocks);
}

// Leaves the bits of `roots` set for the components that are kept.
static skerry_status find_roots(pipeline *p) {
    const sk_job *job = &p->layout.job;
    SK_TRY(launch_tiles(p, FITTING(p, label_tiles)));
    SK_TRY(launch(p, FITTING(p, join_borders),
                  SK_CEIL_DIV(job->tiles, SK_BLOCK_THREADS(p->layout.wide) / 64)));
    if (p->layout.has_planes) SK_TRY(launch_tiles(p, FITTING(p, join_planes)));
    if (!job->areas) return SKERRY_OK;
    SK_TRY(launch_words(p, KERNEL_gather_areas));
    SK_TRY(launch_words(p, KERNEL_filter_roots));
    return job->settings.largest ? keep_largest(p) : SKERRY_OK;
}

static skerry_status find_firsts(pipeline *p) {
    enum { ENOUGH_THREADS = 1 << 22 };
    sk_job *job = &p->layout.job;
    while (job->insert_shift < 5 && job->ids >> job->insert_shift > ENOUGH_THREADS)
        job->insert_shift++;
    SK_TRY(launch_tiles(p, KERNEL_mark_candidates));
    if (job->by_first_pixel) return SKERRY_OK;
    SK_TRY(rank(p, p->layout.job.candidates));
    SK_TRY(launch_slots(p, KERNEL_clear_dictionaries));
    SK_TRY(launch(p, KERNEL_insert_candidates, blocks_for(p, job->ids >> job->insert_shift)));
    return launch_slots(p, KERNEL_mark_firsts);
}

static bool paints_plainly(const pipeline *p) {
    const sk_settings *settings = &p->plan->settings;
    return p->layout.plain && settings->action == SK_WRITE_LABELS && settings->output_size == 4;
}

static skerry_status paint(const pipeline *p) {
    const sk_settings *settings = &p->plan->settings;
    switch (settings->action) {
    case SK_WRITE_NOTHING:
        return launch(p, KERNEL_write_counts, blocks_for(p, p->layout.job.images));
    case SK_WRITE_COMPRESSED:
        if (!p->layout.job.by_first_pixel) SK_TRY(launch_slots(p, KERNEL_number_firsts));
        return launch(p, KERNEL_paint_compressed,
                      (uint64_t)p->layout.job.tiles * SK_COMPRESS_BLOCKS);
    case SK_WRITE_MASK:
    case SK_WRITE_VALUES: return launch_tiles(p, FITTING(p, paint_cleaned));
    case SK_WRITE_HOLES:
        if (p->layout.has_rims) SK_TRY(launch_tiles(p, FITTING(p, find_rims)));
        return launch_tiles(p, FITTING(p, fill_holes));
    default: return launch_tiles(p, VARIANT(paint_labels, paints_plainly(p), settings->by_value));
    }
}

static bool may_overflow(const sk_plan *plan) {
    return plan->most_labels > plan->request->label_limit;
}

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

static skerry_status deliver_table(const pipeline *p, uint64_t rows) {
    const sk_job *job = &p->layout.job;
    if (p->regions) {
        const size_t bytes = rows * sk_region_size(&job->settings);
        *p->regions = (sk_regions){sk_allocate(bytes, 1), rows};
        if (!p->regions->data) return SKERRY_ERROR_MEMORY;
        SK_TRY(sk_queue_copy(p->queue, p->regions->data, job->regions, bytes));
        return sk_queue_wait(p->queue);
    }
    sk_table_job table = {*job, .rows = rows};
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

static skerry_status run_at_once(const pipeline *p, bool *done) {
    const sk_job *job = &p->layout.job;
    const sk_action action = job->settings.action;
    *done = false;
    if (!sk_label_tuning.single_launch ||
        (action != SK_WRITE_LABELS && action != SK_WRITE_FIRST_PIXELS) || p->layout.wide ||
        p->layout.has_planes || job->areas || may_overflow(p->plan) || p->plan->request->table ||
        chunk_count(p) > SK_BLOCK_THREADS(false))
        return SKERRY_OK;
    sk_kernel *kernel =
        find_kernel(VARIANT(label_at_once, paints_plainly(p), job->settings.by_value), false);
    unsigned resident;
    SK_TRY(sk_resident_blocks(p->queue, kernel, &resident));
    *done = job->tiles <= resident;
    return *done ? sk_launch(p->queue, kernel, SK_LAUNCH_TOGETHER, job->tiles, job) : SKERRY_OK;
}

static skerry_status run_kernels(pipeline *p) {
    const sk_job *job = &p->layout.job;
    const sk_request *request = p->plan->request;
    if (!job->tiles) {
        if (job->counts)
            SK_TRY(sk_queue_fill(p->queue, job->counts, 0, job->images * sizeof *job->counts));
        if (p->counts) memset(p->counts, 0, job->images * sizeof *p->counts);
        return request->table ? deliver_table(p, 0) : SKERRY_OK;
    }
    if (job->list) SK_TRY(send_tilings(p));
    bool done;
    SK_TRY(run_at_once(p, &done));
    if (done) return SKERRY_OK;

    SK_TRY(request->action == SK_WRITE_COMPRESSED ? find_firsts(p) : find_roots(p));
    if (request->action != SK_WRITE_VALUES) SK_TRY(rank(p, job->roots));
    uint64_t rows = 0;
    if (may_overflow(p->plan)) { // then nothing is painted until the counts are checked
        SK_TRY(launch(p, KERNEL_write_counts, blocks_for(p, job->images)));
        SK_TRY(sk_mailbox_post(p->queue));
        SK_TRY(collect_counts(p, &rows));
    }
    if (!request->table) return paint(p);
    const skerry_status status = measure(p, rows);
    return sk_queue_free(p->queue, job->regions, status);
}

// Kernels write the counts where the caller wants them if they can, and post them if the host
// needs them.
static skerry_status run_with_counts(pipeline *p, int64_t *counts) {
    sk_job *job = &p->layout.job;
    bool direct = true;
    job->counts32 = p->plan->request->counts32;
    if (job->counts32) SK_TRY(sk_queue_can_reach(p->queue, job->counts32, &direct));
    if (!direct || (job->counts32 && !job->tiles))
        return sk_fail(SKERRY_ERROR_ARGUMENT,
                       "counts32 must be memory of cuda:%d, for images with pixels", p->queue->gpu);
    if (counts && job->images) SK_TRY(sk_queue_can_reach(p->queue, counts, &direct));
    job->counts = direct ? counts : NULL;
    const char *reason = p->plan->request->table ? "waits to size its table"
                         : may_overflow(p->plan) ? "waits to check that the labels fit their type"
                         : !direct               ? "waits to return the counts in pageable memory"
                                                 : NULL;
    if (!reason) return run_kernels(p);

    SK_TRY(sk_refuse_capture(p->queue, reason));
    SK_TRY(sk_mailbox_open(p->queue, job->images * sizeof *counts, (void **)&p->counts));
    job->posted_counts = p->counts;
    const skerry_status status = run_kernels(p);
    if (status) (void)SK_DRIVER_RESULT(cuStreamSynchronize, p->queue->stream); // for the mailbox
    if (status || direct) return status;
    SK_TRY(sk_queue_wait(p->queue));
    memcpy(counts, p->counts, job->images * sizeof *counts);
    return SKERRY_OK;
}

static skerry_status check_workspace(const sk_queue *queue, const void *workspace, size_t size,
                                     size_t needed) {
    bool reachable;
    SK_TRY(sk_queue_can_reach(queue, workspace, &reachable));
    if (!reachable || (uintptr_t)workspace % 256)
        return sk_fail(SKERRY_ERROR_ARGUMENT,
                       "the workspace must be memory of cuda:%d, aligned to 256 bytes", queue->gpu);
    if (size < needed)
        return sk_fail(SKERRY_ERROR_ARGUMENT, "the workspace has %zu bytes, but %zu are needed",
                       size, needed);
    return SKERRY_OK;
}

skerry_status sk_label_on_gpu(const sk_queue *queue, const sk_plan *plan, void *workspace,
                              size_t workspace_size, int64_t *counts, sk_regions *regions) {
    pipeline p = {queue, plan, .regions = regions};
    void *own = NULL;
    skerry_status status = sk_layout_create(&p.layout, plan);
    if (!status) {
        const size_t needed = sk_layout_place(&p.layout, workspace);
        status = workspace ? check_workspace(queue, workspace, workspace_size, needed)
                           : sk_queue_allocate(queue, needed, &own);
    }
    if (own) sk_layout_place(&p.layout, own);
    if (!status) status = run_with_counts(&p, counts);
    sk_layout_destroy(&p.layout);
    return sk_queue_free(queue, own, status);
}
