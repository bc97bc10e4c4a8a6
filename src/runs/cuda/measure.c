// Launches the kernels that fill a table, and waits for the counts that size it.
#include "device/mailbox.h"
#include "device/memory.h"
#include "runs/cuda/launches.h"
#include "runs/cuda/pipeline.h"
#include "table/table.h"

// What a table takes from the pool, since its size is not known beforehand.
typedef struct {
    const sk_pipeline *p;
    const sk_measuring *measuring;
    void *regions, *key_memory;
    sk_sorting keys; // for a table with a row for each value
} table_run;

// Makes one component of all that share an image and a value.
static skerry_status merge_values(table_run *run, uint64_t *rows) {
    const sk_pipeline *p = run->p;
    uint64_t components;
    SK_TRY(sk_wait_for_counts(p, false, &components));
    sk_carver space = {0, 0, 256};
    sk_place_sorting(&space, components, p->on.wide);
    SK_TRY(sk_queue_allocate(p->on.queue, space.used, &run->key_memory));
    run->keys =
        sk_place_sorting(&(sk_carver){(uintptr_t)run->key_memory, 0, 256}, components, p->on.wide);
    SK_TRY(sk_join_groups(p, &run->keys, components));
    SK_TRY(sk_rank(p->on, &p->layout.tiles.roots));
    return sk_wait_for_counts(p, false, rows);
}

// Sums the regions if they number at most `capacity`, and paints in any case.
static skerry_status sum_regions(table_run *run, uint64_t capacity, bool paints) {
    const sk_pipeline *p = run->p;
    const sk_summing *summing = &run->measuring->summing;
    const size_t bytes = capacity * sk_region_size(summing);
    SK_TRY(sk_queue_allocate(p->on.queue, bytes, &run->regions));
    const sk_measure_job job = {
        p->layout.tiles, sk_counts_of(p->task), *summing, run->regions, capacity, paints};
    SK_TRY(launch_clear_regions(p->on, sk_blocks_for(p->on, SK_MAX(bytes / 256, job.tiles.images)),
                                &job));
    if (job.counts.posted) SK_TRY(sk_mailbox_post(p->on.queue));
    if (sk_has_extras(summing)) return launch_measure_extras(p->on, job.tiles.count, &job);
    const bool plain = paints ? sk_paints_plainly(p) : p->layout.plain;
    return SK_LAUNCH_TILES(p, plain && !job.tiles.labelling.values.size, measure_tiles, &job);
}

static skerry_status copy_slots(const sk_pipeline *p, const skerry_table *table,
                                sk_table_job *job) {
    sk_cell cell = {0};
    for (const skerry_column *column = table->columns;
         column < table->columns + table->column_count; column++) {
        SK_TRY(sk_find_cell(&job->measuring, column->name, cell.column, &cell));
        job->slot = cell.slot;
        if (cell.slot != SK_NO_SLOT && (*job->columns.cells = column->data))
            SK_TRY(launch_copy_slot(p->on, sk_blocks_for(p->on, job->rows), job));
    }
    return SKERRY_OK;
}

static skerry_status deliver(const table_run *run, uint64_t rows) {
    const sk_pipeline *p = run->p;
    const sk_results *results = p->task->results;
    if (results->inspect) SK_TRY(results->inspect(results->inspector, run->regions));
    if (results->records) {
        const size_t bytes = rows * results->record_size;
        *results->records = (sk_records){sk_allocate(bytes, 1), rows};
        if (!results->records->data) return SKERRY_ERROR_MEMORY;
        SK_TRY(sk_queue_copy(p->on.queue, results->records->data, run->regions, bytes));
        return sk_queue_wait(p->on.queue);
    }
    if (!results->table) return SKERRY_OK;
    sk_table_job job = {p->layout.tiles, *run->measuring, .regions = run->regions, .rows = rows};
    if (run->key_memory && run->measuring->by_value) {
        job.keys = run->keys;
        SK_TRY(sk_sort_roots(p, &job.keys, false, rows));
    }
    SK_TRY(sk_reserve_table(results->table, run->measuring, rows, &job.columns));
    if (!rows) return SKERRY_OK;
    SK_TRY(launch_put_rows(p->on, sk_blocks_for(p->on, rows), &job));
    return job.measuring.slotted && results->table->column_count
               ? copy_slots(p, results->table, &job)
               : SKERRY_OK;
}

// `rows` is known only if the counts have been collected. If not, the GPU goes ahead with room for
// a generous guess while the host waits, and sums once more in the rare case that this falls short.
static skerry_status measure(table_run *run, uint64_t rows) {
    enum { IDS_A_REGION = 128, LEAST_GUESS = 1 << 14, GREATEST_GUESS = 1 << 21 };
    const sk_pipeline *p = run->p;
    const uint64_t ids = p->layout.tiles.ids;
    bool paints = p->layout.tiles.labelling.output_size;
    if (!p->task->collected) {
        const uint64_t guess =
            SK_MIN(ids / IDS_A_REGION + SK_MIN(ids, LEAST_GUESS), GREATEST_GUESS);
        SK_TRY(sum_regions(run, guess, paints));
        SK_TRY(sk_collect_counts(p->task, &rows));
        if (rows <= guess) return deliver(run, rows);
        void *too_small = run->regions;
        run->regions = NULL;
        SK_TRY(sk_queue_free(p->on.queue, too_small, SKERRY_OK));
        paints = false;
    }
    SK_TRY(sum_regions(run, rows, paints));
    return deliver(run, rows);
}

skerry_status sk_measure_on_gpu(const sk_pipeline *p, const sk_measuring *measuring,
                                uint64_t rows) {
    table_run run = {p, measuring};
    skerry_status status = measuring->unconnected ? merge_values(&run, &rows) : SKERRY_OK;
    if (!status) status = measure(&run, rows);
    return sk_queue_free(p->on.queue, run.key_memory,
                         sk_queue_free(p->on.queue, run.regions, status));
}
