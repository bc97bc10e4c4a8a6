// Turns a tile's pixels into masks. Contiguous bytes are packed by the kernel that needs the masks.
// For all other input, a kernel of its own goes first, and leaves them in the workspace.
#pragma once

#include "runs/cuda/pack_bytes.cuh"
#include "runs/cuda/pack_elements.cuh"

// The distance in bytes to the row above, or 0 without one.
SK_INLINE int64_t offset_up(const tile *t, row r, bool has_up) {
    if (!has_up || !t->by_value || (t->indirect && !r.exists)) return 0;
    return -(t->indirect ? descriptor_of(&t->batch->input, r)->row_stride
                         : t->batch->input.strides[SK_Y]);
}

// The pixels that start a run by value.
SK_INLINE uint32_t value_starts(const packed *masks, uint32_t place) {
    return masks->foreground & (~masks->equal_west | !place);
}

// The row that takes this one's place when an image's rows are counted with z first.
SK_INLINE row with_z_first(const tile *t, row r) {
    const sk_id height = (sk_id)t->batch->height, within = r.z * height + r.y;
    const sk_id y = sk_divide(within, &t->tiling->depth), z = within - y * (sk_id)t->batch->depth;
    const row found = {r.index - within + z * height + y, r.image, z, y, r.exists};
    return found;
}

// The lanes of a warp lie along the axis of the smallest stride.
SK_INLINE void pack_tile(const sk_tiles *tiles, bool by_value) {
    tile t = find_tile(tiles, block_index(), GENERAL);
    t.by_value = by_value;
    const bool along_x = t.tiling->lanes_along == SK_X;
    const uint32_t line = along_x ? own_line(&t) : thread_index() & (tile_rows(&t) - 1),
                   place = along_x ? own_place(&t)
                                   : thread_index() << t.lane_shift >> lowest_bit_index(THREADS);
    t = seen_from(&t, line);
    row r = row_at(&t, t.first_row + line);
    if (t.tiling->lanes_along == SK_Z) r = with_z_first(&t, r);
    const packed masks = pack_elements(&t, r, place, offset_up(&t, r, r.y), false);
    store_mask(&t, tiles->foreground, r, place, masks.foreground);
    if (!by_value) return;
    store_mask(&t, tiles->starts, r, place, value_starts(&masks, place));
    store_mask(&t, tiles->equal_up, r, place, masks.equal.straight);
    store_mask(&t, tiles->equal_behind, r, place, masks.equal.behind);
    store_mask(&t, tiles->equal_ahead, r, place, masks.equal.ahead);
}

// This thread's masks, with the row above as the other row.
SK_INLINE packed masks_of(const tile *t, row r, bool has_up, bool diagonal) {
    const sk_tiles *tiles = t->tiles;
    if (!tiles->packed_first) return pack_bytes(t, r, offset_up(t, r, has_up), diagonal);
    packed masks = {load_mask(t, tiles->foreground, r, own_place(t)), 0, {0, 0, 0}, 0};
    if (!t->by_value) return masks;
    masks.equal_west = ~load_mask(t, tiles->starts, r, own_place(t));
    masks.equal.straight = load_mask(t, tiles->equal_up, r, own_place(t));
    masks.equal.behind = load_mask(t, tiles->equal_behind, r, own_place(t));
    masks.equal.ahead = load_mask(t, tiles->equal_ahead, r, own_place(t));
    return masks;
}
