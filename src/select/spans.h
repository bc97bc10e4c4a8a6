// The steps that take every pixel by itself, and their list. A span is part of a line: one for a
// warp of a GPU, and a longer one for the CPU.
#pragma once

#include "device/module.h"
#include "image/element.h"
#include "shapes/labels.h"

enum { SK_MOST_CLASSES = 256 };

typedef struct {
    uint32_t count;
    uint64_t orders[SK_MOST_CLASSES]; // rising
} sk_classes;

// The input's elements, and what cleaning makes of them.
typedef struct {
    sk_rule rule;
    uint32_t size;
    bool makes_mask;
    uint64_t background;
} sk_elements;

typedef struct {
    sk_painted painted;
    sk_elements input;
    uint32_t output_size;
    bool cleans; // otherwise the output gets the numbers themselves
    const uint64_t
        *map; // a number for each row, which is 0 if it is dropped; NULL gives the labels
    uint32_t map_step;
} sk_repaint_job;

typedef struct {
    sk_painted painted; // with no labels
    sk_elements input;
    sk_classes classes;
} sk_class_job;

typedef struct {
    sk_scanline line;
    int64_t first, end, step;
} sk_span_of_line;

SK_INLINE uint64_t sk_span_count(const sk_image_batch *batch, int64_t length) {
    return sk_scanline_count(batch) * SK_CEIL_DIV(batch->width, length);
}

SK_INLINE sk_span_of_line sk_span_at(const sk_image_batch *batch, uint64_t index, int64_t length) {
    const uint64_t across = SK_CEIL_DIV(batch->width, length), line = index / across;
    const int64_t first = (int64_t)(index - line * across) * length;
    const sk_span_of_line span = {sk_scanline_at(batch, line), first,
                                  SK_MIN(first + length, batch->width), 1};
    return span;
}

// One line of a view.
typedef struct {
    char *data;
    int64_t stride;
} sk_cursor;

SK_INLINE sk_cursor sk_cursor_on(const sk_view *view, const sk_scanline *line) {
    const sk_cursor cursor = {sk_row_address(view, line->image, line->z, line->y),
                              view->strides[SK_X]};
    return cursor;
}

SK_INLINE void sk_repaint_sized(const sk_repaint_job *job, sk_span_of_line span, uint32_t size) {
    const sk_cursor from = sk_cursor_on(&job->painted.batch.input, &span.line),
                    to = sk_cursor_on(&job->painted.batch.output, &span.line);
    const uint32_t *labels = sk_labels_of(&job->painted, &span.line);
    const sk_elements input = job->input;
    const uint64_t first_row = sk_row_of_label(&job->painted, &span.line, 1), step = job->map_step,
                   *map = job->map;
    const bool copies = job->cleans && !input.makes_mask, marks = job->cleans && input.makes_mask;
    for (int64_t x = span.first; x < span.end; x += span.step) {
        const uint32_t label = labels[x];
        const uint64_t number = label && map ? map[(first_row + label - 1) * step] : label;
        sk_store_bits(
            to.data + x * to.stride, size,
            !copies ? (marks ? number != 0 : number)
            : label && !number
                ? input.background
                : sk_canonical(&input.rule, sk_load_bits(from.data + x * from.stride, size)));
    }
}

SK_INLINE void sk_repaint(const sk_repaint_job *job, sk_span_of_line span) {
    SK_WITH_CONSTANT_SIZE(job->output_size, sk_repaint_sized, job, span);
}

SK_INLINE bool sk_is_listed(const sk_classes *classes, const sk_rule *type, uint64_t bits,
                            uint32_t size) {
    const uint64_t order = sk_order(type, sk_canonical(type, bits), size);
    uint32_t at = 0;
    SK_LAST_WHERE(at, classes->count, classes->orders[at] <= order);
    return classes->count && classes->orders[at] == order;
}

// The output is a mask of the foreground that is listed.
SK_INLINE void sk_mark_sized(const sk_class_job *job, sk_span_of_line span, uint32_t size) {
    const sk_cursor from = sk_cursor_on(&job->painted.batch.input, &span.line),
                    to = sk_cursor_on(&job->painted.batch.output, &span.line);
    const sk_rule *rule = &job->input.rule;
    uint64_t previous = 0;
    bool mark = false;
    for (int64_t x = span.first; x < span.end; x += span.step) {
        const uint64_t bits = sk_load_bits(from.data + x * from.stride, size);
        if (x == span.first || bits != previous)
            mark =
                sk_is_foreground(rule, bits, size) && sk_is_listed(&job->classes, rule, bits, size);
        previous = bits;
        to.data[x] = (char)mark;
    }
}

SK_INLINE void sk_mark_classes(const sk_class_job *job, sk_span_of_line span) {
    SK_WITH_CONSTANT_SIZE(job->input.size, sk_mark_sized, job, span);
}

// Takes back the holes that a class has filled which is not listed. What was dropped stays so.
SK_INLINE void sk_unfill_sized(const sk_class_job *job, sk_span_of_line span, uint32_t size) {
    const sk_cursor from = sk_cursor_on(&job->painted.batch.input, &span.line),
                    to = sk_cursor_on(&job->painted.batch.output, &span.line);
    const sk_rule rule = job->input.rule;
    for (int64_t x = span.first; x < span.end; x += span.step) {
        const uint64_t before =
                           sk_canonical(&rule, sk_load_bits(from.data + x * from.stride, size)),
                       after = sk_load_bits(to.data + x * to.stride, size);
        if (after != before && !sk_is_listed(&job->classes, &rule, after, size))
            sk_store_bits(to.data + x * to.stride, size,
                          sk_is_foreground(&rule, before, size) ? job->input.background : before);
    }
}

SK_INLINE void sk_unfill(const sk_class_job *job, sk_span_of_line span) {
    SK_WITH_CONSTANT_SIZE(job->input.size, sk_unfill_sized, job, span);
}

enum { SK_WARP_SPAN = 256 };

// clang-format off
#define SK_SPAN_STEPS(X)                                                                           \
    X(repaint, sk_repaint_job, 8, 0, FOR_SPANS(sk_repaint))                                        \
    X(mark_classes, sk_class_job, 8, 0, FOR_SPANS(sk_mark_classes))                                \
    X(unfill, sk_class_job, 8, 0, FOR_SPANS(sk_unfill))
// clang-format on

#ifndef SK_KERNEL_CODE
#include "image/backends.h"

// These run a step on a whole batch. On the host, the site's threads are exact.
skerry_status sk_run_repaint(const sk_site *site, const sk_repaint_job *job);
skerry_status sk_run_mark_classes(const sk_site *site, const sk_class_job *job);
skerry_status sk_run_unfill(const sk_site *site, const sk_class_job *job);
#endif
