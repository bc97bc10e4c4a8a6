// Paints what is kept. In the second pass, finds the value around each hole and fills the holes:
// the components there are of the background, and those that are no holes have been dropped.
#include "device/grid.cuh"
#include "ops/clean/jobs.h"
#include "ops/clean/rims.h"
#include "runs/cuda/paint.cuh"

SK_INLINE void paint_cleaned(const sk_clean_job *job, variant kind) {
    const tile t = find_tile(&job->tiles, block_index(), kind);
    const share own = resolve_tile(&t, &job->tiles.roots, AS_ROOT);
    const uint32_t dropped = dropped_pixels(&own);
    if (!t.by_value && job->makes_mask)
        paint_masks(&t, own.r, own.word.foreground ^ dropped, PAINT_MASK, 0);
    else
        paint_masks(&t, own.r, dropped, PAINT_VALUES, job->background);
}

// The pixels of this thread's word that lie in holes.
SK_INLINE uint32_t hole_pixels(const share *own) {
    return own->word.foreground ^ dropped_pixels(own);
}

SK_INLINE sk_id hole_at(const share *own, uint32_t pixels) {
    return shared_runs()[sk_run_at(&own->word, pixels)] - 1;
}

// A rim starts as the background, takes the first value that is seen, and drops the hole on seeing
// another. A stale load can only show the background, which the swap then corrects.
SK_INLINE void add_to_rim(const sk_clean_job *job, sk_id hole, sk_u64 bits) {
    sk_u64 *rim = (sk_u64 *)job->rims + hole, held = *rim;
    if (held == job->background) held = atomic_swap_if(rim, held, bits);
    if (held != job->background && held != bits) unmark(job->tiles.roots.bits, hole);
}

// The pixels of this thread's word whose neighbour, one step away, may not be background.
SK_INLINE uint32_t facing_out(const tile *t, const share *own, int dz, int dy, int dx) {
    if (dx) return dx < 0 ? ~(own->word.foreground << 1) : ~(own->word.foreground >> 1);
    sk_neighbour other = {own->r.z + dz, own->r.y + dy, true, false, false};
    other.exists =
        sk_wrap_into(&other.z, t->batch->depth, sk_wraps(t->batch, SK_Z), &other.wrapped) &&
        sk_wrap_into(&other.y, t->batch->height, sk_wraps(t->batch, SK_Y), &other.wrapped);
    return other.exists
               ? ~load_mask(t, t->tiles->foreground, neighbour_row(t, own->r, other), own_place(t))
               : 0;
}

SK_INLINE void find_rims(const sk_clean_job *job, variant kind) {
    const sk_tiles *tiles = &job->tiles;
    const tile t = find_tile(tiles, block_index(), kind);
    const share own = resolve_tile(&t, &tiles->roots, AS_ROOT);
    const uint32_t holes = hole_pixels(&own);
    const sk_coordinate first = (sk_coordinate)segment_x(&t) + 32 * own_place(&t);
    if (!warp_ballot(holes)) return;
    NO_UNROLL
    for (int side = 0; side < (t.batch->depth > 1 ? 6 : 4); side++) {
        const int step = side % 2 * 2 - 1, dx = side < 2 ? step : 0, dz = side >= 4 ? step : 0,
                  dy = step - dx - dz;
        FOR_IN_STEP(uint32_t rest = holes ? holes & facing_out(&t, &own, dz, dy, dx) : 0, rest,
                    rest &= rest - 1) {
            uint64_t bits;
            if (sk_rim_value(t.batch, &tiles->labelling, own.r.image, own.r.z + dz, own.r.y + dy,
                             first + lowest_bit_index(rest) + dx, &bits))
                add_to_rim(job, hole_at(&own, rest), bits);
        }
    }
}

SK_INLINE void fill_holes(const sk_clean_job *job, variant kind) {
    const sk_tiles *tiles = &job->tiles;
    const tile t = find_tile(tiles, block_index(), kind);
    const share own = resolve_tile(&t, &tiles->roots, AS_ROOT);
    const uint32_t holes = hole_pixels(&own);
    enum { MANY_PIXELS = 4 }; // from here on, writing the warp's rows of a mask again is quicker
    if (!job->rims && warp_ballot(count_bits(holes) >= MANY_PIXELS)) {
        paint_masks(&t, own.r, ~own.word.foreground | holes, PAINT_MASK, 0);
        return;
    }
    for (uint32_t rest = holes; rest; rest &= rest - 1) {
        const uint64_t fill = job->rims ? job->rims[hole_at(&own, rest)] : 1;
        const int64_t x = segment_x(&t) + 32 * own_place(&t) + lowest_bit_index(rest);
        if (fill != job->background)
            sk_store_bits(pixel_address(&t, &t.batch->output, own.r, x),
                          tiles->labelling.output_size, fill);
    }
}

SK_CLEAN_KERNELS(SK_ENTRY)
