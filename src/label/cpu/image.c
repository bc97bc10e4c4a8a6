// Lays out one image's scratch and strips, and runs the steps that its action needs.
#include "core/status.h"
#include "label/cpu/steps.h"

#include <stdlib.h>

extern const sk_row_kernels SK_SIZED(sk_rows_portable), sk_rows_avx2, sk_rows_avx512;

static const sk_row_kernels *choose_kernels(sk_isa isa) {
#if defined(__x86_64__) && !defined(SK_WIDE_IDS)
    if (isa == SK_ISA_AVX512) return &sk_rows_avx512;
    if (isa == SK_ISA_AVX2) return &sk_rows_avx2;
#endif
    (void)isa;
    return &SK_SIZED(sk_rows_portable);
}

// A strip's rows reach back into the previous strip only, and begin a group of narrow rows.
static void divide_rows(sk_canvas *canvas) {
    const sk_stack *stack = canvas->stack;
    const int64_t wanted =
        SK_MIN(canvas->threads, sk_image_pixels(stack) / sk_label_tuning.strip_pixels);
    canvas->strip_rows = canvas->rows;
    canvas->strip_count = 1;
    if (wanted < 2) return;
    const int64_t rows =
        SK_MAX(SK_CEIL_DIV(canvas->rows, wanted), stack->depth > 1 ? stack->height + 1 : 1);
    canvas->strip_rows = SK_MIN(SK_ROUND_UP(rows, SK_NARROW_ROW_GROUP), canvas->rows);
    canvas->strip_count = SK_CEIL_DIV(canvas->rows, canvas->strip_rows);
}

static size_t lay_out(sk_canvas *canvas, uintptr_t base) {
    const bool by_value = canvas->settings->by_value;
    const size_t mask_bytes = canvas->rows * canvas->row_bytes;
    const size_t noted_rows =
        sk_is_narrow(canvas) ? SK_CEIL_DIV(canvas->rows, SK_NARROW_ROW_GROUP) : canvas->rows;
    const size_t runs = canvas->rows * sk_row_runs(canvas->stack->width, by_value) +
                        canvas->strip_count * SK_SPARE_RUNS;
    sk_carver space = {base, 0, 64};
    canvas->strips = sk_carve(&space, canvas->strip_count * sizeof(sk_strip));
    canvas->foreground = sk_carve(&space, mask_bytes);
    canvas->starts = by_value ? sk_carve(&space, mask_bytes) : canvas->foreground;
    canvas->first_runs = sk_carve(&space, noted_rows * sizeof(sk_id));
    canvas->parent = sk_carve(&space, runs * sizeof(sk_id));
    return space.used;
}

static skerry_status prepare(sk_canvas *canvas, const sk_image_task *task) {
    const sk_stack *stack = task->stack;
    const sk_settings *settings = &task->plan->settings;
    *canvas = (sk_canvas){.settings = settings,
                          .stack = stack,
                          .kernels = choose_kernels(task->context->isa),
                          .context = task->context,
                          .threads = task->threads,
                          .image = task->image,
                          .rows = stack->depth * stack->height,
                          .words = SK_CEIL_DIV(stack->width, SK_WORD_PIXELS)};
    canvas->row_bytes = stack->width <= SK_NARROW_WIDTH ? 1 : canvas->words * sizeof(sk_mask);
    canvas->streaming =
        task->plan->pixels * settings->output_size >= sk_label_tuning.stream_bytes &&
        (canvas->words > 8 || sk_is_dense(stack, &stack->output, settings->output_size));
    if (!settings->rule.infinity && sk_is_dense(stack, &stack->input, settings->input_size)) {
        canvas->keys_begin = (uintptr_t)sk_row_address(&stack->input, task->image, 0, 0);
        canvas->keys_end = canvas->keys_begin + sk_image_pixels(stack) * settings->input_size;
    }
    divide_rows(canvas);
    canvas->strip_runs =
        canvas->strip_rows * sk_row_runs(stack->width, settings->by_value) + SK_SPARE_RUNS;
    SK_TRY(sk_scratch_reserve(task->scratch, lay_out(canvas, 0)));
    lay_out(canvas, (uintptr_t)task->scratch->data);
    for (size_t i = 0; i < canvas->strip_count; i++) {
        const int64_t first_row = (int64_t)i * canvas->strip_rows;
        const sk_id first_run =
            (sk_id)i * canvas->strip_runs + 1; // painting reads the entry before
        canvas->strips[i] = (sk_strip){
            first_row, SK_MIN(first_row + canvas->strip_rows, canvas->rows), first_run, first_run};
        canvas->parent[first_run - 1] = 0;
    }
    return SKERRY_OK;
}

typedef struct {
    const sk_canvas *canvas;
    sk_strip_step *step;
    void *argument;
} strip_job;

static void run_strip(void *argument, size_t index, int worker) {
    (void)worker;
    const strip_job *job = argument;
    job->step(job->canvas, &job->canvas->strips[index], job->argument);
}

void SK_SIZED(sk_for_each_strip)(const sk_canvas *canvas, sk_strip_step *step, void *argument) {
    strip_job job = {canvas, step, argument};
    sk_pool_run(&canvas->context->pool, canvas->threads, canvas->strip_count, run_strip, &job);
}

static void write_strip(const sk_canvas *canvas, sk_strip *strip, void *unused) {
    (void)unused;
    const sk_id components = canvas->components, *relabel = canvas->relabel,
                *foreign = strip->foreign;
    sk_id *labels = canvas->parent + strip->first_run;
    const size_t runs = strip->end_run - strip->first_run;
    for (size_t run = 0; foreign && run < runs; run++) {
        const sk_id label = labels[run];
        const sk_id owner = foreign[label > components ? label - components - 1 : 0];
        labels[run] = label > components ? owner : label;
    }
    for (size_t run = 0; relabel && run < runs; run++) labels[run] = relabel[labels[run]];
    if (canvas->settings->action == SK_WRITE_VALUES)
        SK_SIZED(sk_copy_kept)(canvas, strip);
    else
        canvas->kernels->paint_strip(canvas, strip);
}

static skerry_status run_steps(sk_canvas *canvas, sk_image_task *task) {
    const sk_action action = canvas->settings->action;
    SK_TRY(SK_SIZED(sk_find_components)(canvas));
    task->components = canvas->components;
    if (sk_needs_areas(canvas->settings))
        SK_TRY(SK_SIZED(sk_filter_components)(canvas, &task->components));
    if (action == SK_WRITE_HOLES)
        return task->components ? SK_SIZED(sk_fill_holes)(canvas) : SKERRY_OK;
    if (action == SK_WRITE_LABELS)
        SK_TRY(
            sk_check_count(task->plan, task->stack->first_image + task->image, task->components));
    if (action == SK_WRITE_FIRST_PIXELS) SK_TRY(SK_SIZED(sk_find_first_pixels)(canvas));
    if (task->plan->request->table) SK_TRY(SK_SIZED(sk_measure_components)(canvas, &task->regions));
    if (action != SK_WRITE_NOTHING) SK_SIZED(sk_for_each_strip)(canvas, write_strip, NULL);
    return SKERRY_OK;
}

skerry_status SK_SIZED(sk_label_image)(sk_image_task *task) {
    sk_canvas canvas;
    SK_TRY(prepare(&canvas, task));
    const skerry_status status = run_steps(&canvas, task);
    for (size_t i = 0; i < canvas.strip_count; i++) free(canvas.strips[i].foreign);
    free(canvas.relabel);
    return status;
}
