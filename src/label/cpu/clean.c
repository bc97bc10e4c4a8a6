// Writes a cleaned image: the input without its dropped components, and then its holes filled.
#include "label/cpu/steps.h"
#include "label/cpu/views.h"
#include "label/holes.h"

#include <stdlib.h>

SK_INLINE void fill_run(const sk_canvas *canvas, sk_run run, uint64_t bits, uint32_t size) {
    const sk_view *output = &canvas->stack->output;
    const int64_t stride = output->strides[SK_X];
    char *pixels = sk_address_of(canvas, output, sk_locate(canvas, run.pixel));
    for (int64_t x = 0; x < run.length; x++) sk_store_bits(pixels + x * stride, size, bits);
}

SK_INLINE void fill_unlabelled(const sk_canvas *canvas, sk_range chunk, uint32_t size) {
    const sk_view *output = &canvas->stack->output;
    const bool dense = sk_is_dense(canvas->stack, output, size);
    char *image = sk_row_address(output, canvas->image, 0, 0);
    const sk_id *labels = canvas->parent;
    const uint64_t filling = canvas->filling;
    SK_FOR_EACH_RUN(run, canvas, chunk) {
        if (labels[run.id]) continue;
        if (dense && run.length == 1) // as most dropped runs are
            sk_store_bits(image + run.pixel * size, size, filling);
        else
            fill_run(canvas, run, filling, size);
    }
}

static void fill_chunk(const sk_canvas *canvas, sk_range chunk) {
    const sk_id *labels = canvas->parent;
    const sk_id last = sk_run_of(&canvas->masks, chunk.end * SK_WORD_PIXELS - 1);
    bool drops = false;
    for (size_t id = sk_first_listed(canvas, chunk); id <= last; id++) drops |= !labels[id];
    if (drops) SK_WITH_CONSTANT_SIZE(canvas->settings->output_size, fill_unlabelled, canvas, chunk);
}

void SK_SIZED(sk_fill_dropped)(const sk_canvas *canvas, sk_range words) {
    SK_FOR_EACH_CHUNK(chunk, words) fill_chunk(canvas, chunk);
}

void SK_SIZED(sk_copy_all)(const sk_canvas *canvas, sk_range words) {
    const sk_stack *stack = canvas->stack;
    const int64_t size = canvas->settings->input_size;
    SK_SIZED(sk_copy_pixels)(canvas, &stack->output, &stack->input, words, size);
}

void SK_SIZED(sk_copy_kept)(const sk_canvas *canvas, sk_range words) {
    const sk_stack *stack = canvas->stack;
    const int64_t size = canvas->settings->input_size;
    // A copy is quicker to read than the view that it came from, but has lost any -0.0.
    const sk_view input = canvas->copy && !canvas->settings->rule.infinity
                              ? SK_SIZED(sk_buffer_view)(canvas, canvas->copy, 0, size)
                              : stack->input;
    SK_SIZED(sk_copy_pixels)(canvas, &stack->output, &input, words, size);
    SK_SIZED(sk_fill_dropped)(canvas, words);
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

static sk_id label_of(const sk_canvas *canvas, const sk_strip *strip, sk_id run) {
    const sk_id label = canvas->parent[run];
    return label > canvas->components ? strip->foreign[label - canvas->components - 1] : label;
}

static void look_at(const sk_canvas *canvas, int64_t z, int64_t y, int64_t x, rim *found) {
    const sk_settings *settings = canvas->settings;
    uint64_t bits;
    if (sk_rim_value(canvas->stack, settings, canvas->image, z, y, x, &bits))
        add_to_rim(found, (rim){bits, TOUCHES_ONE});
}

static void find_rims(const sk_canvas *canvas, sk_strip *strip, void *argument) {
    rim *rims = argument;
    SK_FOR_EACH_RUN(run, canvas, strip->words) {
        if (canvas->relabel[label_of(canvas, strip, run.id)]) continue;
        rim *found = &rims[sk_tally_of(canvas, strip, run.id)];
        if (found->touches == TOUCHES_SEVERAL) continue;
        const sk_point at = sk_locate(canvas, run.pixel);
        const int64_t end = at.x + run.length;
        look_at(canvas, at.z, at.y, at.x - 1, found);
        look_at(canvas, at.z, at.y, end, found);
        for (int64_t x = at.x; x < end && found->touches != TOUCHES_SEVERAL; x++)
            for (int step = -1; step <= 1; step += 2) {
                look_at(canvas, at.z, at.y + step, x, found);
                look_at(canvas, at.z + step, at.y, x, found);
            }
    }
}

static void fill_strip(const sk_canvas *canvas, sk_strip *strip, void *argument) {
    const rim *rims = argument;
    SK_FOR_EACH_RUN(run, canvas, strip->words) {
        const sk_id label = label_of(canvas, strip, run.id);
        if (rims[label].touches == TOUCHES_ONE)
            fill_run(canvas, run, rims[label].bits, canvas->settings->output_size);
    }
}

skerry_status SK_SIZED(sk_fill_holes)(const sk_canvas *canvas) {
    rim *rims = sk_allocate_table(sk_tally_count(canvas), sizeof *rims);
    if (!rims) return SKERRY_ERROR_MEMORY;
    skerry_status status = SK_SIZED(sk_for_each_strip)(canvas, find_rims, rims);
    SK_FOR_EACH_FOREIGN(canvas, add_to_rim(&rims[whole], rims[part]))
    if (!status) status = SK_SIZED(sk_for_each_strip)(canvas, fill_strip, rims);
    free(rims);
    return status;
}
