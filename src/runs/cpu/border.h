// Finds the components that reach the image's border.
#pragma once

#include "runs/cpu/contacts.h"
#include "runs/cpu/steps.h"

// A pixel of each run of the chunk that is on the border.
static void find_border(links *found, const sk_image *image, sk_range chunk) {
    const sk_masks masks = image->masks;
    const sk_image_batch *batch = image->batch;
    // The last pixels along an axis are followed by the next first ones, so both make one stripe.
    _Alignas(64) sk_mask ends[SK_X + 1][SK_CHUNK_WORDS];
    for (int axis = SK_Z; axis <= SK_X; axis++) {
        const int64_t step = masks.steps[axis];
        const int64_t period = axis == SK_Z ? image->pixels : masks.steps[axis - 1];
        if (batch->borders >> axis & 1)
            mark_stripes(ends[axis], chunk, step, period, 2 * step);
        else
            memset(ends[axis], batch->all_border ? 0xff : 0, sizeof ends[axis]);
    }
    const scope in = {image, chunk, 0, image->pixels};
    begin_links(found, &in, 0);
#define ENDS(axis) lanes_at(ends[axis], word - chunk.first, 0)
    FILL_LINKS(found, &in,
               (lanes_at(masks.foreground, word, 0) & ENDS(SK_X)) |
                   (starts_at(&masks, word, 0) & (ENDS(SK_Y) | ENDS(SK_Z))));
}

static void mark_border(const sk_image *image, const sk_strip *strip, sk_id *marks) {
    const sk_masks masks = image->masks;
    SK_FOR_EACH_CHUNK(chunk, strip->words) {
        links found;
        sk_pixel_list list;
        find_border(&found, image, chunk);
        const uint32_t count = list_links(list, &found);
        for (uint32_t i = 0; i < count; i++) {
            const sk_id run = sk_run_of(&masks, chunk.first * SK_WORD_PIXELS + list[i]);
            marks[sk_tally_of(image, strip, run)] = 1;
        }
    }
}
