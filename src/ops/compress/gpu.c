// Compressing on a GPU.
#include "ops/compress/compress.h"
#include "ops/compress/jobs.h"
#include "runs/cuda/pipeline.h"

#define SK_MODULE sk_compress_kernels
SK_COMPRESS_KERNELS(SK_LAUNCHER)

static void place_tables(void *state, const sk_pipeline *p, sk_carver *space) {
    enum { SPARE_SLOTS = 1 << 20, ENOUGH_THREADS = 1 << 22 };
    sk_compress_job *job = state;
    job->tiles = p->layout.tiles;
    const uint64_t ids = job->tiles.ids;
    if (job->by_first_pixel) return;
    job->candidates = sk_place_ranks(space, ids, p->on.wide);
    const uint64_t slots = job->firsts.slots =
        SK_MIN(SK_SPARSE_SLOTS * ids, ids * 3 / 2 + SPARE_SLOTS);
    job->firsts.keys = sk_carve(space, slots * sizeof *job->firsts.keys);
    if (p->on.wide || job->tiles.labelling.input_size == 8)
        job->firsts.indices = sk_carve(space, slots * sk_id_size(p->on.wide));
    while (job->insert_shift < 5 && ids >> job->insert_shift > ENOUGH_THREADS) job->insert_shift++;
}

// Only the GPU knows how many slots of the hash tables are in use.
static uint64_t blocks_for_slots(const sk_pipeline *p) {
    enum { MOST_SLOTS_AT_ONCE = 1 << 18 };
    return sk_blocks_for(p->on, SK_MIN(p->layout.tiles.ids, MOST_SLOTS_AT_ONCE));
}

static skerry_status find_firsts(const sk_compress_job *job, const sk_pipeline *p) {
    if (job->by_first_pixel) SK_TRY(launch_clear_tables(p->on, sk_blocks_for_words(p), job));
    SK_TRY(launch_mark_candidates(p->on, job->tiles.count, job));
    if (job->by_first_pixel) return SKERRY_OK;
    SK_TRY(sk_rank(p->on, &job->candidates));
    SK_TRY(launch_clear_tables(p->on, blocks_for_slots(p), job));
    SK_TRY(launch_insert_candidates(
        p->on, sk_blocks_for(p->on, job->tiles.ids >> job->insert_shift), job));
    return launch_mark_firsts(p->on, blocks_for_slots(p), job);
}

static skerry_status compress(void *state, const sk_pipeline *p) {
    sk_compress_job *job = state;
    uint64_t total;
    SK_TRY(find_firsts(job, p));
    SK_TRY(sk_rank(p->on, &job->tiles.roots));
    if (sk_may_overflow(p->task)) SK_TRY(sk_wait_for_counts(p, job->by_first_pixel, &total));
    if (!job->by_first_pixel) SK_TRY(launch_number_firsts(p->on, blocks_for_slots(p), job));
    job->counts = sk_counts_of(p->task);
    job->counts.from_zero = job->by_first_pixel;
    job->counts.narrow = ((const sk_compressing *)p->task->parameters)->counts32;
    return launch_paint_compressed(p->on, job->tiles.count, job);
}

static sk_pass pass_for(const sk_compressing *compressing, sk_compress_job *job) {
    *job = (sk_compress_job){.by_first_pixel = compressing->by_first_pixel};
    return (sk_pass){&compressing->labelling, .state = job, .place = place_tables, .run = compress};
}

skerry_status sk_compress_on_gpu(sk_gpu_task *task) {
    const sk_compressing *compressing = task->parameters;
    const sk_queue *queue = task->site->queue;
    bool reachable = true;
    if (compressing->counts32) SK_TRY(sk_queue_can_reach(queue, compressing->counts32, &reachable));
    if (!reachable) SK_REFUSE("counts32 must be memory of cuda:%d", queue->gpu);
    sk_compress_job job;
    const sk_pass pass = pass_for(compressing, &job);
    return sk_run_pass(task, &pass);
}

skerry_status sk_compress_workspace(const sk_plan *plan, const void *parameters, size_t *bytes) {
    sk_compress_job job;
    const sk_pass pass = pass_for(parameters, &job);
    return sk_size_pass(plan, &pass, bytes);
}
