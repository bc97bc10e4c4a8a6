// Sets a pass up, and launches the stages that find components and count them.
#include "runs/cuda/pipeline.h"
#include "device/mailbox.h"
#include "runs/cuda/launches.h"

#include <string.h>

// Points the pass into a workspace, which may be NULL, and returns the workspace's size.
static size_t place(sk_pipeline *p, const sk_pass *pass, void *workspace) {
    sk_carver space = {(uintptr_t)workspace, 0, 256};
    p->on.wide = p->layout.wide;
    sk_layout_place(&p->layout, &space);
    if (pass->place) pass->place(pass->state, p, &space);
    return space.used;
}

static skerry_status lay_out(sk_pipeline *p, const sk_plan *plan, const sk_pass *pass,
                             size_t *bytes) {
    SK_TRY(sk_layout_create(&p->layout, plan, pass->labelling, pass->reads_output,
                            pass->numbers_pixels));
    const size_t needed = place(p, pass, NULL);
    *bytes = SK_MAX(*bytes, needed);
    return SKERRY_OK;
}

skerry_status sk_size_pass(const sk_plan *plan, const sk_pass *pass, size_t *bytes) {
    sk_pipeline p;
    p.task = NULL;
    const skerry_status status = lay_out(&p, plan, pass, bytes);
    sk_layout_destroy(&p.layout);
    return status;
}

// A graph would replay a copy from memory that is gone by then, so it gets the list by arguments.
static skerry_status send_tilings(const sk_pipeline *p) {
    const sk_tiles *tiles = &p->layout.tiles;
    bool capturing = false;
    if (tiles->batch_count > SK_STORED_BATCHES)
        SK_TRY(sk_queue_is_capturing(p->on.queue, &capturing));
    if (tiles->batch_count > SK_STORED_BATCHES && !capturing)
        return sk_queue_copy(p->on.queue, (void *)tiles->list, p->layout.tilings,
                             tiles->batch_count * sizeof *tiles->list);
    for (uint32_t first = 0; first < tiles->batch_count; first += SK_STORED_BATCHES) {
        sk_store_job job = {(sk_tiling *)tiles->list + first,
                            SK_MIN(tiles->batch_count - first, SK_STORED_BATCHES)};
        memcpy(job.tilings, p->layout.tilings + first, job.count * sizeof *job.tilings);
        SK_TRY(launch_store_tilings(p->on, 1, &job));
    }
    return SKERRY_OK;
}

static skerry_status run_pass(sk_pipeline *p, const sk_pass *pass) {
    const sk_tiles *tiles = &p->layout.tiles;
    size_t bytes = 0;
    void *workspace;
    SK_TRY(lay_out(p, p->task->plan, pass, &bytes));
    SK_TRY(sk_provide_workspace(p->task, bytes, &workspace));
    place(p, pass, workspace);
    if (tiles->list) SK_TRY(send_tilings(p));
    if (tiles->packed_first)
        SK_TRY((tiles->labelling.by_value ? launch_pack_by_value
                                          : launch_pack_binary)(p->on, tiles->count, tiles));
    return pass->run(pass->state, p);
}

skerry_status sk_run_pass(sk_gpu_task *task, const sk_pass *pass) {
    sk_pipeline p;
    p.task = task;
    p.on.queue = task->site->queue;
    const skerry_status status = run_pass(&p, pass);
    sk_layout_destroy(&p.layout);
    return status;
}

skerry_status sk_find_roots(const sk_pipeline *p) {
    const sk_tiles *tiles = &p->layout.tiles;
    const bool plain = p->layout.plain;
    if (tiles->values_seen)
        SK_TRY(sk_queue_fill(p->on.queue, tiles->values_seen, 0, sizeof *tiles->values_seen));
    SK_TRY(SK_LAUNCH_TILES(p, plain, label_tiles, tiles));
    const uint64_t blocks = 2 * SK_CEIL_DIV(tiles->count, SK_BLOCK_THREADS(p->on.wide) / 32);
    SK_TRY(SK_VARIANT(p, plain, launch_join_borders, )(p->on, blocks, tiles));
    return p->layout.has_planes ? SK_LAUNCH_TILES(p, plain, join_planes, tiles) : SKERRY_OK;
}

skerry_status sk_wait_for_counts(const sk_pipeline *p, bool from_zero, uint64_t *total) {
    const sk_paint_job job = {p->layout.tiles,
                              {p->task->counts, p->task->mailbox, NULL, from_zero}};
    SK_TRY(launch_write_counts(p->on, sk_blocks_for(p->on, job.tiles.images), &job));
    SK_TRY(sk_mailbox_post(p->on.queue));
    return sk_collect_counts(p->task, total);
}
