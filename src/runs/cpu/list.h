// Lists where a chunk's runs begin and end.
#pragma once

#include "runs/cpu/simd_portable.h"

static uint32_t list_runs(const sk_image *image, sk_range chunk, sk_run_list *list) {
    const sk_mask *foreground = image->masks.foreground + chunk.first;
    const sk_mask *joined = image->masks.joined[SK_X] + chunk.first;
    const int64_t words = chunk.end - chunk.first;
    sk_mask busy = 0;
    for (int64_t i = 0; i < words; i += LANES) {
        const lanes own = *(const lanes *)&joined[i], next = *(const lanes *)&joined[i + 1],
                    inner = own & (own >> 1 | next << (SK_WORD_PIXELS - 1));
        busy |= nonzero_lanes(*(const lanes *)&foreground[i] & ~inner) << i;
    }
    busy |= 1 | (sk_mask)1 << (words - 1); // where runs are cut
    uint32_t firsts = 0, lasts = 0;
    FOR_EACH_BUSY(i, busy & sk_first_pixels(words)) {
        const sk_mask continuing = i ? joined[i] : joined[i] & ~(sk_mask)1;
        const sk_mask next = (int64_t)i + 1 < words ? joined[i + 1] : 0;
        const sk_mask continued = joined[i] >> 1 | next << (SK_WORD_PIXELS - 1);
        firsts += list_pixels(list->firsts + firsts, foreground[i] & ~continuing, i);
        lasts += list_pixels(list->lasts + lasts, foreground[i] & ~continued, i);
    }
    return firsts;
}
