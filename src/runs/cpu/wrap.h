// Joins the runs that touch across periodic borders.
#pragma once

#include "runs/cpu/link.h"

// One of the five ways to a neighbour along an axis: stay, step, or jump to the other end.
typedef enum { STAY, STEP_BACK, STEP_ON, JUMP_BACK, JUMP_ON, WAYS } way;

// The pixels from which the ways along y and x stay within the plane.
SK_INLINE lanes can_move(const sk_masks *masks, int64_t word, const way ways[SK_X + 1],
                         int64_t distance) {
    lanes able = ~(lanes){0};
    for (int axis = SK_Y; axis <= SK_X; axis++) {
        if (ways[axis] == STAY || !masks->firsts[axis]) continue;
        const bool asks_target = ways[axis] == STEP_ON || ways[axis] == JUMP_BACK;
        const lanes firsts = lanes_at(masks->firsts[axis], word, asks_target ? -distance : 0);
        able &= ways[axis] >= JUMP_BACK ? firsts : ~firsts;
    }
    return able;
}

static void link_by_ways(const sk_image *image, const way ways[SK_X + 1], int64_t distance) {
    const sk_masks masks = image->masks;
    const sk_range words = {distance / SK_WORD_PIXELS, image->words};
    SK_FOR_EACH_CHUNK(chunk, words) {
        const scope in = {image, chunk, 0, image->pixels};
        links found;
        if (!begin_links(&found, &in, distance)) continue;
        FILL_LINKS(&found, &in,
                   can_move(&masks, word, ways, distance) & ~both_continue(&masks, word, distance) &
                       lanes_at(masks.foreground, word, 0) &
                       lanes_at(masks.foreground, word, -distance));
        if (image->compares) keep_equal(&found, &in);
        if (found.busy) join_links(&found, &in, NULL);
    }
}

// Tries every combination of ways that has a jump, and that leads to an earlier pixel.
static void link_periodic_borders(const sk_image *image) {
    const sk_image_batch *batch = image->batch;
    const int64_t lengths[] = {[SK_Z] = batch->depth, batch->height, batch->width};
    for (int choice = 0; choice < WAYS * WAYS * WAYS; choice++) {
        const way ways[] = {[SK_Z] = choice / (WAYS * WAYS), choice / WAYS % WAYS, choice % WAYS};
        move to;
        uint32_t axes_moved = 0;
        bool jumps = false, possible = true;
        for (int axis = SK_Z; axis <= SK_X; axis++) {
            const int64_t last = lengths[axis] - 1, moves[WAYS] = {0, -1, 1, -last, last};
            const bool jump = ways[axis] >= JUMP_BACK;
            to.along[axis] = moves[ways[axis]];
            axes_moved += ways[axis] != STAY;
            jumps |= jump;
            possible &= jump ? sk_wraps(batch, axis) : ways[axis] == STAY || last;
        }
        const int64_t distance = distance_of(&image->masks, to);
        if (jumps && possible && axes_moved <= image->labelling->connectivity && distance > 0)
            link_by_ways(image, ways, distance);
    }
}
