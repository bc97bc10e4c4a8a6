// The third step: counts the roots in order. A root's label is the number of roots up to it.
#pragma once

#include "device/scan.cuh"
#include "runs/cuda/words.cuh"

// How many bits are set before the image.
SK_INLINE sk_id rank_of_image(const tile *t, const sk_ranks *ranks, sk_id image) {
    const sk_id first = image_id(t, image);
    return first ? rank_of(ranks, first) : 0;
}

// The bit after the last stands for a label that names no pixel.
SK_INLINE bool has_stray_mark(const sk_ranks *ranks) {
    return is_marked(ranks->bits, (sk_id)ranks->length);
}

SK_INLINE void write_counts(const sk_tiles *tiles, const sk_ranks *ranks, const sk_counts *to,
                            variant kind) {

    FOR_GRID(image, tiles->images) {
        const sk_tiling *tiling = &tiles->only;
        if (kind == GENERAL) FIND_TILING(tiling, tiles, batch.first_image, image);
        const tile t = tile_of_batch(tiles, tiling, kind);
        const sk_id own = (sk_id)(image - t.batch->first_image);
        int64_t count = rank_of_image(&t, ranks, own + 1) - rank_of_image(&t, ranks, own);
        if (kind == GENERAL && to->from_zero)
            count = has_stray_mark(ranks) ? -1 : SK_MAX(count - 1, 0);
        if (to->callers) to->callers[image] = count;
        if (kind == GENERAL && to->narrow) to->narrow[image] = (uint32_t)count;
        if (to->posted) to->posted[image] = count;
    }
}
