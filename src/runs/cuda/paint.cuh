// The last step: writes a tile's output, 16 bytes at a time wherever the layout allows.
#pragma once

#include "runs/cuda/resolve.cuh"

typedef enum {
    PAINT_LABELS, // whatever the runs have been resolved to
    PAINT_MASK,
    PAINT_VALUES // the input, and the background over it
} painting;

// What is painted on a segment.
typedef struct {
    const tile *t;
    painting kind;
    uint64_t background;
    const sk_word *words;
    const char *input;
} brush;

// The word that begins at any pixel x of the segment. It is right for `count` pixels.
SK_INLINE sk_word word_from(const sk_word *words, uint32_t x, uint32_t count, bool may_straddle) {
    sk_word word = words[x / 32];
    const sk_word next = may_straddle ? words[(x + count - 1) / 32] : word;
    word.before += count_bits(word.starts & ((1u << x % 32) - 1));
    word.foreground = funnel_right(word.foreground, next.foreground, x % 32);
    word.starts = funnel_right(word.starts, next.starts, x % 32);
    return word;
}

// For a mask, the words' foreground is what is kept. For values, it is what is dropped.
SK_INLINE uint64_t element_at(const brush *b, uint32_t x) {
    const sk_labelling *labelling = &b->t->tiles->labelling;
    const sk_word word = word_from(b->words, x, 1, false);
    const bool set = word.foreground & 1;
    if (b->kind == PAINT_MASK) return set;
    if (b->kind == PAINT_LABELS) return set ? shared_runs()[word.before + (word.starts & 1)] : 0;
    return set ? b->background
               : sk_load_bits(b->input + x * b->t->batch->input.strides[SK_X],
                              labelling->input_size);
}

// Part `part` of 16 bytes, with all ones in each element whose bit is set.
SK_INLINE uint32_t spread_bits(uint32_t bits, uint32_t part, uint32_t size) {
    if (size == 1) return ((bits >> 4 * part & 15) * 0x00204081u & EACH_BYTE) * 0xffu;
    if (size == 2) return ((bits >> 2 * part & 3) * 0x8001u & 0x00010001u) * 0xffffu;
    return 0 - (bits >> 4 * part / size & 1);
}

SK_INLINE uint4 block_at(const brush *b, uint32_t x, uint32_t size, bool may_straddle) {
    const uint32_t count = 16 / size;
    uint32_t parts[4] = {0, 0, 0, 0};
    sk_word word = word_from(b->words, x, count, may_straddle);
    if (b->kind == PAINT_LABELS) {
        UNROLL
        for (uint32_t i = 0; i < count; i++) {
            word.before += word.starts >> i & 1;
            const uint64_t label = word.foreground >> i & 1 ? shared_runs()[word.before] : 0;
            parts[i * size / 4] |= (uint32_t)label << 8 * (i * size % 4);
            if (size == 8) parts[2 * i + 1] = (uint32_t)(label >> 32);
        }
    } else {
        const bool mask = b->kind == PAINT_MASK;
        const uint64_t fill = (mask ? 1 : b->background) * (~(uint64_t)0 / sk_all_bits(size));
        uint4 old = {0, 0, 0, 0};
        if (!mask) old = load_once((const uint4 *)(b->input + x * size));
        parts[0] = old.x, parts[1] = old.y, parts[2] = old.z, parts[3] = old.w;
        UNROLL
        for (uint32_t part = 0; part < 4; part++)
            parts[part] ^= (parts[part] ^ (uint32_t)(fill >> 32 * (part % 2))) &
                           spread_bits(word.foreground, part, size);
    }
    const uint4 block = {parts[0], parts[1], parts[2], parts[3]};
    return block;
}

SK_INLINE void paint_elements(const brush *b, char *output, int32_t first, int32_t end,
                              int32_t step) {
    const int64_t stride = b->t->batch->output.strides[SK_X];
    NO_UNROLL
    for (int32_t x = first; x < end; x += step)
        sk_store_bits(output + x * stride, b->t->tiles->labelling.output_size, element_at(b, x));
}

// The segment's lanes write neighbouring blocks. They start at an aligned address, which may lie
// before the segment, so that each round fills one cache line.
SK_INLINE void paint_blocks(const brush *b, char *output, int32_t width, uint32_t size) {
    const int32_t count = 16 / size, round = count * row_lanes(b->t);
    const int32_t lead = (int32_t)((uintptr_t)output / size) & (round - 1),
                  first = own_place(b->t) * count - lead;
    if (!lead && width == SK_SEGMENT_PIXELS) {
        const uint32_t own = (own_place(b->t) & 7) * count;
        UNROLL
        for (uint32_t x = 0; x < SK_SEGMENT_PIXELS; x += count << SK_FULL_LANE_SHIFT)
            store_once((uint4 *)(output + own * size) + x / count,
                       block_at(b, x | own, size, false));
        return;
    }
    NO_UNROLL
    for (int32_t x = first; x + count <= width; x += round)
        if (x >= 0) store_once((uint4 *)(output + x * size), block_at(b, x, size, true));
    const int32_t head = SK_MIN(-lead & (count - 1), width),
                  tail = width - ((width - head) & (count - 1));
    paint_elements(b, output, own_place(b->t), head, row_lanes(b->t));
    paint_elements(b, output, tail + own_place(b->t), width, row_lanes(b->t));
}

// The rows of a narrow tile are too short for their own lanes to write well. So the lanes of a warp
// take turns along all its rows, with an element or a block of 32-bit labels each.
SK_INLINE void paint_narrow_rows(brush *b, bool in_blocks) {
    const tile *t = b->t;
    const sk_view *input = &t->batch->input, *output = &t->batch->output;
    const uint32_t size = t->tiles->labelling.output_size, count = in_blocks ? 4 : 1;
    const uint32_t width = (uint32_t)t->batch->width, inverse = SK_CEIL_DIV(1u << 20, width);
    const uint32_t first_thread = thread_index() - lane_index();
    const sk_id first = t->first_row + (first_thread >> t->lane_shift),
                rows = (sk_id)t->tiling->rows;
    if (first >= rows) return;
    const uint32_t pixels =
        width * (uint32_t)SK_MIN(rows - first, (sk_id)WARP_LANES >> t->lane_shift);
    NO_UNROLL
    for (uint32_t at = lane_index() * count; at < pixels; at += WARP_LANES * count) {
        const uint32_t line = at * inverse >> 20, x = at - line * width;
        char *target = output->data + (first + line) * output->strides[SK_Y] + x * size;
        b->words = shared_tile()->words + first_thread + (line << t->lane_shift);
        if (b->kind == PAINT_VALUES) b->input = input->data + (first + line) * input->strides[SK_Y];
        if (in_blocks)
            store_once((uint4 *)target, block_at(b, x, 4, false));
        else
            sk_store_bits(target, size, element_at(b, x));
    }
}

// `size` is the output's element size if that is a constant, and otherwise 0.
SK_INLINE void paint_segment(brush *b, row r, uint32_t size) {
    const tile *t = b->t;
    const bool copies = b->kind == PAINT_VALUES;
    if (!size) size = t->tiles->labelling.output_size;
    if (!is_full_width(t) && t->tiling->even_output && (!copies || t->tiling->even_input)) {
        const sk_view *view = &t->batch->output;
        if (b->kind == PAINT_LABELS && size == 4 &&
            !(((uintptr_t)view->data | view->strides[SK_Y] | 4 * t->batch->width) & 15))
            paint_narrow_rows(b, true);
        else
            paint_narrow_rows(b, false);
        return;
    }
    const int32_t width = segment_width(t, r);
    if (!width) return;
    char *output = pixel_address(t, &t->batch->output, r, segment_x(t));
    b->words = shared_tile()->words + (thread_index() - own_place(t));
    b->input = pixel_address(t, &t->batch->input, r, segment_x(t));
    if ((!t->plain && t->batch->output.strides[SK_X] != size) || (uintptr_t)output & (size - 1) ||
        (copies &&
         (t->batch->input.strides[SK_X] != size || ((uintptr_t)output ^ (uintptr_t)b->input) & 15)))
        paint_elements(b, output, own_place(t), width, row_lanes(t));
    else if (b->kind == PAINT_MASK || (copies && size == 1))
        paint_blocks(b, output, width, 1);
    else if (size == 4)
        paint_blocks(b, output, width, 4);
    else if (size == 2)
        paint_blocks(b, output, width, 2);
    else
        paint_blocks(b, output, width, 8);
}

// Memory is quickest when each store of the warp fills 512 bytes in a row. Returns false if the
// warp's segments are not whole and aligned. `once` is for an output that is too large for the
// cache.
SK_INLINE bool paint_whole_segments(brush *b, row r, bool once) {
    const tile *t = b->t;
    const sk_view *output = &t->batch->output;
    const int64_t stride = output->strides[SK_Y];
    if (((uintptr_t)output->data | stride) % 128 || column_width(t) < SK_SEGMENT_PIXELS ||
        warp_ballot(!r.exists))
        return false;
    r.index -= lane_index() >> SK_FULL_LANE_SHIFT;
    char *first = pixel_address(t, output, r, segment_x(t)) + 16 * lane_index();
    UNROLL
    for (uint32_t half = 0; half < 2 * WARP_LANES >> SK_FULL_LANE_SHIFT; half++) {
        b->words = shared_tile()->words + (thread_index() - lane_index()) + half * 4;
        const uint4 block = block_at(b, 4 * lane_index(), 4, false);
        uint4 *target = (uint4 *)(first + half / 2 * stride) + half % 2 * WARP_LANES;
        if (once)
            store_once(target, block);
        else
            *target = block;
    }
    return true;
}

// The plain variants write 32-bit labels only.
SK_INLINE void paint_resolved(const tile *t, const share *own, bool once) {
    brush b = {t, PAINT_LABELS, 0, NULL, NULL};
    if (!t->plain || !paint_whole_segments(&b, own->r, once))
        paint_segment(&b, own->r, t->plain ? 4 : 0);
}

// Paints the masks that the lanes of a warp give: as 1 and 0, or as background over the input.
SK_INLINE void paint_masks(const tile *t, row r, uint32_t mask, painting kind,
                           uint64_t background) {
    shared_tile()->words[thread_index()].foreground = mask;
    warp_barrier();
    brush b = {t, kind, background, NULL, NULL};
    paint_segment(&b, r, kind == PAINT_MASK ? 1 : 0);
}
