// Writes a cleaned image: the input without its dropped components, and then its holes filled.
#include "label/cpu/steps.h"
#include "label/holes.h"

#include <stdlib.h>

static void fill_run(const sk_canvas *canvas, sk_row row, const sk_walk *walk, uint64_t bits) {
    const sk_view *output = &canvas->stack->output;
    char *pixels = sk_pixels_of(canvas, output, row);
    for (int64_t x = walk->x; x < walk->end; x++)
        sk_store_bits(pixels + x * output->strides[SK_X], canvas->settings->output_size, bits);
}

static void copy_row(const sk_canvas *canvas, sk_row row) {
    const sk_stack *stack = canvas->stack;
    const int64_t size = canvas->settings->input_size, to_stride = stack->output.strides[SK_X];
    char *to = sk_pixels_of(canvas, &stack->output, row);
    if (to_stride == size && stack->input.strides[SK_X] == size)
        memcpy(to, sk_pixels_of(canvas, &stack->input, row), stack->width * size);
    else
        for (int64_t x = 0; x < stack->width; x++)
            sk_store_bits(to + x * to_stride, size, sk_input_at(canvas, row, x));
}

void SK_SIZED(sk_copy_kept)(const sk_canvas *canvas, const sk_strip *strip) {
    const sk_stack *stack = canvas->stack;
    const int64_t size = canvas->settings->input_size;
    const bool dense =
        sk_is_dense(stack, &stack->input, size) && sk_is_dense(stack, &stack->output, size);
    SK_FOR_EACH_ROW(row, canvas, strip) {
        if (!dense)
            copy_row(canvas, row);
        else if (row.index == strip->first_row)
            memcpy(sk_pixels_of(canvas, &stack->output, row),
                   sk_pixels_of(canvas, &stack->input, row),
                   (strip->end_row - row.index) * stack->width * size);
        const sk_id first = sk_first_run(canvas, row.index);
        const sk_id end =
            row.index + 1 < strip->end_row ? sk_first_run(canvas, row.index + 1) : strip->end_run;
        bool drops = false;
        for (size_t run = first; run < end; run++) drops |= !canvas->parent[run];
        for (sk_walk walk = sk_walk_row(canvas, row.index, first);
             drops && sk_next_run(&walk, canvas);)
            if (!canvas->parent[walk.run])
                fill_run(canvas, row, &walk, canvas->settings->background);
    }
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
    SK_FOR_EACH_RUN(canvas, strip) {
        if (!canvas->relabel[label_of(canvas, strip, walk.run)]) continue;
        rim *found = &rims[sk_tally_of(canvas, strip, walk.run)];
        if (found->touches == TOUCHES_SEVERAL) continue;
        look_at(canvas, row.z, row.y, walk.x - 1, found);
        look_at(canvas, row.z, row.y, walk.end, found);
        for (int64_t x = walk.x; x < walk.end && found->touches != TOUCHES_SEVERAL; x++)
            for (int step = -1; step <= 1; step += 2) {
                look_at(canvas, row.z, row.y + step, x, found);
                look_at(canvas, row.z + step, row.y, x, found);
            }
    }
}

// Without rims, every hole is filled with 1.
static void fill_strip(const sk_canvas *canvas, sk_strip *strip, void *argument) {
    const rim *rims = argument;
    SK_FOR_EACH_RUN(canvas, strip) {
        const sk_id label = label_of(canvas, strip, walk.run);
        if (canvas->relabel[label] && (!rims || rims[label].touches == TOUCHES_ONE))
            fill_run(canvas, row, &walk, rims ? rims[label].bits : 1);
    }
}

skerry_status SK_SIZED(sk_fill_holes)(const sk_canvas *canvas) {
    rim *rims = NULL;
    if (sk_needs_rims(canvas->stack, canvas->settings)) {
        rims = sk_allocate(sk_tally_count(canvas), sizeof *rims);
        if (!rims) return SKERRY_ERROR_MEMORY;
        SK_SIZED(sk_for_each_strip)(canvas, find_rims, rims);
        SK_FOR_EACH_FOREIGN(canvas, add_to_rim(&rims[whole], rims[part]))
    }
    SK_SIZED(sk_for_each_strip)(canvas, fill_strip, rims);
    free(rims);
    return SKERRY_OK;
}
