// Cleaning on a GPU.
#include "ops/clean/clean.h"
#include "ops/clean/jobs.h"
#include "ops/clean/rims.h"
#include "runs/cuda/pipeline.h"

#define SK_MODULE sk_clean_kernels
SK_CLEAN_KERNELS(SK_LAUNCHER)

typedef struct {
    const sk_cleaning *cleaning;
    const sk_plan *plan;
    uint64_t *rims;
} state;

static sk_clean_job job_for(const state *own, const sk_pipeline *p) {
    return (sk_clean_job){p->layout.tiles, own->cleaning->background, own->cleaning->makes_mask,
                          own->rims};
}

static skerry_status drop(void *own, const sk_pipeline *p) {
    const sk_clean_job job = job_for(own, p);
    SK_TRY(sk_find_roots(p));
    SK_TRY(sk_choose_roots(p, NULL, 0));
    return SK_LAUNCH_TILES(p, p->layout.plain, paint_cleaned, &job);
}

static void place_rims(void *argument, const sk_pipeline *p, sk_carver *space) {
    state *own = argument;
    bool needed = false;
    for (size_t i = 0; i < own->plan->batch_count; i++)
        needed |= sk_needs_rims(&own->plan->batches[i], own->cleaning->makes_mask);
    if (needed) own->rims = sk_carve(space, p->layout.tiles.ids * sizeof *own->rims);
}

static skerry_status fill(void *own, const sk_pipeline *p) {
    const sk_clean_job job = job_for(own, p);
    SK_TRY(sk_find_roots(p));
    SK_TRY(sk_choose_roots(p, job.rims, job.background));
    if (job.rims) SK_TRY(SK_LAUNCH_TILES(p, p->layout.plain, find_rims, &job));
    return SK_LAUNCH_TILES(p, p->layout.plain, fill_holes, &job);
}

// Returns how many there are.
static int list_passes(state *own, sk_pass passes[2]) {
    const sk_cleaning *cleaning = own->cleaning;
    int count = 0;
    if (!cleaning->by_rows)
        passes[count++] = (sk_pass){&cleaning->dropping, .state = own, .run = drop};
    if (cleaning->fills)
        passes[count++] = (sk_pass){&cleaning->filling, true, false, own, place_rims, fill};
    return count;
}

skerry_status sk_clean_on_gpu(sk_gpu_task *task) {
    state own = {task->parameters, task->plan};
    sk_pass passes[2];
    for (int i = 0, count = list_passes(&own, passes); i < count; i++)
        SK_TRY(sk_run_pass(task, &passes[i]));
    return SKERRY_OK;
}

skerry_status sk_clean_workspace(const sk_plan *plan, const void *parameters, size_t *bytes) {
    state own = {parameters, plan};
    sk_pass passes[2];
    for (int i = 0, count = list_passes(&own, passes); i < count; i++)
        SK_TRY(sk_size_pass(plan, &passes[i], bytes));
    return SKERRY_OK;
}
