// Turns elements of any type and stride into masks.
#pragma once

#include "runs/cuda/elements.cuh"

// The parts of sk_is_foreground.
typedef struct {
    uint64_t key;
    bool in_range, is_nan;
} verdict;

// In arithmetic of the element's own width, which the compiler would not find for itself.
#define JUDGE(type)                                                                                \
    do {                                                                                           \
        const type bits = (type)element, sign = (type)rule->sign;                                  \
        const type key = is_float ? (type)(SK_FLOAT_KEY(bits, sign)) : bits;                       \
        const verdict found = {key, (type)(key - (type)rule->low) <= (type)rule->span,             \
                               is_float && (type)(bits & ~sign) > (type)rule->infinity};           \
        return found;                                                                              \
    } while (0)

SK_INLINE verdict judge(const sk_rule *rule, const reader *in, uint64_t element, bool is_float) {
    if (in->size == 1) JUDGE(uint8_t);
    if (in->size == 2) JUDGE(uint16_t);
    if (in->size == 4) JUDGE(uint32_t);
    if (in->size == 8) JUDGE(uint64_t);
    const verdict any = {sk_key(rule, element, in->actual_size),
                         sk_is_foreground(rule, element, in->actual_size) == rule->inside, false};
    return any;
}

// A group, and the same of the other row, each with the element to its left.
typedef struct {
    quad here, there;
    uint64_t west, west_there;
} group_pair;

SK_INLINE group_pair load_pair(const reader *in, int32_t x, int64_t offset, bool by_value) {
    const char *first = group_address(in, x);
    group_pair pair = {load_group(in, first, x), {{0, 0, 0, 0}}, 0, 0};
    if (!by_value) return pair;
    const char *west = first == in->segment ? first : first - in->stride;
    pair.there = load_group(in, first + offset, x);
    pair.west = load_element(in, west);
    pair.west_there = load_element(in, west + offset);
    return pair;
}

// Sets a group's bits of the masks, from `shift` on. For now, the foreground is what is in range.
SK_INLINE void note_pair_flags(const sk_rule *rule, const reader *in, const group_pair *pair,
                               packed *masks, uint32_t *nans, int shift, bool is_float,
                               bool by_value) {
    uint64_t west = judge(rule, in, pair->west, is_float).key,
             west_there = judge(rule, in, pair->west_there, is_float).key;
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        const uint32_t bit = 1u << (shift + i);
        const verdict here = judge(rule, in, pair->here.at[i], is_float);
        if (here.in_range) masks->foreground |= bit;
        if (here.is_nan) *nans |= bit;
        if (!by_value) continue;
        const uint64_t there = judge(rule, in, pair->there.at[i], is_float).key;
        if (same_element(in, here.key, west)) masks->equal_west |= bit;
        if (same_element(in, here.key, there)) masks->equal.straight |= bit;
        if (same_element(in, here.key, west_there)) masks->equal.behind |= bit;
        if (same_element(in, west, there)) masks->equal.ahead |= bit;
        west = here.key;
        west_there = there;
    }
}

// Packs the 8 groups that begin at `first` and lie `step` apart, in batches whose loads overlap.
SK_INLINE packed pack_groups(const sk_rule *rule, reader in, int32_t first, int32_t step,
                             int64_t offset, bool by_value) {
    enum { LARGEST_BATCH = 4 };
    const int batch =
        !in.size ? 1 : (in.whole_groups && in.size < 8 ? LARGEST_BATCH : 2) >> by_value;
    packed masks = {0, 0, {0, 0, 0}, 0};
    NO_UNROLL
    for (int32_t shift = 0, x = first; shift < 32 && x < in.width;
         shift += batch * GROUP, x += batch * step) {
        group_pair pairs[LARGEST_BATCH];
        UNROLL
        for (int i = 0; i < LARGEST_BATCH; i++)
            if (i < batch) pairs[i] = load_pair(&in, x + i * step, offset, by_value);
        packed part = {0, 0, {0, 0, 0}, 0};
        uint32_t nans = 0;
        if (in.size > 1 && rule->infinity) {
            UNROLL
            for (int i = 0; i < LARGEST_BATCH; i++)
                if (i < batch)
                    note_pair_flags(rule, &in, &pairs[i], &part, &nans, i * GROUP, true, by_value);
        } else {
            UNROLL
            for (int i = 0; i < LARGEST_BATCH; i++)
                if (i < batch)
                    note_pair_flags(rule, &in, &pairs[i], &part, &nans, i * GROUP, false, by_value);
        }
        if (!rule->inside) part.foreground ^= sk_first_pixels(batch * GROUP);
        masks.foreground |= (rule->takes_nan ? part.foreground | nans : part.foreground & ~nans)
                            << shift;
        masks.equal_west |= part.equal_west << shift;
        masks.equal.straight |= part.equal.straight << shift;
        masks.equal.behind |= part.equal.behind << shift;
        masks.equal.ahead |= part.equal.ahead << shift;
    }
    return masks;
}

// Swaps rows and columns of the 8 x 8 nibbles that the lanes of a full-width segment hold.
SK_INLINE uint32_t transpose_nibbles(uint32_t nibbles, uint32_t place) {
    UNROLL
    for (uint32_t step = 4; step; step /= 2) {
        const uint32_t low = step == 4 ? 0x0000ffffu : step == 2 ? 0x00ff00ffu : 0x0f0f0f0fu;
        const uint32_t other = warp_read(nibbles, place ^ step, 8);
        nibbles = place & step ? (nibbles & ~low) | (other >> 4 * step & low)
                               : (nibbles & low) | (other << 4 * step & ~low);
    }
    return nibbles;
}

// The whole warp calls this, for a word each. Where a segment's lanes are neighbours, they read
// neighbouring groups, so that their loads coalesce. With `briefly`, only `equal` is filled, and
// only 32-bit elements get code of their own.
SK_INLINE packed pack_elements(const tile *t, row r, uint32_t place, int64_t offset, bool briefly) {
    const bool together = is_full_width(t) && t->tiling->lanes_along == SK_X;
    const int32_t first = (int32_t)place * (together ? GROUP : 32), step = together ? 32 : GROUP;
    const sk_rule rule = t->tiles->labelling.rule;
    const reader in = make_reader(t, r);
    const alignment known = find_alignment(&in, offset);
#define READ_AS(size, whole_groups)                                                                \
    masks = pack_groups(&rule, assuming(in, size, whole_groups), first, step, offset, t->by_value)
    packed masks;
    if (known.size == 4 && known.whole_groups)
        READ_AS(4, true);
    else if (known.size == 4)
        READ_AS(4, false);
    else if (briefly || !known.size)
        READ_AS(0, false);
    else if (known.size == 1)
        READ_AS(1, false);
    else if (known.size == 2 && known.whole_groups)
        READ_AS(2, true);
    else if (known.size == 2)
        READ_AS(2, false);
    else if (known.whole_groups)
        READ_AS(8, true);
    else
        READ_AS(8, false);
    if (together && !briefly) masks.foreground = transpose_nibbles(masks.foreground, place);
    if (together && t->by_value) {
        if (!briefly) masks.equal_west = transpose_nibbles(masks.equal_west, place);
        masks.equal.straight = transpose_nibbles(masks.equal.straight, place);
        masks.equal.behind = transpose_nibbles(masks.equal.behind, place);
        masks.equal.ahead = transpose_nibbles(masks.equal.ahead, place);
    }
    masks.foreground &= sk_first_pixels(in.width - 32 * (int32_t)place);
    return masks;
}
