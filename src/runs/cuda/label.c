// Labelling on a GPU, from the first stage to the last.
#include "runs/components.h"
#include "runs/cuda/launches.h"
#include "runs/cuda/pipeline.h"

static bool fits_one_launch(const sk_pipeline *p) {
    const sk_tiles *tiles = &p->layout.tiles;
    return sk_image_tuning.single_launch && tiles->labelling.output_size && !p->on.wide &&
           !p->layout.has_planes && !tiles->areas && !sk_may_overflow(p->task) &&
           sk_rank_chunks(tiles->ids, false) <= SK_BLOCK_THREADS(false);
}

static skerry_status label(void *state, const sk_pipeline *p) {
    const sk_components *wanted = state;
    const sk_tiles *tiles = &p->layout.tiles;
    const bool plain = sk_paints_plainly(p) && !wanted->first_pixels;
    sk_paint_job job = {*tiles, sk_counts_of(p->task), wanted->first_pixels};
    bool done = false;
    if (!wanted->measures && fits_one_launch(p))
        SK_TRY(sk_launch_together(p->on.queue, SK_VARIANT(p, plain, label_at_once, _kernel)(false),
                                  tiles->count, &job, &done));
    if (done) return SKERRY_OK;

    SK_TRY(sk_find_roots(p));
    SK_TRY(sk_choose_roots(p, NULL, 0));
    SK_TRY(sk_rank(p->on, &tiles->roots));
    uint64_t rows = 0;
    if (sk_may_overflow(p->task)) SK_TRY(sk_wait_for_counts(p, false, &rows));
    if (wanted->measures) return sk_measure_on_gpu(p, &wanted->measuring, rows);
    job.counts = sk_counts_of(p->task);
    return tiles->labelling.output_size
               ? SK_LAUNCH_TILES(p, plain, paint_labels, &job)
               : launch_write_counts(p->on, sk_blocks_for(p->on, tiles->images), &job);
}

static sk_pass pass_for(const sk_components *wanted) {
    return (sk_pass){&wanted->labelling, .numbers_pixels = wanted->first_pixels,
                     .state = (void *)wanted, .run = label};
}

skerry_status sk_label_on_gpu(sk_gpu_task *task) {
    const sk_pass pass = pass_for(task->parameters);
    return sk_run_pass(task, &pass);
}

skerry_status sk_label_workspace(const sk_plan *plan, const void *parameters, size_t *bytes) {
    const sk_pass pass = pass_for(parameters);
    return sk_size_pass(plan, &pass, bytes);
}
