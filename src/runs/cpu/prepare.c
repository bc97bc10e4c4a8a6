// Lays out one image's scratch and strips.
#include "core/context.h"
#include "core/scratch.h"
#include "runs/cpu/steps.h"
#include "runs/cpu/views.h"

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
static void count_strips(sk_image *image) {
    image->strip_count = image->strip_parts = 1;
    if (image->threads == 1) return;
    const int64_t useful = SK_MIN(image->pixels / sk_image_tuning.strip_pixels, image->words);
    const int64_t wanted = SK_MAX(SK_MIN(image->threads, useful), 1);
    const int64_t reach = !image->labelling->connectivity
                              ? 1
                              : SK_CEIL_DIV(2 * sk_reach_back(image->batch), SK_WORD_PIXELS);
    image->strip_count = SK_MAX(SK_MIN(wanted, image->words / reach), 1);
    image->strip_parts = wanted / image->strip_count;
}

// Leaves room for every run that the earlier strips can hold. Painting reads the entry before.
static sk_id first_run_of(const sk_image *image, size_t strip, int64_t first_word) {
    const bool by_value = image->labelling->by_value;
    const sk_point at = sk_locate(image, first_word * SK_WORD_PIXELS);
    const int64_t rows = at.z * image->batch->height + at.y;
    return rows * sk_row_runs(image->batch->width, by_value) + sk_row_runs(at.x, by_value) +
           strip * SK_SPARE_RUNS + 1;
}

static size_t lay_out(sk_image *image, uintptr_t base, bool copies) {
    const sk_image_batch *batch = image->batch;
    const sk_labelling *labelling = image->labelling;
    const bool may_compare = labelling->by_value && labelling->connectivity;
    const size_t mask_bytes = image->words * sizeof(sk_mask);
    const size_t margin =
        (SK_CHUNK_WORDS + 4) * sizeof(sk_mask) + (batch->depth > 1) * batch->width / 8;
    const size_t runs =
        batch->depth * batch->height * sk_row_runs(batch->width, labelling->by_value) +
        (image->strip_count + 1) * SK_SPARE_RUNS;
    sk_masks *masks = &image->masks;
    sk_carver space = {base, 0, 64};
    image->strips = sk_carve(&space, image->strip_count * sizeof(sk_strip));
    sk_carve(&space, margin);
    masks->foreground = sk_carve(&space, mask_bytes);
    masks->joined[SK_X] = sk_carve(&space, mask_bytes);
    masks->firsts[SK_X] = sk_carve(&space, mask_bytes);
    if (batch->depth > 1) masks->firsts[SK_Y] = sk_carve(&space, mask_bytes);
    if (may_compare && batch->height > 1) masks->joined[SK_Y] = sk_carve(&space, mask_bytes);
    if (may_compare && batch->depth > 1) masks->joined[SK_Z] = sk_carve(&space, mask_bytes);
    sk_carve(&space, margin);
    masks->before = sk_carve(&space, image->words * sizeof(sk_id));
    if (copies) image->copy = sk_carve(&space, image->pixels * labelling->input_size);
    image->parent = sk_carve(&space, runs * sizeof(sk_id));
    return space.used;
}

skerry_status SK_SIZED(sk_prepare_image)(sk_image *image, const sk_host_task *task,
                                         const sk_labelling *labelling) {
    const sk_image_batch *batch = task->batch;
    const bool streaming =
        task->call_pixels * labelling->output_size >= sk_image_tuning.stream_bytes;
    const int64_t plane = batch->height * batch->width, pixels = sk_image_pixels(batch);
    *image = (sk_image){.labelling = labelling,
                        .batch = batch,
                        .kernels = choose_kernels(task->context->isa),
                        .context = task->context,
                        .threads = task->threads,
                        .index = task->image,
                        .pixels = pixels,
                        .words = SK_CEIL_DIV(pixels, SK_WORD_PIXELS),
                        .per_row = 1 / (double)batch->width,
                        .per_plane = 1 / (double)plane,
                        .streaming = streaming && pixels >= SK_CHUNK_PIXELS,
                        .masks.steps = {[SK_Z] = plane, batch->width, 1}};
    count_strips(image);
    enum { MOST_PART_PIXELS = 1 << 22 }; // an interrupt may have to wait for a part
    if (pixels > MOST_PART_PIXELS)
        image->strip_parts *=
            SK_CEIL_DIV(pixels / (image->strip_count * image->strip_parts), MOST_PART_PIXELS);
    const bool copies = SK_SIZED(sk_needs_copy)(batch, labelling);
    SK_TRY(sk_scratch_borrow(task->scratch, lay_out(image, 0, copies)));
    lay_out(image, (uintptr_t)task->scratch->data, copies);
    image->elements = image->copy;
    if (!copies && sk_is_dense(batch, &batch->input, labelling->input_size))
        image->elements = sk_row_address(&batch->input, task->image, 0, 0);
    for (size_t i = 0; i < image->strip_count; i++) {
        const sk_range words = sk_share_of((sk_range){0, image->words}, i, image->strip_count);
        const sk_id first_run = first_run_of(image, i, words.first);
        image->strips[i] = (sk_strip){words, .first_run = first_run, .end_run = first_run};
        image->parent[first_run - 1] = 0;
    }
    return SKERRY_OK;
}

void SK_SIZED(sk_release_image)(sk_image *image) {
    for (size_t i = 0; i < image->strip_count; i++) free(image->strips[i].foreign);
    free(image->relabel);
}
