// Writes each run's label over its pixels.
#pragma once

#include "label/cpu/simd_portable.h"
#include "label/cpu/views.h"

// Paints whole cache lines, apart from the first and the last. To that end the masks are moved up
// by the `lead`: the labels that the first line has room for before `pixels`.
SK_INLINE void paint_labels(const sk_canvas *canvas, sk_range words, void *pixels, bool streaming) {
    const sk_masks masks = canvas->masks;
    const int lead = (int)((uintptr_t)pixels % 64 / sizeof(sk_id));
    sk_id *to = (sk_id *)((uintptr_t)pixels - lead * sizeof(sk_id));
    const sk_id *labels = canvas->parent + masks.before[words.first];
    sk_mask wanted = SK_FULL_MASK << lead, foreground = 0, starts = 0; // of the word before
    int64_t left = lead + sk_end_pixel(canvas, words) - words.first * SK_WORD_PIXELS;
    for (int64_t word = words.first; left > 0; word++, left -= SK_WORD_PIXELS) {
        const sk_mask next_foreground = masks.foreground[word],
                      next_starts = sk_starts_in(&masks, word);
        foreground = next_foreground << lead | foreground >> 1 >> (63 - lead);
        starts = next_starts << lead | starts >> 1 >> (63 - lead);
        if (__builtin_expect(wanted == SK_FULL_MASK && left >= SK_WORD_PIXELS, true))
            paint_word(to, labels, foreground, starts, SK_FULL_MASK, streaming);
        else
            paint_word(to, labels, foreground, starts, wanted & sk_first_pixels(left), false);
        to += SK_WORD_PIXELS;
        labels += count_bits(starts);
        wanted = SK_FULL_MASK;
        foreground = next_foreground;
        starts = next_starts;
    }
}

static void paint_cached(const sk_canvas *canvas, sk_range words, void *pixels) {
    paint_labels(canvas, words, pixels, false);
}

static void paint_foreground(const sk_canvas *canvas, sk_range chunk, char *restrict pixels) {
    const uint8_t *bits = (const uint8_t *)(canvas->masks.foreground + chunk.first);
    const int64_t count = sk_end_pixel(canvas, chunk) - chunk.first * SK_WORD_PIXELS;
    for (int64_t i = 0; i < count / 8; i++) ((any_uint64 *)pixels)[i] = bytes_of(bits[i]);
    for (int64_t x = count / 8 * 8; x < count; x++) pixels[x] = (char)(bits[x / 8] >> x % 8 & 1);
}

// Any other type or alignment goes through a buffer.
static void paint_converted(const sk_canvas *canvas, sk_range chunk, char *restrict pixels) {
    if (sk_keeps_all(canvas->settings)) {
        paint_foreground(canvas, chunk, pixels);
        return;
    }
    _Alignas(64) sk_id labels[SK_CHUNK_PIXELS];
    paint_cached(canvas, chunk, labels);
    const int64_t count = sk_end_pixel(canvas, chunk) - chunk.first * SK_WORD_PIXELS;
    const bool holes = canvas->settings->action == SK_WRITE_HOLES;
#define CONVERT(type)                                                                              \
    for (int64_t i = 0; i < count; i++)                                                            \
    ((type *)pixels)[i] = (type)(sizeof(type) == 1 ? (labels[i] != 0) != holes : labels[i])
    WITH_ELEMENT_TYPE(canvas->settings->output_size, CONVERT)
}

// And any other strides through a second one.
static void paint_strided(const sk_canvas *canvas, sk_range chunk) {
    _Alignas(64) char buffer[SK_CHUNK_PIXELS * sizeof(uint64_t)];
    const int64_t size = canvas->settings->output_size;
    if (size == sizeof(sk_id))
        paint_cached(canvas, chunk, buffer);
    else
        paint_converted(canvas, chunk, buffer);
    const sk_view view = SK_SIZED(sk_buffer_view)(canvas, buffer, chunk.first, size);
    SK_SIZED(sk_copy_pixels)(canvas, &canvas->stack->output, &view, chunk, size);
}

static void paint(const sk_canvas *canvas, sk_range words) {
    const sk_view *output = &canvas->stack->output;
    const int64_t size = canvas->settings->output_size, word_bytes = SK_WORD_PIXELS * size;
    char *image = sk_row_address(output, canvas->image, 0, 0);
    if (!sk_is_dense(canvas->stack, output, size)) {
        SK_FOR_EACH_CHUNK(chunk, words) paint_strided(canvas, chunk);
    } else if (size != sizeof(sk_id) || (uintptr_t)image % sizeof(sk_id)) {
        SK_FOR_EACH_CHUNK(chunk, words)
        paint_converted(canvas, chunk, image + chunk.first * word_bytes);
    } else if (canvas->streaming) {
        paint_labels(canvas, words, image + words.first * word_bytes, true);
        finish_streaming();
    } else {
        paint_cached(canvas, words, image + words.first * word_bytes);
    }
}
