// Orders the axes, and lists the steps to the neighbours.
#include "ops/pairs/walk.h"

#include <stdlib.h>

// Rows that are very short cost more than strided ones. Axes of length 1 stay in front.
static int64_t cost_as_row(const sk_image_batch *batch, int axis) {
    enum { SHORT_ROW = 8 };
    const int64_t length = sk_axis_length(batch, axis);
    return length < SHORT_ROW ? INT64_MAX - length : llabs(batch->input.strides[axis]);
}

static void swap_numbers(int64_t *numbers) {
    const int64_t first = numbers[0];
    numbers[0] = numbers[1];
    numbers[1] = first;
}

sk_image_batch sk_in_memory_order(const sk_image_batch *batch) {
    sk_image_batch ordered = *batch;
    static const int swaps[] = {SK_Z, SK_Y, SK_Z}; // each with the next axis, which sorts three
    for (size_t i = 0; i < SK_COUNT_OF(swaps); i++) {
        const int axis = swaps[i];
        if (cost_as_row(&ordered, axis) >= cost_as_row(&ordered, axis + 1)) continue;
        int64_t lengths[] = {[SK_Z] = ordered.depth, ordered.height, ordered.width};
        swap_numbers(lengths + axis);
        ordered.depth = lengths[SK_Z];
        ordered.height = lengths[SK_Y];
        ordered.width = lengths[SK_X];
        for (int side = SK_A; side < SK_SIDES; side++)
            swap_numbers(ordered.views[side].strides + axis);
        for (uint8_t *named = ordered.axes; named < ordered.axes + 3; named++)
            if (*named == axis || *named == axis + 1) *named = (uint8_t)(2 * axis + 1 - *named);
    }
    return ordered;
}

// Of two opposite neighbours, only the later one in C order gets a step.
static void list_neighbours(sk_walk *walk) {
    for (int code = 27 / 2 + 1; code < 27; code++) {
        sk_step step = {
            {0, (int8_t)(code / 9 - 1), (int8_t)(code / 3 % 3 - 1), (int8_t)(code % 3 - 1)}};
        uint32_t moved = 0;
        bool fits = true;
        for (int axis = SK_Z; axis <= SK_X; axis++) {
            moved += step.moves[axis] != 0;
            fits &= !step.moves[axis] || sk_axis_length(&walk->batch, axis) > 1;
        }
        if (!fits || moved > walk->pairing.connectivity) continue;
        while (step.counter < SK_DIAGONALS &&
               (moved > 1 || !step.moves[walk->batch.axes[step.counter]]))
            step.counter++;
        walk->steps[walk->step_count++] = step;
    }
}

sk_walk sk_plan_walk(const sk_pairing *pairing, const sk_image_batch *batch) {
    sk_walk walk = {*pairing, sk_in_memory_order(batch), pairing->kind != SK_CONTACTS};
    if (pairing->kind != SK_CONTACTS) return walk;
    walk.batch.views[SK_B] = walk.batch.views[SK_A];
    list_neighbours(&walk);
    return walk;
}
