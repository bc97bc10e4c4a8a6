// One pass over a plan's runs on a GPU, and the stages that an operation makes it of.
#pragma once

#include "core/status.h"
#include "image/backends.h"
#include "runs/cuda/layout.h"
#include "table/columns.h"

typedef struct {
    sk_gpu_task *task; // NULL while the workspace is only sized
    sk_launcher on;
    sk_layout layout;
} sk_pipeline;

typedef struct {
    const sk_labelling *labelling;
    bool reads_output;   // of an earlier pass
    bool numbers_pixels; // so that run numbers must be wide enough for those too
    void *state;
    // Optional: adds the operation's own scratch. It is called to size the workspace too.
    void (*place)(void *state, const sk_pipeline *p, sk_carver *space);
    skerry_status (*run)(void *state, const sk_pipeline *p);
} sk_pass;

// Raises `bytes` to the workspace that the pass needs.
skerry_status sk_size_pass(const sk_plan *plan, const sk_pass *pass, size_t *bytes);

// Lays the pass out, packs its input unless the first stage can, and runs it.
skerry_status sk_run_pass(sk_gpu_task *task, const sk_pass *pass);

// Leaves the bits of `roots` set for all components, and then for those that are chosen. The second
// gives each of these the `mark` in `marks`, unless that is NULL.
skerry_status sk_find_roots(const sk_pipeline *p);
skerry_status sk_choose_roots(const sk_pipeline *p, uint64_t *marks, uint64_t mark);

// The next ones take ranked roots. These two also take a bound on their number. The first makes one
// component of all that share an image and a value.
skerry_status sk_join_groups(const sk_pipeline *p, const sk_sorting *keys, uint64_t most);
skerry_status sk_sort_roots(const sk_pipeline *p, const sk_sorting *keys, bool by_area,
                            uint64_t most);

// Brings the counts to the host, checks them and adds them up. `from_zero` is as in sk_counts.
skerry_status sk_wait_for_counts(const sk_pipeline *p, bool from_zero, uint64_t *total);

// Also paints any labels. `rows` is their total, if the counts have been waited for.
skerry_status sk_measure_on_gpu(const sk_pipeline *p, const sk_measuring *measuring, uint64_t rows);

static inline sk_counts sk_counts_of(const sk_gpu_task *task) {
    return (sk_counts){task->counts, task->collected ? NULL : task->mailbox};
}

// The plain variants paint only labels of 32 bits.
static inline bool sk_paints_plainly(const sk_pipeline *p) {
    const uint32_t size = p->layout.tiles.labelling.output_size;
    return p->layout.plain && (!size || size == sizeof(uint32_t));
}

// For kernels that loop over the words of a mask of runs.
static inline uint64_t sk_blocks_for_words(const sk_pipeline *p) {
    return sk_blocks_for(p->on, p->layout.tiles.ids / 32);
}

// The one of PREFIX_general##SUFFIX and its like that fits.
#define SK_VARIANT(p, plain, prefix, suffix)                                                       \
    (!(plain)                               ? prefix##_general##suffix                             \
     : (p)->layout.tiles.labelling.by_value ? prefix##_by_value##suffix                            \
                                            : prefix##_binary##suffix)

// Launches a kernel that has variants, with a block for each tile.
#define SK_LAUNCH_TILES(p, plain, name, job)                                                       \
    SK_VARIANT(p, plain, launch_##name, )((p)->on, (p)->layout.tiles.count, job)
