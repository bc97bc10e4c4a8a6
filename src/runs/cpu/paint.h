// Writes each run's label over its pixels.
#pragma once

#include "runs/cpu/simd_portable.h"
#include "runs/cpu/views.h"

// Labels are painted in whole cache lines. To that end the masks are moved up by the `lead`: the
// labels that the first line has room for before the first pixel.
typedef struct {
    sk_id *to;
    const sk_id *labels;
    int lead;
    sk_mask foreground, starts; // what the word before has left over
} pen;

SK_INLINE void paint_next(pen *p, const sk_masks *masks, int64_t word, sk_mask wanted,
                          bool streaming) {
    const sk_mask foreground = masks->foreground[word], starts = sk_starts_in(masks, word);
    const sk_mask moved_starts = starts << p->lead | p->starts;
    paint_word(p->to, p->labels, foreground << p->lead | p->foreground, moved_starts, wanted,
               streaming);
    p->to += SK_WORD_PIXELS;
    p->labels += count_bits(moved_starts);
    p->foreground = foreground >> 1 >> (63 - p->lead);
    p->starts = starts >> 1 >> (63 - p->lead);
}

SK_INLINE void paint_labels(const sk_image *image, sk_range words, void *pixels, bool streaming) {
    const sk_masks masks = image->masks;
    const int lead = (int)((uintptr_t)pixels % 64 / sizeof(sk_id));
    const int64_t count = lead + sk_end_pixel(image, words) - words.first * SK_WORD_PIXELS;
    const int64_t last = words.first + count / SK_WORD_PIXELS;
    pen p = {(sk_id *)((uintptr_t)pixels - lead * sizeof(sk_id)),
             image->parent + masks.before[words.first], lead};
    paint_next(&p, &masks, words.first, SK_FULL_MASK << lead & sk_first_pixels(count), false);
    for (int64_t word = words.first + 1; word < last; word++)
        paint_next(&p, &masks, word, SK_FULL_MASK, streaming);
    if (last > words.first && count % SK_WORD_PIXELS)
        paint_next(&p, &masks, last, sk_first_pixels(count % SK_WORD_PIXELS), false);
}

static void paint_cached(const sk_image *image, sk_range words, void *pixels) {
    paint_labels(image, words, pixels, false);
}

static void paint_foreground(const sk_image *image, sk_range chunk, char *restrict pixels) {
    const uint8_t *bits = (const uint8_t *)(image->masks.foreground + chunk.first);
    const int64_t count = sk_end_pixel(image, chunk) - chunk.first * SK_WORD_PIXELS;
    for (int64_t i = 0; i < count / 8; i++) ((any_uint64 *)pixels)[i] = bytes_of(bits[i]);
    for (int64_t x = count / 8 * 8; x < count; x++) pixels[x] = (char)(bits[x / 8] >> x % 8 & 1);
}

// Any other type or alignment goes through a buffer.
static void paint_converted(const sk_image *image, sk_range chunk, char *restrict pixels) {
    if (image->mask == SK_MASK_FOREGROUND) {
        paint_foreground(image, chunk, pixels);
        return;
    }
    _Alignas(64) sk_id labels[SK_CHUNK_PIXELS];
    paint_cached(image, chunk, labels);
    const int64_t count = sk_end_pixel(image, chunk) - chunk.first * SK_WORD_PIXELS;
    const bool inverts = image->mask == SK_MASK_UNLABELLED;
#define CONVERT(type)                                                                              \
    for (int64_t i = 0; i < count; i++)                                                            \
    ((type *)pixels)[i] = (type)(sizeof(type) == 1 ? (labels[i] != 0) != inverts : labels[i])
    WITH_ELEMENT_TYPE(image->labelling->output_size, CONVERT)
}

// And any other strides through a second one.
static void paint_strided(const sk_image *image, sk_range chunk) {
    _Alignas(64) char buffer[SK_CHUNK_PIXELS * sizeof(uint64_t)];
    const int64_t size = image->labelling->output_size;
    if (size == sizeof(sk_id))
        paint_cached(image, chunk, buffer);
    else
        paint_converted(image, chunk, buffer);
    const sk_view view = SK_SIZED(sk_buffer_view)(image, buffer, chunk.first, size);
    SK_SIZED(sk_copy_pixels)(image, &image->batch->output, &view, chunk, size);
}

static void paint(const sk_image *image, sk_range words) {
    const sk_view *output = &image->batch->output;
    const int64_t size = image->labelling->output_size, word_bytes = SK_WORD_PIXELS * size;
    char *first = sk_row_address(output, image->index, 0, 0);
    if (!sk_is_dense(image->batch, output, size)) {
        SK_FOR_EACH_CHUNK(chunk, words) paint_strided(image, chunk);
    } else if (size != sizeof(sk_id) || (uintptr_t)first % sizeof(sk_id)) {
        SK_FOR_EACH_CHUNK(chunk, words)
        paint_converted(image, chunk, first + chunk.first * word_bytes);
    } else if (image->streaming) {
        paint_labels(image, words, first + words.first * word_bytes, true);
        finish_streaming();
    } else {
        paint_cached(image, words, first + words.first * word_bytes);
    }
}
