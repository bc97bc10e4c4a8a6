// Cleaning on the CPU.
#include "ops/clean/clean.h"
#include "ops/clean/rims.h"
#include "runs/cpu/steps.h"
#include "runs/cpu/views.h"

#include <stdlib.h>

// The steps that write get only the sk_image, and find the rest beside it.
typedef struct {
    sk_image image;
    uint64_t filling; // for the runs whose label is 0
} pass;

SK_INLINE void fill_run(const sk_image *image, sk_run run, uint64_t bits, uint32_t size) {
    const sk_view *output = &image->batch->output;
    const int64_t stride = output->strides[SK_X];
    char *pixels = sk_address_of(image, output, sk_locate(image, run.pixel));
    for (int64_t x = 0; x < run.length; x++) sk_store_bits(pixels + x * stride, size, bits);
}

SK_INLINE void fill_unlabelled(const sk_image *image, sk_range chunk, uint32_t size) {
    const sk_view *output = &image->batch->output;
    const bool dense = sk_is_dense(image->batch, output, size);
    char *first = sk_row_address(output, image->index, 0, 0);
    const sk_id *labels = image->parent;
    const uint64_t filling = ((const pass *)image)->filling;
    SK_FOR_EACH_RUN(run, image, chunk) {
        if (labels[run.id]) continue;
        if (dense && run.length == 1) // as most dropped runs are
            sk_store_bits(first + run.pixel * size, size, filling);
        else
            fill_run(image, run, filling, size);
    }
}

static void fill_chunk(const sk_image *image, sk_range chunk) {
    const sk_id *labels = image->parent;
    const sk_id last = sk_run_of(&image->masks, chunk.end * SK_WORD_PIXELS - 1);
    bool drops = false;
    for (size_t id = sk_first_listed(image, chunk); id <= last; id++) drops |= !labels[id];
    if (drops) SK_WITH_CONSTANT_SIZE(image->labelling->output_size, fill_unlabelled, image, chunk);
}

static void fill_dropped(const sk_image *image, sk_range words) {
    SK_FOR_EACH_CHUNK(chunk, words) fill_chunk(image, chunk);
}

static void copy_all(const sk_image *image, sk_range words) {
    const sk_image_batch *batch = image->batch;
    const int64_t size = image->labelling->input_size;
    SK_SIZED(sk_copy_pixels)(image, &batch->output, &batch->input, words, size);
}

static void copy_kept(const sk_image *image, sk_range words) {
    const sk_image_batch *batch = image->batch;
    const int64_t size = image->labelling->input_size;
    // A copy is quicker to read than the view that it came from, but has lost any -0.0.
    const sk_view input = image->copy && !image->labelling->rule.infinity
                              ? SK_SIZED(sk_buffer_view)(image, image->copy, 0, size)
                              : batch->input;
    SK_SIZED(sk_copy_pixels)(image, &batch->output, &input, words, size);
    fill_dropped(image, words);
}

// The values that a background region touches.
typedef struct {
    uint64_t bits;
    enum { TOUCHES_NONE, TOUCHES_ONE, TOUCHES_SEVERAL } touches;
} rim;

static void add_to_rim(rim *total, rim part) {
    if (total->touches == TOUCHES_NONE)
        *total = part;
    else if (part.touches == TOUCHES_SEVERAL ||
             (part.touches == TOUCHES_ONE && part.bits != total->bits))
        total->touches = TOUCHES_SEVERAL;
}

static sk_id label_of(const sk_image *image, const sk_strip *strip, sk_id run) {
    const sk_id label = image->parent[run];
    return label > image->components ? strip->foreign[label - image->components - 1] : label;
}

static void look_at(const sk_image *image, int64_t z, int64_t y, int64_t x, rim *found) {
    const sk_labelling *labelling = image->labelling;
    uint64_t bits;
    if (sk_rim_value(image->batch, labelling, image->index, z, y, x, &bits))
        add_to_rim(found, (rim){bits, TOUCHES_ONE});
}

static void find_rims(const sk_image *image, sk_strip *strip, void *argument) {
    rim *rims = argument;
    SK_FOR_EACH_RUN(run, image, strip->words) {
        if (image->relabel[label_of(image, strip, run.id)]) continue;
        rim *found = &rims[sk_tally_of(image, strip, run.id)];
        if (found->touches == TOUCHES_SEVERAL) continue;
        const sk_point at = sk_locate(image, run.pixel);
        const int64_t end = at.x + run.length;
        look_at(image, at.z, at.y, at.x - 1, found);
        look_at(image, at.z, at.y, end, found);
        for (int64_t x = at.x; x < end && found->touches != TOUCHES_SEVERAL; x++)
            for (int step = -1; step <= 1; step += 2) {
                look_at(image, at.z, at.y + step, x, found);
                look_at(image, at.z + step, at.y, x, found);
            }
    }
}

static void fill_strip(const sk_image *image, sk_strip *strip, void *argument) {
    const rim *rims = argument;
    SK_FOR_EACH_RUN(run, image, strip->words) {
        const sk_id label = label_of(image, strip, run.id);
        if (rims[label].touches == TOUCHES_ONE)
            fill_run(image, run, rims[label].bits, image->labelling->output_size);
    }
}

static skerry_status fill_from_rims(const sk_image *image) {
    rim *rims = sk_allocate_table(sk_tally_count(image), sizeof *rims);
    if (!rims) return SKERRY_ERROR_MEMORY;
    skerry_status status = SK_SIZED(sk_for_each_strip)(image, find_rims, rims);
    SK_FOR_EACH_FOREIGN(image, add_to_rim(&rims[whole], rims[part]))
    if (!status) status = SK_SIZED(sk_for_each_strip)(image, fill_strip, rims);
    free(rims);
    return status;
}

static skerry_status drop(pass *own, const sk_cleaning *cleaning) {
    sk_image *image = &own->image;
    const bool drops = sk_is_choosy(&cleaning->dropping.choice);
    if (!drops && !cleaning->makes_mask) return SK_SIZED(sk_for_each_part)(image, copy_all);
    SK_TRY(SK_SIZED(sk_pack)(image));
    image->mask = drops ? SK_MASK_LABELLED : SK_MASK_FOREGROUND;
    uint64_t kept;
    if (drops) SK_TRY(SK_SIZED(sk_find_components)(image));
    SK_TRY(SK_SIZED(sk_choose_components)(image, &kept));
    return SK_SIZED(sk_write_output)(image,
                                     cleaning->makes_mask ? image->kernels->paint : copy_kept);
}

// Where all that is not background has one value, no rim needs a look. Rims count -0.0 as 0.0, so
// floats are left to them.
static skerry_status fill(pass *own, const sk_cleaning *cleaning) {
    sk_image *image = &own->image;
    image->samples_background = !cleaning->makes_mask && image->elements &&
                                !cleaning->filling.rule.infinity && image->batch->borders;
    image->mask = SK_MASK_UNLABELLED; // holes get the label 0
    uint64_t holes;
    SK_TRY(SK_SIZED(sk_pack)(image));
    SK_TRY(SK_SIZED(sk_find_components)(image));
    SK_TRY(SK_SIZED(sk_choose_components)(image, &holes));
    if (!holes) return SKERRY_OK;
    const bool has_one_rim = image->sampled >= 0;
    if (!has_one_rim && sk_needs_rims(image->batch, cleaning->makes_mask))
        return fill_from_rims(image);
    if (has_one_rim) own->filling = sk_element_at(image, image->sampled);
    return SK_SIZED(sk_write_output)(image, has_one_rim ? fill_dropped : image->kernels->paint);
}

static skerry_status run_pass(const sk_host_task *task, const sk_labelling *labelling,
                              skerry_status (*steps)(pass *, const sk_cleaning *)) {
    const sk_cleaning *cleaning = task->parameters;
    pass own;
    own.filling = cleaning->background;
    SK_TRY(SK_SIZED(sk_prepare_image)(&own.image, task, labelling));
    const skerry_status status = steps(&own, cleaning);
    SK_SIZED(sk_release_image)(&own.image);
    return status;
}

skerry_status SK_SIZED(sk_clean_on_host)(sk_host_task *task) {
    const sk_cleaning *cleaning = task->parameters;
    if (sk_needs_wide_ids(task->batch, cleaning->dropping.by_value))
        return sk_clean_on_host_wide(task);
    if (!cleaning->by_rows) SK_TRY(run_pass(task, &cleaning->dropping, drop));
    if (!cleaning->fills) return SKERRY_OK;
    const sk_image_batch cleaned =
        sk_with_input(task->batch, &task->batch->output, cleaning->filling.input_size);
    sk_host_task second = *task;
    second.batch = &cleaned;
    return run_pass(&second, &cleaning->filling, fill);
}
