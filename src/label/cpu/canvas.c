// Lays out one image's scratch and strips, and hands the strips to threads.
#include "core/scratch.h"
#include "label/cpu/steps.h"
#include "label/cpu/views.h"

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

skerry_status SK_SIZED(sk_prepare_canvas)(sk_canvas *canvas, const sk_image_task *task) {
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
    enum { MOST_PART_PIXELS = 1 << 22 }; // an interrupt may have to wait for a part
    if (pixels > MOST_PART_PIXELS)
        canvas->strip_parts *=
            SK_CEIL_DIV(pixels / (canvas->strip_count * canvas->strip_parts), MOST_PART_PIXELS);
    const bool copies = SK_SIZED(sk_needs_copy)(stack, settings);
    SK_TRY(sk_scratch_borrow(task->scratch, lay_out(canvas, 0, copies)));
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

// An image of one chunk and one part has had no check that could cut a step short.
static skerry_status check_after_step(const sk_canvas *canvas) {
    const bool is_whole = canvas->strip_count * canvas->strip_parts == 1;
    return canvas->words > SK_CHUNK_WORDS || !is_whole ? sk_check_interrupt() : SKERRY_OK;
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

skerry_status SK_SIZED(sk_for_each_strip)(const sk_canvas *canvas, sk_strip_step *step,
                                          void *argument) {
    strip_job job = {canvas, step, argument};
    sk_pool_run(&canvas->context->pool, canvas->threads, canvas->strip_count, run_strip, &job);
    return check_after_step(canvas);
}

typedef struct {
    const sk_canvas *canvas;
    sk_part_step *step;
} part_job;

sk_range SK_SIZED(sk_part_of)(const sk_canvas *canvas, size_t index) {
    const size_t parts = canvas->strip_parts;
    if (parts == 1) return canvas->strips[index].words;
    return share_of(canvas->strips[index / parts].words, index % parts, parts);
}

static void run_part(void *argument, size_t index, int worker) {
    (void)worker;
    const part_job *job = argument;
    if (!index || !sk_check_interrupt())
        job->step(job->canvas, SK_SIZED(sk_part_of)(job->canvas, index));
}

skerry_status SK_SIZED(sk_for_each_part)(const sk_canvas *canvas, sk_part_step *step) {
    part_job job = {canvas, step};
    sk_pool_run(&canvas->context->pool, canvas->threads, canvas->strip_count * canvas->strip_parts,
                run_part, &job);
    return check_after_step(canvas);
}

void SK_SIZED(sk_release_canvas)(sk_canvas *canvas) {
    for (size_t i = 0; i < canvas->strip_count; i++) free(canvas->strips[i].foreign);
    free(canvas->relabel);
}
