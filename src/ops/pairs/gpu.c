// Counting pairs on a GPU. Their number is unknown, so a table that fills up is tried again larger.
#include "core/status.h"
#include "device/memory.h"
#include "ops/pairs/jobs.h"
#include "ops/pairs/pairs.h"
#include "ops/pairs/walk.h"

#define SK_MODULE sk_pairs_kernels
SK_PAIRS_KERNELS(SK_LAUNCHER)

typedef struct {
    const sk_gpu_task *task;
    sk_launcher on;
    sk_rows_job job;
    void *memory, *records;
    uint64_t rows;
} counting;

static size_t lay_out(counting *all, uint64_t slots) {
    sk_carver space = {(uintptr_t)all->memory, 0, 256};
    sk_pair_table *table = &all->job.table;
    all->on.wide = slots > sk_image_tuning.narrow_ids;
    table->slots = slots;
    table->entries = sk_carve(&space, slots * sizeof *table->entries);
    table->rows = sk_place_sorting(&space, slots, all->on.wide);
    return space.used;
}

static skerry_status count_batch(const counting *all, const sk_image_batch *batch) {
    enum { MOST_BLOCKS = 1 << 20 };
    if (!batch->count || !sk_image_pixels(batch)) return SKERRY_OK;
    sk_count_job job = {sk_plan_walk(&all->job.pairing, batch), all->job.table};
    batch = &job.walk.batch;
    job.bands = SK_CEIL_DIV(batch->height, SK_BAND_ROWS);
    job.columns = batch->count * batch->depth * job.bands * batch->width;
    const uint64_t blocks = SK_CEIL_DIV(job.columns, SK_BLOCK_THREADS(all->on.wide));
    return launch_count_pairs(all->on, SK_MIN(blocks, MOST_BLOCKS), &job);
}

static skerry_status try_table(counting *all, uint64_t slots) {
    const sk_queue *queue = all->on.queue;
    const sk_plan *plan = all->task->plan;
    const sk_pair_table *table = &all->job.table;
    void *too_small = all->memory;
    all->memory = NULL;
    SK_TRY(sk_queue_free(queue, too_small, SKERRY_OK));
    SK_TRY(sk_queue_allocate(queue, lay_out(all, slots), &all->memory));
    lay_out(all, slots);
    SK_TRY(sk_queue_fill(queue, table->entries, 0, slots * sizeof *table->entries));
    SK_TRY(sk_queue_fill(queue, table->rows.count, 0, sizeof *table->rows.count));
    for (size_t i = 0; i < plan->batch_count; i++) SK_TRY(count_batch(all, &plan->batches[i]));
    SK_TRY(launch_list_pairs(all->on, sk_blocks_for(all->on, slots), &all->job));
    SK_TRY(sk_queue_copy(queue, &all->rows, table->rows.count, sizeof all->rows));
    return sk_queue_wait(queue);
}

static skerry_status put_rows(const counting *all) {
    return all->rows ? launch_put_pairs(all->on, sk_blocks_for(all->on, all->rows), &all->job)
                     : SKERRY_OK;
}

static skerry_status fetch_records(counting *all, sk_records *records) {
    const size_t bytes = all->rows * sizeof(sk_pair_row);
    if (!bytes) return SKERRY_OK;
    SK_TRY(sk_queue_allocate(all->on.queue, bytes, &all->records));
    for (int cell = 0; cell < SK_PAIR_CELLS; cell++)
        all->job.cells[cell] = (uint64_t *)all->records + cell;
    all->job.row_stride = SK_PAIR_CELLS;
    SK_TRY(put_rows(all));
    if (!(records->data = sk_allocate_table(bytes, 1))) return SKERRY_ERROR_MEMORY;
    records->count = all->rows;
    SK_TRY(sk_queue_copy(all->on.queue, records->data, all->records, bytes));
    return sk_queue_wait(all->on.queue);
}

static skerry_status count_pairs(counting *all, const sk_row_layout *layout) {
    enum { PIXELS_A_SLOT = 16, FEWEST_SLOTS = 256, GREATEST_GUESS = 1 << 19, GROWTH = 4 };
    const sk_results *results = all->task->results;
    uint64_t slots = SK_MIN(all->task->plan->pixels / PIXELS_A_SLOT + FEWEST_SLOTS, GREATEST_GUESS);
    do {
        SK_TRY(try_table(all, slots));
        slots *= GROWTH;
    } while (all->rows & SK_TABLE_IS_FULL);
    SK_TRY(sk_sort(all->on, &all->job.table.rows, all->rows));
    if (results->records) return fetch_records(all, results->records);
    SK_TRY(sk_reserve_cells(results->table, layout, all->rows, all->job.cells));
    return put_rows(all);
}

skerry_status sk_count_pairs_on_gpu(sk_gpu_task *task) {
    const sk_pairs *asked = task->parameters;
    const sk_queue *queue = task->site->queue;
    counting all = {task, {queue}, {asked->pairing, .row_stride = 1}};
    const skerry_status status = count_pairs(&all, &asked->layout);
    return sk_queue_free(queue, all.memory, sk_queue_free(queue, all.records, status));
}

skerry_status sk_mark_surfaces_on_gpu(const sk_queue *queue, const sk_surfaces *surfaces) {
    const uint64_t pixels = sk_image_pixels(&surfaces->box);
    const sk_launcher on = {queue, pixels > sk_image_tuning.narrow_ids};
    return launch_mark_surfaces(on, sk_blocks_for(on, pixels), surfaces);
}
