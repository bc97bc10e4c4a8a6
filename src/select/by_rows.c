// Takes one image on the host, or a whole plan on a GPU, through its rows.
#include "select/by_rows.h"

#include "core/scratch.h"
#include "core/status.h"
#include "image/memory.h"
#include "image/place.h"
#include "table/table.h"

#include <stdlib.h>
#include <string.h>

skerry_status sk_set_up_by_rows(sk_request *request, sk_components *finding, sk_by_rows *asked) {
    if (request->largest_image > UINT32_MAX)
        SK_REFUSE(
            "image has 2^32 elements or more, the limit for this choice of columns or components");
    if (request->operands.count && request->operands.lists[SK_INPUT]->indirect)
        SK_REFUSE("indirect arrays take no keep or values");
    asked->finding = finding;
    asked->output_size = finding->labelling.output_size;
    asked->has_table = request->operation->about.has_table;
    finding->labelling.output_size = sizeof(uint32_t);
    finding->measures = true;
    request->results.record_size = sk_region_size(&finding->measuring.summing);
    request->results.wait = "waits to learn how many components there are";
    request->table_needs_host |= asked->selection.options != NULL;
    return sk_set_up_shapes(request, &finding->measuring, finding->labelling.connectivity,
                            &asked->shaping);
}

skerry_status sk_place_selecting(skerry_context *context, const sk_request *request) {
    return sk_keeps_by_image((const void *)request->options)
               ? sk_run_placed(context, request, NULL, NULL)
               : sk_place_request(context, request);
}

typedef struct {
    const sk_by_rows *asked;
    sk_site site;
    const sk_plan *plan;
    sk_plan finding;
    const int64_t *counts; // of rows, for each of the plan's images, on the host

    // On the host, runs can take the place of labels.
    sk_records *runs; // NULL unless they are listed
    bool traces_runs, spares_labels;

    // In the site's memory.
    uint32_t *labels;
    char *classes;
    void *masks;
    uint64_t *first_rows; // as in an sk_painted
} run;

static const sk_summing *summing_of(const run *all) {
    return &all->asked->finding->measuring.summing;
}

// Points the batches for finding components into scratch, which may be NULL, and returns its size.
static size_t lay_out(run *all, void *memory) {
    const sk_plan *plan = all->plan;
    const bool joins = all->asked->joins_classes;
    sk_carver space = {(uintptr_t)memory, 0, 256};
    sk_carve(&space, SK_LABEL_MARGIN * sizeof *all->labels);
    all->labels = sk_carve(
        &space, all->spares_labels ? 0 : (plan->pixels + SK_LABEL_MARGIN) * sizeof *all->labels);
    all->classes = sk_carve(&space, joins ? plan->pixels : 0);
    all->first_rows = sk_carve(&space, plan->images * sizeof *all->first_rows);
    size_t mask_bytes = 0;
    for (size_t i = 0, pixels = 0; i < plan->batch_count; i++) {
        const sk_image_batch *batch = &plan->batches[i];
        const sk_view mask = sk_dense_view(batch, (void *)((uintptr_t)all->classes + pixels), 1);
        sk_image_batch *own = &all->finding.batches[i];
        *own = joins ? sk_with_input(batch, &mask, 1) : *batch;
        if (joins) own->views[SK_VALUES] = batch->input;
        own->output =
            sk_dense_view(batch, (void *)((uintptr_t)all->labels + pixels * sizeof *all->labels),
                          sizeof *all->labels);
        pixels += batch->count * sk_image_pixels(batch);
        if (all->spares_labels)
            own->output = (sk_view){0};
        else
            mask_bytes = SK_MAX(mask_bytes, sk_shape_mask_bytes(&all->asked->shaping, batch));
    }
    all->masks = sk_carve(&space, all->asked->finding->measuring.slotted ? mask_bytes : 0);
    return space.used;
}

static skerry_status mark_classes(const run *all) {
    const sk_by_rows *asked = all->asked;
    if (!asked->joins_classes) return SKERRY_OK;
    sk_class_job job = {.input = asked->input};
    sk_list_classes(asked->selection.options, asked->finding->measuring.value_type, &job.classes);
    for (size_t i = 0; i < all->plan->batch_count; i++) {
        job.painted.batch = all->plan->batches[i];
        job.painted.batch.output = all->finding.batches[i].input;
        SK_TRY(sk_run_mark_classes(&all->site, &job));
    }
    return SKERRY_OK;
}

// A batch with its labels, and its rows among those of the plan.
typedef struct {
    size_t next;
    sk_painted painted;
    uint64_t first_row, rows;
} walk;

static bool next_batch(const run *all, walk *at) {
    if (at->next == all->plan->batch_count) return false;
    const sk_image_batch *batch = &all->plan->batches[at->next];
    const int64_t image = batch->first_image - all->plan->batches->first_image;
    at->painted =
        (sk_painted){*batch, (const uint32_t *)all->finding.batches[at->next++].output.data,
                     batch->count > 1 ? all->first_rows + image : NULL};
    if (all->traces_runs)
        at->painted.runs = all->runs->data, at->painted.run_count = all->runs->count;
    at->first_row += at->rows;
    at->rows = 0;
    for (int64_t i = 0; i < batch->count; i++) at->rows += all->counts[image + i];
    return true;
}

static skerry_status fill_slots(const run *all, void *regions) {
    for (walk at = {0}; next_batch(all, &at);)
        SK_TRY(sk_fill_slots(&all->site, &all->asked->shaping, &at.painted, all->masks,
                             sk_region_at(regions, summing_of(all), at.first_row), at.rows));
    return SKERRY_OK;
}

static bool has_output(const run *all) {
    return all->asked->output_size && (all->site.queue || all->plan->batches->output.data);
}

// `numbers` has one for each label, and 0 drops its runs.
static void renumber_runs(sk_records *runs, const uint64_t *numbers) {
    sk_labelled_run *list = runs->data;
    size_t kept = 0;
    for (size_t i = 1; i <= runs->count; i++) {
        list[kept + 1] = list[i];
        kept += (list[kept + 1].label = (uint32_t)numbers[list[i].label - 1]) != 0;
    }
    list[(runs->count = kept) + 1] = SK_NO_RUN;
}

// `map` is in the site's memory, with an entry every `step` words.
static skerry_status repaint(const run *all, const uint64_t *map, uint32_t step) {
    const sk_by_rows *asked = all->asked;
    for (walk at = {0}; has_output(all) && next_batch(all, &at);)
        SK_TRY(sk_run_repaint(&all->site,
                              &(sk_repaint_job){at.painted, asked->input, asked->output_size,
                                                asked->gives == SK_GIVES_CLEANED,
                                                map ? map + at.first_row * step : NULL, step}));
    return SKERRY_OK;
}

// The steps that follow the regions in the site's memory. A region starts with its size.
static skerry_status finish_rows(const run *all, void *regions) {
    SK_TRY(fill_slots(all, regions));
    if (all->asked->selection.options) return SKERRY_OK;
    return repaint(all, all->asked->gives == SK_GIVES_SIZES ? regions : NULL,
                   sk_region_size(summing_of(all)) / sizeof(uint64_t));
}

// ---- Selecting, which the host does ----

// Leaves the regions that stay, and their counts. `map` turns from their sizes into what is
// painted.
static void drop_rows(const run *all, sk_records *regions, uint64_t *map, int64_t *counts) {
    const sk_summing *summing = summing_of(all);
    size_t kept = 0;
    for (size_t row = 0; row < regions->count; row++) {
        if (!map[row]) continue;
        sk_region *region =
            memmove(sk_region_at(regions->data, summing, kept++),
                    sk_region_at(regions->data, summing, row), sk_region_size(summing));
        region->label = ++counts[region->image - all->plan->batches->first_image];
        if (all->asked->gives != SK_GIVES_SIZES) map[row] = region->label;
    }
    regions->count = kept;
}

static skerry_status repaint_from_host(const run *all, const uint64_t *map, size_t rows) {
    if (!all->site.queue || !all->asked->output_size || !rows) return repaint(all, map, 1);
    void *copy;
    SK_TRY(sk_site_allocate(&all->site, rows * sizeof *map, &copy));
    skerry_status status = sk_queue_copy(all->site.queue, copy, map, rows * sizeof *map);
    if (!status) status = repaint(all, copy, 1);
    return sk_site_free(&all->site, copy, status);
}

// `counts` starts as zeros. Nothing is painted if one passes the limit.
// `places` is NULL, or has for each label its row within its image, from 1, and is overwritten.
static skerry_status select_rows(const run *all, sk_records *regions, uint64_t *places,
                                 int64_t *counts, uint64_t limit) {
    const size_t rows = regions->count;
    uint64_t *map = sk_allocate_table(rows, sizeof *map);
    if (!map) return SKERRY_ERROR_MEMORY;
    skerry_status status = sk_select_rows(&all->asked->selection, &all->asked->finding->measuring,
                                          all->plan, regions, map);
    if (!status) drop_rows(all, regions, map, counts);
    for (int64_t i = 0; !status && i < all->plan->images; i++)
        if ((uint64_t)counts[i] > limit) status = SKERRY_ERROR_OVERFLOW;
    for (int64_t i = 0, first = 0; places && i < all->plan->images; first += all->counts[i++])
        for (uint64_t *own = places + first; own < places + first + all->counts[i]; own++)
            *own = map[first + *own - 1];
    if (!status && all->runs) renumber_runs(all->runs, map);
    if (!status) status = repaint_from_host(all, places ? places : map, rows);
    free(map);
    return status;
}

// ---- On the host ----

// Makes one component of all that share a value, as a GPU's measuring does itself.
static skerry_status merge_values(const run *all, sk_records *regions) {
    uint64_t *numbers = sk_allocate_table(regions->count, sizeof *numbers);
    if (!numbers) return SKERRY_ERROR_MEMORY;
    skerry_status status =
        sk_merge_by_value(&all->asked->finding->measuring, 0, regions, NULL, numbers);
    if (!status && all->runs) renumber_runs(all->runs, numbers);
    if (!status && !all->spares_labels)
        status = sk_run_repaint(&all->site, &(sk_repaint_job){{*all->finding.batches, all->labels},
                                                              .output_size = sizeof *all->labels,
                                                              .map = numbers,
                                                              .map_step = 1});
    free(numbers);
    return status;
}

static skerry_status go_through_rows(run *all, sk_host_task *task) {
    const sk_by_rows *asked = all->asked;
    const uint64_t limit = task->count_limit;
    sk_scratch *scratch = &task->scratch[SK_LABEL_SCRATCH];
    SK_TRY(sk_scratch_borrow(scratch, lay_out(all, NULL)));
    lay_out(all, scratch->data);
    SK_TRY(mark_classes(all));
    if (asked->selection.options) task->count_limit = UINT64_MAX;
    task->call_pixels = 0; // the labels are about to be read, so they should stay in the caches
    SK_TRY(sk_run_on_image(task, asked->backends, asked->finding, all->finding.batches));
    if (asked->finding->measuring.unconnected) SK_TRY(merge_values(all, &task->records));
    int64_t found = (int64_t)task->records.count, kept = 0;
    all->counts = &found;
    SK_TRY(finish_rows(all, task->records.data));
    if (!asked->selection.options) return SKERRY_OK;
    const skerry_status status = select_rows(all, &task->records, NULL, &kept, limit);
    task->count = kept;
    return status;
}

static skerry_status on_host(sk_host_task *task) {
    sk_image_batch image = sk_image_of(task->batch, task->image), finding;
    const sk_plan plan = {&image, 1, 1, sk_image_pixels(&image)};
    run all = {task->parameters, {task->context, NULL, task->threads}, &plan, {&finding}};
    const bool gives_runs = task->lists_runs;
    all.traces_runs = sk_traces_runs(&all.asked->shaping, &image);
    all.spares_labels = !has_output(&all) && !sk_slots_need_labels(&all.asked->shaping, &image);
    if ((task->lists_runs |= all.traces_runs)) all.runs = &task->runs;
    const skerry_status status = go_through_rows(&all, task);
    task->lists_runs = gives_runs;
    if (all.asked->has_table) return status;
    free(task->records.data);
    task->records = (sk_records){0};
    return status;
}

// ---- On a GPU ----

static skerry_status send_first_rows(const run *all) {
    const sk_plan *plan = all->plan;
    if (plan->images == 1) return SKERRY_OK;
    uint64_t *first_rows = sk_allocate(plan->images, sizeof *first_rows);
    if (!first_rows) return SKERRY_ERROR_MEMORY;
    for (const sk_image_batch *batch = plan->batches; batch < plan->batches + plan->batch_count;
         batch++)
        for (int64_t i = batch->first_image + 1; i < batch->first_image + batch->count; i++)
            first_rows[i] = first_rows[i - 1] + all->counts[i - 1];
    const skerry_status status = sk_queue_copy(all->site.queue, all->first_rows, first_rows,
                                               plan->images * sizeof *first_rows);
    free(first_rows);
    return status;
}

static skerry_status inspect(void *all, void *regions) {
    SK_TRY(send_first_rows(all));
    return finish_rows(all, regions);
}

static skerry_status select_and_count(const run *all, sk_gpu_task *task, sk_records *regions,
                                      int64_t *counts) {
    const sk_measuring *measuring = &all->asked->finding->measuring;
    sk_results *results = task->results;
    const size_t bytes = all->plan->images * sizeof *counts;
    uint64_t *places = NULL;
    if (measuring->unconnected && !(places = sk_allocate(regions->count, sizeof *places)))
        return SKERRY_ERROR_MEMORY;
    // The GPU has merged the values, but not put them in order.
    skerry_status status =
        places ? sk_merge_by_value(measuring, 0, regions, NULL, places) : SKERRY_OK;
    if (!status) status = select_rows(all, regions, places, counts, results->count_limit);
    free(places);
    if (status && status != SKERRY_ERROR_OVERFLOW) return status;
    memcpy(task->mailbox, counts, bytes);
    SK_TRY(sk_collect_counts(task, &(uint64_t){0}));
    return task->counts ? sk_queue_copy(all->site.queue, task->counts, counts, bytes) : SKERRY_OK;
}

static skerry_status find_and_select(run *all, sk_gpu_task *task) {
    sk_records regions = {0};
    sk_results found = {.records = &regions,
                        .inspect = inspect,
                        .inspector = all,
                        .record_size = task->results->record_size,
                        .count_limit = UINT64_MAX,
                        .safe_pixels = INT64_MAX};
    int64_t *counts = sk_allocate(all->plan->images, sizeof *counts);
    skerry_status status = counts ? sk_run_within(task, all->asked->backends, all->asked->finding,
                                                  &all->finding, &found)
                                  : SKERRY_ERROR_MEMORY;
    if (!status) status = select_and_count(all, task, &regions, counts);
    free(counts);
    if (task->results->records)
        *task->results->records = regions;
    else
        free(regions.data);
    return status;
}

static skerry_status run_in(run *all, sk_gpu_task *task, void *memory) {
    const size_t margin = SK_LABEL_MARGIN * sizeof *all->labels;
    lay_out(all, memory);
    SK_TRY(sk_queue_fill(all->site.queue, all->labels - SK_LABEL_MARGIN, 0, margin));
    SK_TRY(sk_queue_fill(all->site.queue, all->labels + all->plan->pixels, 0, margin));
    SK_TRY(mark_classes(all));
    if (all->asked->selection.options) return find_and_select(all, task);
    task->results->inspect = inspect;
    task->results->inspector = all;
    return sk_run_within(task, all->asked->backends, all->asked->finding, &all->finding,
                         task->results);
}

static skerry_status on_gpu(sk_gpu_task *task) {
    run all = {task->parameters, *task->site, task->plan, .counts = task->mailbox};
    void *memory = NULL;
    skerry_status status = sk_plan_copy(&all.finding, task->plan);
    if (!status) status = sk_site_allocate(&all.site, lay_out(&all, NULL), &memory);
    if (!status) status = run_in(&all, task, memory);
    sk_plan_destroy(&all.finding);
    return sk_site_free(&all.site, memory, status);
}

// The labels come from the pool, as a table's rows do.
static skerry_status size_workspace(const sk_plan *plan, const void *parameters, size_t *bytes) {
    run all = {parameters, .plan = plan};
    skerry_status status = sk_plan_copy(&all.finding, plan);
    if (!status) lay_out(&all, NULL);
    if (!status) status = all.asked->backends->workspace(&all.finding, all.asked->finding, bytes);
    sk_plan_destroy(&all.finding);
    return status;
}

const sk_backends sk_by_rows_backends = {on_host, on_gpu, size_workspace};
