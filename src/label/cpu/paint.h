// Writes each run's label over its pixels.
#pragma once

#include "label/cpu/canvas.h"
#include "label/cpu/simd_portable.h"
#include "label/number.h"

// Rows of 32-bit labels are painted in whole cache lines. The row's words are shifted to match, as
// if it began `lead` pixels earlier. Returns the end of the row's runs.
SK_INLINE sk_id paint_aligned_row(const sk_canvas *canvas, sk_reader reader, char *pixels,
                                  bool by_value, bool streaming) {
    const int lead = (int)((uintptr_t)pixels % 64 / sizeof(sk_id));
    const int64_t words = canvas->words, length = canvas->stack->width + lead;
    const sk_id *labels = canvas->parent + reader.word.before;
    sk_id *to = (sk_id *)((uintptr_t)pixels - lead * sizeof(sk_id));
    sk_mask foreground_carry = 0, starts_carry = 0;
    for (int64_t i = 0; i * SK_WORD_PIXELS < length; i++, to += SK_WORD_PIXELS) {
        sk_mask foreground = foreground_carry, starts = starts_carry;
        if (i < words) {
            sk_read_word(&reader, i, by_value);
            foreground |= reader.word.foreground << lead;
            starts |= reader.word.starts << lead;
            foreground_carry = reader.word.foreground >> 1 >> (63 - lead);
            starts_carry = reader.word.starts >> 1 >> (63 - lead);
        }
        const int64_t left = length - i * SK_WORD_PIXELS;
        if (i && left >= SK_WORD_PIXELS)
            paint_word(to, labels, foreground, starts, SK_FULL_MASK, streaming);
        else
            paint_word(to, labels, foreground, starts,
                       sk_first_pixels(left) & SK_FULL_MASK << (i ? 0 : lead), streaming);
        labels += count_bits(starts);
    }
    return sk_end_run(&reader);
}

// Any other type, stride or alignment goes through a buffer.
static sk_id paint_any_row(const sk_canvas *canvas, sk_reader reader, char *pixels) {
    const sk_settings *settings = canvas->settings;
    const int64_t stride = canvas->stack->output.strides[SK_X];
    for (int64_t i = 0; i < canvas->words; i++, pixels += SK_WORD_PIXELS * stride) {
        _Alignas(64) sk_id labels[SK_WORD_PIXELS];
        sk_read_word(&reader, i, settings->by_value);
        paint_word(labels, canvas->parent + reader.word.before, reader.word.foreground,
                   reader.word.starts, SK_FULL_MASK, false);
        const int64_t count = SK_MIN(SK_WORD_PIXELS, canvas->stack->width - i * SK_WORD_PIXELS);
#define CONVERTED(type) (type)(sizeof(type) == 1 ? labels[x] != 0 : labels[x])
#define CONVERT(type)                                                                              \
    if (stride == sizeof(type) && count == SK_WORD_PIXELS)                                         \
        for (int x = 0; x < SK_WORD_PIXELS; x++) ((type *)pixels)[x] = CONVERTED(type);            \
    else                                                                                           \
        for (int64_t x = 0; x < count; x++) *(type *)(pixels + x * stride) = CONVERTED(type)
        WITH_ELEMENT_TYPE(settings->output_size, CONVERT)
    }
    return sk_end_run(&reader);
}

static void paint_strip(const sk_canvas *canvas, const sk_strip *strip) {
    const sk_view *output = &canvas->stack->output;
    const bool direct =
        canvas->settings->output_size == sizeof(sk_id) && output->strides[SK_X] == sizeof(sk_id);
    sk_id run = strip->first_run;
    SK_FOR_EACH_ROW(row, canvas, strip) {
        char *pixels = sk_pixels_of(canvas, output, row);
        const sk_reader reader = sk_read_row(canvas, row.index, run);
        if (!direct || (uintptr_t)pixels % sizeof(sk_id))
            run = paint_any_row(canvas, reader, pixels);
        else if (canvas->streaming)
            run = paint_aligned_row(canvas, reader, pixels, canvas->settings->by_value, true);
        else
            run = paint_aligned_row(canvas, reader, pixels, canvas->settings->by_value, false);
    }
    if (canvas->streaming) finish_streaming();
}
