// The state of one call on a GPU, and how its stages launch their kernels.
#pragma once

#include "device/launch.h"
#include "label/backends.h"
#include "label/cuda/kernel_list.h"
#include "label/cuda/layout.h"

#define KERNEL_ID(name, ...) KERNEL_##name,
typedef enum { SK_GENERAL_KERNELS(KERNEL_ID) SK_PLAIN_KERNELS(KERNEL_ID) KERNELS } kernel_id;

sk_kernel *sk_find_kernel(kernel_id id, bool is_wide);

typedef struct {
    const sk_queue *queue;
    const sk_plan *plan;
    sk_layout layout;
    sk_regions *regions;
    int64_t *counts;  // the mailbox, if the host needs the counts
    void *contenders; // for a table with a row for each value
} pipeline;

// The variant of a kernel that fits the job.
#define VARIANT(name, plain, by_value)                                                             \
    (!(plain)     ? KERNEL_##name##_general                                                        \
     : (by_value) ? KERNEL_##name##_by_value                                                       \
                  : KERNEL_##name##_binary)
#define FITTING(p, name) VARIANT(name, (p)->layout.plain, (p)->plan->settings.by_value)

static inline skerry_status launch_with(const pipeline *p, kernel_id id, uint64_t blocks,
                                        const void *argument) {
    return sk_launch(p->queue, sk_find_kernel(id, p->layout.wide), SK_LAUNCH_EARLY,
                     (unsigned)blocks, argument);
}

static inline skerry_status launch(const pipeline *p, kernel_id id, uint64_t blocks) {
    return launch_with(p, id, blocks, &p->layout.job);
}

static inline skerry_status launch_tiles(const pipeline *p, kernel_id id) {
    return launch(p, id, p->layout.job.tiles);
}

// For kernels that loop over `count` items with the whole grid.
static inline uint64_t blocks_for(const pipeline *p, uint64_t count) {
    enum { ENOUGH_BLOCKS = 4096 };
    return SK_MIN(count / SK_BLOCK_THREADS(p->layout.wide) + 1, ENOUGH_BLOCKS);
}

static inline skerry_status launch_words(const pipeline *p, kernel_id id) {
    return launch(p, id, blocks_for(p, p->layout.job.ids / 32));
}

static inline uint64_t chunk_count(const pipeline *p) {
    return p->layout.job.ids / SK_RANK_GROUP / SK_BLOCK_THREADS(p->layout.wide) + 1;
}

static inline skerry_status rank(const pipeline *p, sk_ranks ranks) {
    sk_job job = p->layout.job;
    job.roots = ranks;
    return launch_with(p, KERNEL_rank_roots, chunk_count(p), &job);
}

static inline bool paints_plainly(const pipeline *p) {
    const sk_settings *settings = &p->plan->settings;
    return p->layout.plain && settings->action == SK_WRITE_LABELS && settings->output_size == 4;
}

// Unmarks the roots that `largest` does not keep.
skerry_status sk_keep_largest_on_gpu(pipeline *p);

// These take ranked roots, and a bound on their number. The first makes one component of all that
// share an image and a value.
skerry_status sk_merge_groups(pipeline *p, uint64_t most);
skerry_status sk_sort_contenders(pipeline *p, uint64_t most);

// Brings the counts to the host, checks them and adds them up. Later kernels post none.
skerry_status sk_wait_for_counts(pipeline *p, uint64_t *total);

// Also paints the labels. `rows` is their total, if the counts have been waited for.
skerry_status sk_fill_table_on_gpu(pipeline *p, uint64_t rows);
