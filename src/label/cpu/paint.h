// Writes each run's label over its pixels.
#pragma once

#include "label/cpu/canvas.h"
#include "label/cpu/simd_portable.h"
#include "label/number.h"

// 32-bit labels are painted in whole cache lines. Pixels queue up in a word that starts on one, and
// rows that follow each other in memory share the queue, as their runs follow each other in number.
typedef struct {
    sk_id *to;
    const sk_id *labels;
    sk_mask foreground, starts;
    sk_mask wanted; // leaves out what lies before the first pixel
    int queued;
} pen;

SK_INLINE pen put_pen_down(char *pixels, const sk_id *labels) {
    const int lead = (int)((uintptr_t)pixels % 64 / sizeof(sk_id));
    return (pen){(sk_id *)((uintptr_t)pixels - lead * sizeof(sk_id)),
                 labels,
                 0,
                 0,
                 SK_FULL_MASK << lead,
                 lead};
}

SK_INLINE void queue_pixels(pen *p, const sk_word *word, int count, bool streaming) {
    p->foreground |= word->foreground << p->queued;
    p->starts |= word->starts << p->queued;
    if (p->queued + count >= SK_WORD_PIXELS) {
        if (p->wanted == SK_FULL_MASK)
            paint_word(p->to, p->labels, p->foreground, p->starts, SK_FULL_MASK, streaming);
        else
            paint_word(p->to, p->labels, p->foreground, p->starts, p->wanted, false);
        p->wanted = SK_FULL_MASK;
        p->to += SK_WORD_PIXELS;
        p->labels += count_bits(p->starts);
        p->foreground = word->foreground >> 1 >> (63 - p->queued);
        p->starts = word->starts >> 1 >> (63 - p->queued);
    }
    p->queued = (p->queued + count) & (SK_WORD_PIXELS - 1);
}

// Paints `rows` rows that are contiguous in memory. Returns the end of their runs.
SK_INLINE sk_id paint_rows(const sk_canvas *canvas, int64_t first_row, int64_t rows, sk_id run,
                           char *pixels, bool streaming) {
    const int64_t last = canvas->words - 1;
    const int tail = (int)(canvas->stack->width - last * SK_WORD_PIXELS);
    const bool by_value = canvas->settings->by_value;
    pen p = put_pen_down(pixels, canvas->parent + run - 1);
    for (int64_t row = first_row; row < first_row + rows; row++) {
        sk_reader reader = sk_read_row(canvas, row, 0);
        for (int64_t i = 0; i <= last; i++) {
            sk_read_word(&reader, i, by_value);
            queue_pixels(&p, &reader.word, i < last ? SK_WORD_PIXELS : tail, streaming);
        }
    }
    if (p.queued)
        paint_word(p.to, p.labels, p.foreground, p.starts, p.wanted & sk_first_pixels(p.queued),
                   false);
    return (sk_id)(p.labels - canvas->parent) + count_bits(p.starts) + 1;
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
    const uint32_t size = canvas->settings->output_size;
    const bool dense = sk_is_dense(canvas->stack, output, size);
    sk_id run = strip->first_run;
    SK_FOR_EACH_ROW(row, canvas, strip) {
        char *pixels = sk_pixels_of(canvas, output, row);
        if (size != sizeof(sk_id) || output->strides[SK_X] != size || (uintptr_t)pixels % size) {
            run = paint_any_row(canvas, sk_read_row(canvas, row.index, run), pixels);
            continue;
        }
        const int64_t rows = dense ? strip->end_row - row.index : 1;
        run = canvas->streaming ? paint_rows(canvas, row.index, rows, run, pixels, true)
                                : paint_rows(canvas, row.index, rows, run, pixels, false);
        if (dense) break;
    }
    if (canvas->streaming) finish_streaming();
}
