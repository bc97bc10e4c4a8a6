// Lays out one image's scratch and strips, and runs the steps that its action needs.
#include "core/status.h"
#include "label/cpu/steps.h"
#include "label/cpu/views.h"
#include "label/holes.h"

#include <stdlib.h>

extern const sk_word_kernels SK_SIZED(sk_words_portable), sk_words_avx2, sk_words_avx512;

static const sk_word_kernels *choose_kernels(sk_isa isa) {
#if defined(__x86_64__) && !defined(SK_WIDE_IDS)
    if (isa == SK_ISA_AVX512) return &sk_words_avx512;
    if (isa == SK_ISA_AVX2) return &sk_words_avx2;
#endif
    (void)isa;
    return &SK_SIZED(sk_words_portable);
}

// A strip's pixels reach back into the previous strip only, and most of them not even there. So a
// few long rows, or a few large planes, make fewer strips than threads.
static void count_strips(sk_canvas *canvas) {
    canvas->strip_count = canvas->strip_parts = 1;
    if (canvas->threads == 1) return;
    const int64_t useful = SK_MIN(canvas->pixels / sk_label_tuning.strip_pixels, canvas->words);
    const int64_t wanted = SK_MAX(SK_MIN(canvas->threads, useful), 1);
    const int64_t reach = canvas->settings->action == SK_WRITE_COMPRESSED
                              ? 1
                              : SK_CEIL_DIV(2 * sk_reach_back(canvas->stack), SK_WORD_PIXELS);
    canvas->strip_count = SK_MAX(SK_MIN(wanted, canvas->words / reach), 1);
    canvas->strip_parts = wanted / canvas->strip_count;
}

// Part `index` of `count` that are as equal as can be.
static sk_range share_of(sk_range words, size_t index, size_t count) {
    if (count == 1) return words;
    const uint64_t length = words.end - words.first;
    return (sk_range){words.first + (int64_t)(length * index / count),
                      words.first + (int64_t)(length * (index + 1) / count)};
}

// Leaves room for every run that the earlier strips can hold. Painting reads the entry before.
static sk_id first_run_of(const sk_canvas *canvas, size_t strip, int64_t first_word) {
    const bool by_value = canvas->settings->by_value;
    const sk_point at = sk_locate(canvas, first_word * SK_WORD_PIXELS);
    const int64_t rows = at.z * canvas->stack->height + at.y;
    return rows * sk_row_runs(canvas->stack->width, by_value) + sk_row_runs(at.x, by_value) +
           strip * SK_SPARE_RUNS + 1;
}

static size_t lay_out(sk_canvas *canvas, uintptr_t base, bool copies) {
    const sk_stack *stack = canvas->stack;
    const sk_settings *settings = canvas->settings;
    const bool may_compare = settings->by_value && settings->action != SK_WRITE_COMPRESSED;
    const size_t mask_bytes = canvas->words * sizeof(sk_mask);
    const size_t margin =
        (SK_CHUNK_WORDS + 4) * sizeof(sk_mask) + (stack->depth > 1) * stack->width / 8;
    const size_t runs =
        stack->depth * stack->height * sk_row_runs(stack->width, settings->by_value) +
        (canvas->strip_count + 1) * SK_SPARE_RUNS;
    sk_masks *masks = &canvas->masks;
    sk_carver space = {base, 0, 64};
    canvas->strips = sk_carve(&space, canvas->strip_count * sizeof(sk_strip));
    sk_carve(&space, margin);
    masks->foreground = sk_carve(&space, mask_bytes);
    masks->joined[SK_X] = sk_carve(&space, mask_bytes);
    masks->firsts[SK_X] = sk_carve(&space, mask_bytes);
    if (stack->depth > 1) masks->firsts[SK_Y] = sk_carve(&space, mask_bytes);
    if (may_compare && stack->height > 1) masks->joined[SK_Y] = sk_carve(&space, mask_bytes);
    if (may_compare && stack->depth > 1) masks->joined[SK_Z] = sk_carve(&space, mask_bytes);
    sk_carve(&space, margin);
    masks->before = sk_carve(&space, canvas->words * sizeof(sk_id));
    if (copies) canvas->copy = sk_carve(&space, canvas->pixels * settings->input_size);
    canvas->parent = sk_carve(&space, runs * sizeof(sk_id));
    return space.used;
}

static skerry_status prepare(sk_canvas *canvas, const sk_image_task *task) {
    const sk_stack *stack = task->stack;
    const sk_settings *settings = &task->plan->settings;
    const int64_t plane = stack->height * stack->width, pixels = sk_image_pixels(stack);
    *canvas = (sk_canvas){.settings = settings,
                          .stack = stack,
                          .kernels = choose_kernels(task->context->isa),
                          .context = task->context,
                          .threads = task->threads,
                          .image = task->image,
                          .pixels = pixels,
                          .words = SK_CEIL_DIV(pixels, SK_WORD_PIXELS),
                          .per_row = 1 / (double)stack->width,
                          .per_plane = 1 / (double)plane,
                          .streaming = task->streaming && pixels >= SK_CHUNK_PIXELS,
                          .masks.steps = {[SK_Z] = plane, stack->width, 1}};
    count_strips(canvas);
    const bool copies = SK_SIZED(sk_needs_copy)(stack, settings);
    SK_TRY(sk_scratch_reserve(task->scratch, lay_out(canvas, 0, copies)));
    lay_out(canvas, (uintptr_t)task->scratch->data, copies);
    canvas->elements = canvas->copy;
    if (!copies && sk_is_dense(stack, &stack->input, settings->input_size))
        canvas->elements = sk_row_address(&stack->input, task->image, 0, 0);
    for (size_t i = 0; i < canvas->strip_count; i++) {
        const sk_range words = share_of((sk_range){0, canvas->words}, i, canvas->strip_count);
        const sk_id first_run = first_run_of(canvas, i, words.first);
        canvas->strips[i] = (sk_strip){words, .first_run = first_run, .end_run = first_run};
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

typedef struct {
    const sk_canvas *canvas;
    sk_part_step *step;
} part_job;

static void run_part(void *argument, size_t index, int worker) {
    (void)worker;
    const part_job *job = argument;
    const size_t parts = job->canvas->strip_parts;
    const sk_range words = share_of(job->canvas->strips[index / parts].words, index % parts, parts);
    job->step(job->canvas, words);
}

void SK_SIZED(sk_for_each_part)(const sk_canvas *canvas, sk_part_step *step) {
    part_job job = {canvas, step};
    sk_pool_run(&canvas->context->pool, canvas->threads, canvas->strip_count * canvas->strip_parts,
                run_part, &job);
}

static void pack(sk_canvas *canvas) {
    if (canvas->copy) SK_SIZED(sk_copy_input)(canvas);
    const sk_settings *settings = canvas->settings;
    // The rims of holes count -0.0 as 0.0, so floats are left to them.
    const bool samples_rims = settings->action == SK_WRITE_HOLES && !settings->one_value &&
                              canvas->elements && !settings->rule.infinity &&
                              canvas->stack->borders;
    _Atomic int64_t sample = SK_NO_SAMPLE;
    canvas->sample = settings->by_value || samples_rims ? &sample : NULL;
    SK_SIZED(sk_for_each_part)(canvas, canvas->kernels->pack);
    canvas->sample = NULL;
    if (sample == SK_SEVERAL_VALUES) {
        canvas->compares = settings->by_value;
        SK_SIZED(sk_for_each_part)(canvas, canvas->kernels->pack);
    }
    canvas->has_one_rim = samples_rims && sample >= 0;
    canvas->filling = canvas->has_one_rim ? sk_element_at(canvas, sample) : settings->background;
    for (sk_strip *strip = canvas->strips; strip < canvas->strips + canvas->strip_count; strip++) {
        sk_mask *joined = &canvas->masks.joined[SK_X][strip->words.first];
        strip->cuts_run = *joined & 1;
        *joined &= ~(sk_mask)1;
    }
}

static void settle_labels(const sk_canvas *canvas, sk_strip *strip, void *unused) {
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
}

static void write_output(const sk_canvas *canvas) {
    if (canvas->strip_count > 1 || canvas->relabel)
        SK_SIZED(sk_for_each_strip)(canvas, settle_labels, NULL);
    sk_part_step *write = canvas->kernels->paint;
    if (canvas->settings->action == SK_WRITE_VALUES) write = SK_SIZED(sk_copy_kept);
    if (canvas->has_one_rim) write = SK_SIZED(sk_fill_dropped);
    SK_SIZED(sk_for_each_part)(canvas, write);
}

static skerry_status run_steps(sk_canvas *canvas, sk_image_task *task) {
    const sk_action action = canvas->settings->action;
    if (action == SK_WRITE_VALUES && sk_keeps_all(canvas->settings)) {
        SK_SIZED(sk_for_each_part)(canvas, SK_SIZED(sk_copy_all));
        return SKERRY_OK;
    }
    pack(canvas);
    if (action == SK_WRITE_COMPRESSED) {
        SK_TRY(SK_SIZED(sk_number_values)(canvas, &task->components));
    } else if (!sk_keeps_all(canvas->settings)) {
        SK_TRY(SK_SIZED(sk_find_components)(canvas));
        task->components = canvas->components;
    }
    if (action == SK_WRITE_HOLES)
        SK_TRY(SK_SIZED(sk_find_holes)(canvas, &task->components));
    else if (sk_needs_areas(canvas->settings))
        SK_TRY(SK_SIZED(sk_filter_components)(canvas, &task->components));
    if (action == SK_WRITE_HOLES && !task->components) return SKERRY_OK;
    if (action == SK_WRITE_HOLES && !canvas->has_one_rim &&
        sk_needs_rims(canvas->stack, canvas->settings))
        return SK_SIZED(sk_fill_holes)(canvas);
    if (action == SK_WRITE_LABELS || action == SK_WRITE_COMPRESSED)
        SK_TRY(
            sk_check_count(task->plan, task->stack->first_image + task->image, task->components));
    if (action == SK_WRITE_FIRST_PIXELS) SK_TRY(SK_SIZED(sk_find_first_pixels)(canvas));
    if (task->plan->request->table) SK_TRY(SK_SIZED(sk_measure_components)(canvas, &task->regions));
    if (action != SK_WRITE_NOTHING) write_output(canvas);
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
