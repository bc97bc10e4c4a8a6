// Copies ranges of pixels, and whole images, as boxes.
#include "runs/cpu/views.h"

#include "core/context.h"
#include "core/copy.h"
#include "core/status.h"
#include "image/element.h"

#include <stdlib.h>

sk_view SK_SIZED(sk_buffer_view)(const sk_image *image, void *buffer, int64_t first, int64_t size) {
    const int64_t *steps = image->masks.steps;
    return (sk_view){(char *)((uintptr_t)buffer - first * SK_WORD_PIXELS * size),
                     {0, steps[SK_Z] * size, steps[SK_Y] * size, size}};
}

static void copy_box(const sk_image *image, const sk_view *to, const sk_view *from, sk_point corner,
                     const int64_t shape[3], int64_t size) {
    sk_copy_elements(sk_address_of(image, to, corner), to->strides + SK_Z,
                     sk_address_of(image, from, corner), from->strides + SK_Z, shape, 3, size);
}

// A range is up to five boxes: the rest of a row, the rest of a plane, planes, rows and pixels.
void SK_SIZED(sk_copy_pixels)(const sk_image *image, const sk_view *to, const sk_view *from,
                              sk_range words, int64_t size) {
    const int64_t height = image->batch->height, width = image->batch->width;
    const int64_t end = sk_end_pixel(image, words);
    for (int64_t pixel = words.first * SK_WORD_PIXELS; pixel < end;) {
        const sk_point at = sk_locate(image, pixel);
        const int64_t left = end - pixel;
        int64_t shape[3] = {1, 1, SK_MIN(width - at.x, left)};
        if (shape[2] == width) shape[1] = SK_MIN(height - at.y, left / width);
        if (shape[2] == width && shape[1] == height) shape[0] = left / (height * width);
        copy_box(image, to, from, at, shape, size);
        pixel += shape[0] * shape[1] * shape[2];
    }
}

// Whether values are compared that have several forms: true, or a zero that is not background.
static bool has_aliases(const sk_labelling *labelling) {
    const sk_rule *rule = &labelling->rule;
    return labelling->by_value &&
           (rule->is_bool || (rule->infinity && sk_is_foreground(rule, 0, labelling->input_size)));
}

// A chunk of such a view would use only a little of each cache line that it touches.
static bool is_transposed(const sk_image_batch *batch) {
    const int64_t *strides = batch->input.strides, along = llabs(strides[SK_X]);
    return (strides[SK_Y] && batch->height > 1 && llabs(strides[SK_Y]) < along) ||
           (strides[SK_Z] && batch->depth > 1 && llabs(strides[SK_Z]) < along);
}

bool SK_SIZED(sk_needs_copy)(const sk_image_batch *batch, const sk_labelling *labelling) {
    if (sk_is_dense(batch, &batch->input, labelling->input_size)) return has_aliases(labelling);
    return labelling->by_value || is_transposed(batch);
}

typedef struct {
    const sk_image *image;
    int64_t shape[3];
    int axis; // which is cut into slabs
    int64_t thickness;
} slabs;

static void copy_slab(void *argument, size_t index, int worker) {
    (void)worker;
    if (sk_check_interrupt()) return;
    const slabs *all = argument;
    const sk_image *image = all->image;
    const int64_t size = image->labelling->input_size;
    int64_t corner[3] = {0}, shape[3] = {all->shape[0], all->shape[1], all->shape[2]};
    corner[all->axis] = (int64_t)index * all->thickness;
    shape[all->axis] = SK_MIN(all->thickness, shape[all->axis] - corner[all->axis]);
    const sk_view copy = SK_SIZED(sk_buffer_view)(image, image->copy, 0, size);
    copy_box(image, &copy, &image->batch->input, (sk_point){corner[0], corner[1], corner[2]}, shape,
             size);
}

static void merge_aliases(const sk_image *image, sk_range words) {
    const uint32_t size = image->labelling->input_size;
    const uint64_t negative_zero = image->labelling->rule.sign;
    const char *end = image->copy + sk_end_pixel(image, words) * size;
    char *at = image->copy + words.first * SK_WORD_PIXELS * size;
    if (image->labelling->rule.is_bool)
        for (; at < end; at++) *at = (char)(*at != 0);
    for (; at < end; at += size)
        if (sk_load_bits(at, size) == negative_zero) sk_store_bits(at, size, 0);
}

skerry_status SK_SIZED(sk_copy_input)(const sk_image *image) {
    const sk_image_batch *batch = image->batch;
    const int64_t parts = (int64_t)(image->strip_count * image->strip_parts);
    // The middle axis is the best to cut: neither C nor Fortran order runs along it in a volume.
    slabs all = {image, {batch->depth, batch->height, batch->width}, 1};
    if (batch->height < 4 * parts && batch->height < SK_MAX(batch->depth, batch->width))
        all.axis = batch->depth > batch->width ? 0 : 2;
    all.thickness = SK_CEIL_DIV(all.shape[all.axis], parts);
    sk_pool_run(&image->context->pool, image->threads,
                SK_CEIL_DIV(all.shape[all.axis], all.thickness), copy_slab, &all);
    SK_TRY(sk_check_interrupt());
    return has_aliases(image->labelling) ? SK_SIZED(sk_for_each_part)(image, merge_aliases)
                                         : SKERRY_OK;
}
