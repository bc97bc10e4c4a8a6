// Turns the contiguous bytes of a tile into masks.
#pragma once

#include "runs/cuda/bytes.cuh"
#include "runs/cuda/words.cuh"

SK_INLINE bool can_load_blocks(const tile *t, row r, const char *pixels, int32_t count) {
    uintptr_t begin = t->batch->readable_begin, end = t->batch->readable_end;
    if (t->indirect) {
        const skerry_image_descriptor *image = descriptor_of(&t->batch->input, r);
        const int64_t height = t->tiles->alike ? t->batch->height : image->height;
        begin = (uintptr_t)image->data;
        end = begin + (height - 1) * SK_MAX(image->row_stride, 0) + row_width(t, r);
    }
    return blocks_lie_within(pixels, count, begin, end);
}

// The byte before the word, as the last of four.
SK_INLINE uint32_t byte_before(const tile *t, const char *pixels) {
    return own_place(t) ? (uint32_t)(uint8_t)pixels[-1] << 24 : 0;
}

// The bytes of a word and of the other row's, and the byte before each.
typedef struct {
    uint32_t here[8], there[8], before_here, before_there;
} byte_words;

// Loads this thread's word, which must have pixels, and by value the one `offset` bytes away.
SK_INLINE byte_words load_words(const tile *t, row r, int64_t offset, int32_t count, bool aligned) {
    const sk_view *input = &t->batch->input;
    const uint32_t x = 32 * own_place(t);
    const char *pixels =
        t->plain ? input->data + r.index * input->strides[SK_Y] + ((uint32_t)segment_x(t) + x)
                 : pixel_address(t, input, r, segment_x(t)) + x;
    byte_words words;
    words.before_here = t->by_value ? byte_before(t, pixels) : 0;
    words.before_there = t->by_value ? byte_before(t, pixels + offset) : 0;
    if (aligned) {
        load_bytes(words.here, pixels, 32, !t->by_value, true);
        if (t->by_value) load_bytes(words.there, pixels + offset, 32, false, true);
    } else if (can_load_blocks(t, r, pixels, count) &&
               (!t->by_value || can_load_blocks(t, r, pixels + offset, count))) {
        load_bytes(words.here, pixels, count, !t->by_value, false);
        if (t->by_value) load_bytes(words.there, pixels + offset, count, false, false);
    } else {
        load_single_bytes(words.here, pixels, count);
        if (t->by_value) load_single_bytes(words.there, pixels + offset, count);
    }
    return words;
}

// A byte that is 0 or 255 has no bit that differs from the one below it.
SK_INLINE uint32_t bit_changes(uint32_t bytes) { return bytes ^ bytes << 1; }

// Most masks have only 0 and 1, or only 0 and 255.
SK_INLINE uint32_t see_values(const byte_words *words) {
    uint32_t any = words->before_here | words->before_there;
    UNROLL
    for (int i = 0; i < 8; i++) any |= words->here[i] | words->there[i];
    if (!(any & ~EACH_BYTE)) return any ? SEEN_1 : 0;
    if (!(any & FLAGS)) return SEEN_SEVERAL;
    uint32_t changes = bit_changes(words->before_here) | bit_changes(words->before_there);
    UNROLL
    for (int i = 0; i < 8; i++)
        changes |= bit_changes(words->here[i]) | bit_changes(words->there[i]);
    return changes & ~EACH_BYTE ? SEEN_SEVERAL : SEEN_255;
}

SK_INLINE packed pack_byte_words(const tile *t, byte_words words, int32_t count, bool diagonal) {
    const sk_rule *rule = &t->tiles->labelling.rule;
    packed masks = {0, 0, {~0u, ~0u, ~0u}, 0};
    masks.foreground = foreground_bytes(rule, words.here) & ~0u >> (32 - count);
    if (!t->by_value) return masks;

    masks.values_seen = t->tiles->zero_background ? see_values(&words) : SEEN_SEVERAL;
    if (masks.values_seen != SEEN_SEVERAL) { // then all foreground is equal
        masks.equal_west = sk_west_of(masks.foreground, words.before_here ? ~0u : 0);
        return masks;
    }
    GATHER_EQUAL(masks.equal_west, words.here[i], west_bytes(words.here, i, words.before_here));
    GATHER_EQUAL(masks.equal.straight, words.here[i], words.there[i]);
    if (!diagonal) return masks;
    GATHER_EQUAL(masks.equal.behind, words.here[i], west_bytes(words.there, i, words.before_there));
    GATHER_EQUAL(masks.equal.ahead, words.there[i], west_bytes(words.here, i, words.before_here));
    return masks;
}

// Packs this thread's word of a row, beside that of the row that lies `offset` bytes away.
SK_INLINE packed pack_bytes(const tile *t, row r, int64_t offset, bool diagonal) {
    const packed none = {0, 0, {0, 0, 0}, 0};
    if (t->plain && t->tiles->aligned_bytes)
        return has_word(t, r, own_place(t))
                   ? pack_byte_words(t, load_words(t, r, offset, 32, true), 32, diagonal)
                   : none;
    const int32_t left = segment_width(t, r) - 32 * (int32_t)own_place(t), count = SK_MIN(left, 32);
    return count > 0 ? pack_byte_words(t, load_words(t, r, offset, count, false), count, diagonal)
                     : none;
}
