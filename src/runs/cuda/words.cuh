// A tile's masks in memory, and each thread's word of them with its runs.
#pragma once

#include "runs/cuda/tile.cuh"

SK_INLINE bool has_byte_masks(const tile *t) {
    return !is_full_width(t) && t->tiling->row_bytes == 1;
}

SK_INLINE uint8_t *mask_address(const tile *t, uint8_t *masks, sk_id index, uint32_t place) {
    if (t->plain)
        return masks +
               (index * (uint32_t)t->tiling->row_bytes + (t->column * row_lanes(t) + place) * 4);
    return masks + t->tiling->first_mask_byte + index * t->tiling->row_bytes +
           ((size_t)t->column * row_lanes(t) + place) * 4;
}

SK_INLINE bool has_word(const tile *t, row r, uint32_t place) {
    return r.exists && 32 * (int32_t)place < column_width(t);
}

SK_INLINE uint32_t load_mask(const tile *t, uint8_t *masks, row r, uint32_t place) {
    if (!has_word(t, r, place)) return 0;
    const uint8_t *address = mask_address(t, masks, r.index, place);
    return has_byte_masks(t) ? *address : *(const uint32_t *)address;
}

SK_INLINE void store_mask(const tile *t, uint8_t *masks, row r, uint32_t place, uint32_t mask) {
    if (!has_word(t, r, place)) return;
    uint8_t *address = mask_address(t, masks, r.index, place);
    if (has_byte_masks(t))
        *address = (uint8_t)mask;
    else
        *(uint32_t *)address = mask;
}

// Completes the masks of the word that each lane holds of a segment. A run that crosses into the
// next tile counts as two.
SK_INLINE sk_word make_word(const tile *t, uint32_t foreground, uint32_t starts) {
    const uint32_t previous = warp_read_earlier(foreground, 1, row_lanes(t));
    const uint32_t west = sk_west_of(foreground, own_place(t) ? previous : 0);
    const sk_word word = {foreground, west, t->by_value ? starts : foreground & ~west, 0};
    return word;
}

SK_INLINE sk_word load_word(const tile *t, row r) {
    const uint32_t foreground = load_mask(t, t->tiles->foreground, r, own_place(t));
    return make_word(t, foreground,
                     t->by_value ? load_mask(t, t->tiles->starts, r, own_place(t)) : 0);
}

// Numbers the runs of a segment from `first`.
SK_INLINE sk_word number_word(const tile *t, sk_word word, sk_id first) {
    const uint32_t count = count_bits(word.starts);
    word.before = first - 1 + (warp_running_sum(count, row_lanes(t)) - count);
    return word;
}

// This thread's share of a tile. The lanes of a segment also take turns over its runs.
typedef struct {
    row r;
    sk_word word;   // numbered by place in the tile
    uint32_t first; // the place of the segment's first run
    uint32_t runs;  // in the segment
    sk_id id;       // of the segment's first run
    uint32_t turns; // that the warp's busiest lane needs; only while the tile is joined
} share;

SK_INLINE share begin_share(const tile *t) {
    const row r = own_row(t);
    const share own = {
        r, {0, 0, 0, 0}, own_line(t) * line_stride(t), 0, segment_id(t, r.index, t->column), 0};
    return own;
}

SK_INLINE void take_word(const tile *t, share *own, sk_word word) {
    own->word = word = number_word(t, word, own->first);
    const uint32_t through = (uint32_t)word.before + 1 + count_bits(word.starts) - own->first;
    own->runs = warp_read(through, row_lanes(t) - 1, row_lanes(t));
}

// The entry in the whole forest of one of the segment's runs.
SK_INLINE sk_id *own_entry(const tile *t, const share *own, uint32_t rank) {
    return sk_entry(forest_of(t), own->id + rank);
}

#define FOR_OWN_RUNS(rank, t, own)                                                                 \
    for (uint32_t rank = own_place(t); (rank) < (own)->runs; (rank) += row_lanes(t))

// How many pixels the last run of this thread's word continues into later words of the segment.
SK_INLINE uint32_t overhang(const tile *t, const sk_word *word) {
    const uint32_t breaks = sk_breaks(word), lead = breaks ? lowest_bit_index(breaks) : 32;
    const uint32_t later = row_lanes(t) - 1 - own_place(t);
    const uint32_t unbroken =
        lowest_bit_index(~(warp_ballot(!breaks) >> lane_index() >> 1) | 1u << later);
    const uint32_t last = warp_read(lead, own_place(t) + unbroken + 1, row_lanes(t));
    return 32 * unbroken + (unbroken < later ? last : 0);
}

// The length of the run that starts at the lowest bit of `starts`.
SK_INLINE uint32_t run_length(const sk_word *word, uint32_t starts, uint32_t beyond) {
    const uint32_t later_breaks = sk_breaks(word) & ~sk_through_lowest(starts);
    return (later_breaks ? lowest_bit_index(later_breaks) : 32 + beyond) - lowest_bit_index(starts);
}

// Marks have a bit for each run number of the tile, without the gaps between its segments.
SK_INLINE uint32_t line_marks(const tile *t) {
    return is_full_width(t) ? segment_runs(t) : (uint32_t)t->tiling->row_ids.value;
}

// Copies the marks to their place in a mask of all run numbers. A full-width segment is a whole
// number of words, which one warp marked; a narrow tile's numbers are contiguous.
SK_INLINE void store_marks(const tile *t, const share *own, uint32_t *bits, uint32_t *copy) {
    uint32_t mark = thread_index();
    sk_id id = row_id(t, t->first_row) + 32 * mark;
    bool exists =
        id < row_id(t, (sk_id)t->tiling->rows) && 32 * mark < tile_rows(t) * line_marks(t);
    if (is_full_width(t)) {
        warp_barrier();
        mark = own_line(t) * (segment_runs(t) / 32) + own_place(t);
        id = own->id + 32 * own_place(t);
        exists = own->r.exists && 32 * own_place(t) < segment_runs(t) &&
                 id < row_id(t, own->r.index + 1);
    } else {
        block_barrier();
    }
    if (!exists) return;
    bits[id / 32] = shared_tile()->marks[mark];
    if (copy) copy[id / 32] = shared_tile()->marks[mark];
}
