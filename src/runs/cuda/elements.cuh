// Reads the elements of a segment, of any type and stride, in groups of four.
#pragma once

#include "runs/cuda/words.cuh"

enum { GROUP = 4, WORD_GROUPS = 32 / GROUP };

typedef struct {
    uint64_t at[GROUP];
} quad;

typedef struct {
    uint32_t actual_size;
    const char *segment;
    int64_t stride;
    int32_t width;
    uint32_t size;     // a constant, or 0 for any size and alignment
    bool whole_groups; // a constant: each group can be loaded at once
    bool once;         // nothing reads these elements again
    const sk_rule *rule;
} reader;

SK_INLINE reader make_reader(const tile *t, row r) {
    const int32_t width = segment_width(t, r);
    const sk_view *input = &t->batch->input;
    const reader in = {t->tiles->labelling.input_size,
                       width ? pixel_address(t, input, r, segment_x(t)) : NULL,
                       input->strides[SK_X],
                       width,
                       0,
                       false,
                       !t->by_value,
                       &t->tiles->labelling.rule};
    return in;
}

// What the warp may assume of its segments, and of those that lie `offset` bytes from them.
typedef struct {
    uint32_t size;
    bool whole_groups;
} alignment;

SK_INLINE alignment find_alignment(const reader *in, int64_t offset) {
    const uint32_t size = in->actual_size, addresses = (uint32_t)((uintptr_t)in->segment | offset);
    const bool grouped = size > 1 && in->stride == size &&
                         !(addresses & (SK_MIN(GROUP * size, 16u) - 1)) && in->width % GROUP == 0;
    const alignment found = {warp_ballot((addresses | in->stride) & (size - 1)) ? 0 : size,
                             !warp_ballot(!grouped)};
    return found;
}

SK_INLINE reader assuming(reader in, uint32_t size, bool whole_groups) {
    in.size = size;
    in.whole_groups = whole_groups;
    return in;
}

SK_INLINE uint64_t load_element(const reader *in, const char *element) {
    return in->size == 1   ? sk_canonical(in->rule, *(const uint8_t *)element)
           : in->size == 2 ? *(const uint16_t *)element
           : in->size == 4 ? *(const uint32_t *)element
           : in->size == 8 ? *(const uint64_t *)element
                           : sk_canonical(in->rule, sk_load_bits(element, in->actual_size));
}

SK_INLINE quad load_whole_group(const reader *in, const char *first) {
    if (in->size == 2) {
        const uint2 pairs = *(const uint2 *)first;
        const quad halves = {{pairs.x & 0xffff, pairs.x >> 16, pairs.y & 0xffff, pairs.y >> 16}};
        return halves;
    }
    const uint4 *blocks = (const uint4 *)first, a = in->once ? load_once(blocks) : blocks[0];
    const quad words = {{a.x, a.y, a.z, a.w}};
    if (in->size == 4) return words;
    const uint4 b = in->once ? load_once(blocks + 1) : blocks[1];
    const quad longs = {{(uint64_t)a.y << 32 | a.x, (uint64_t)a.w << 32 | a.z,
                         (uint64_t)b.y << 32 | b.x, (uint64_t)b.w << 32 | b.z}};
    return longs;
}

// The address of the group at x. One past the segment's end is taken from within it, which is
// quicker than to leave the load out.
SK_INLINE const char *group_address(const reader *in, int32_t x) {
    return in->whole_groups ? in->segment + (uint32_t)SK_MIN(x, in->width - GROUP) * in->size
                            : in->segment + (uint32_t)SK_MIN(x, in->width - 1) * in->stride;
}

// `first` is the address of the group at x. Likewise, the segment's last element is repeated.
SK_INLINE quad load_group(const reader *in, const char *first, int32_t x) {
    if (in->whole_groups) return load_whole_group(in, first);
    quad loaded;
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        loaded.at[i] = load_element(in, first);
        if (x + i + 1 < in->width) first += in->stride;
    }
    return loaded;
}

SK_INLINE bool same_element(const reader *in, uint64_t a, uint64_t b) {
    return in->size && in->size <= 4 ? (uint32_t)a == (uint32_t)b : a == b;
}
