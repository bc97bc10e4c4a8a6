// Turns contiguous bytes into masks, four at a time. A flag is the top bit of a byte.
#pragma once

#include "runs/cuda/words.cuh"

#define FLAGS 0x80808080u
#define EACH_BYTE 0x01010101u

SK_INLINE uint32_t flag_nonzero(uint32_t bytes) {
    return (((bytes & ~FLAGS) + ~FLAGS) | bytes) & FLAGS;
}

// Flags the bytes outside low..low + span, both repeated in every byte. The top bits are set aside,
// so that nothing carries from one byte to the next.
SK_INLINE uint32_t flag_outside(uint32_t bytes, uint32_t low, uint32_t span) {
    const uint32_t offset = ((bytes | FLAGS) - (low & ~FLAGS)) ^ ((bytes ^ ~low) & FLAGS);
    const uint32_t carries = (offset & ~FLAGS) + (~span & ~FLAGS);
    return ((offset & ~span) | ((offset | ~span) & carries)) & FLAGS;
}

// Sets `mask` to one bit for each of the 32 flags that `flags`, an expression of i, gives.
#define GATHER_FLAGS(mask, flags)                                                                  \
    do {                                                                                           \
        uint32_t eighths[4] = {0, 0, 0, 0};                                                        \
        UNROLL                                                                                     \
        for (int i = 0; i < 8; i++)                                                                \
            eighths[i / 2] = dot_bytes(flags, 0x08040201u << i % 2 * 4, eighths[i / 2]);           \
        (mask) = (eighths[0] >> 7) + (eighths[1] << 1) + (eighths[2] << 9) + (eighths[3] << 17);   \
    } while (0)

// Whether the aligned 16-byte blocks around `count` bytes lie within the row's array.
SK_INLINE bool can_load_blocks(const tile *t, row r, const char *pixels, int32_t count) {
    uintptr_t begin = t->batch->readable_begin, end = t->batch->readable_end;
    if (t->indirect) {
        const skerry_image_descriptor *image = descriptor_of(&t->batch->input, r);
        const int64_t height = t->tiles->alike ? t->batch->height : image->height;
        begin = (uintptr_t)image->data;
        end = begin + (height - 1) * SK_MAX(image->row_stride, 0) + row_width(t, r);
    }
    return ((uintptr_t)pixels & ~(uintptr_t)15) >= begin &&
           (((uintptr_t)pixels + count + 15) & ~(uintptr_t)15) <= end;
}

// For the words at the very ends of an array. Each byte moves the others up by one place.
SK_INLINE void load_single_bytes(uint32_t bytes[8], const char *pixels, int32_t count) {
    uint64_t a = 0, b = 0, c = 0, d = 0;
    NO_UNROLL
    while (count--) {
        d = d << 8 | c >> 56;
        c = c << 8 | b >> 56;
        b = b << 8 | a >> 56;
        a = a << 8 | (uint8_t)pixels[count];
    }
    const uint64_t longs[4] = {a, b, c, d};
    UNROLL
    for (int i = 0; i < 8; i++) bytes[i] = (uint32_t)(longs[i / 2] >> i % 2 * 32);
}

// Loads `count` bytes, 1 to 32, from any address.
SK_INLINE void load_bytes(uint32_t bytes[8], const char *pixels, int32_t count, bool once,
                          bool aligned) {
    const int32_t offset = aligned ? 0 : (int32_t)((uintptr_t)pixels & 15);
    const uint4 *blocks = (const uint4 *)(pixels - offset), zero = {0, 0, 0, 0};
    const uint4 a = once ? load_once(blocks) : blocks[0];
    const uint4 b = offset + count <= 16 ? zero : once ? load_once(blocks + 1) : blocks[1];
    uint32_t all[12] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
    if (offset) {
        const uint4 c = offset + count <= 32 ? zero : once ? load_once(blocks + 2) : blocks[2];
        all[8] = c.x, all[9] = c.y, all[10] = c.z, all[11] = c.w;
        UNROLL
        for (int i = 0; i < 10; i++) all[i] = offset & 8 ? all[i + 2] : all[i];
        UNROLL
        for (int i = 0; i < 9; i++) all[i] = offset & 4 ? all[i + 1] : all[i];
        UNROLL
        for (int i = 0; i < 8; i++) all[i] = funnel_right(all[i], all[i + 1], offset % 4 * 8);
    }
    UNROLL
    for (int i = 0; i < 8; i++) bytes[i] = all[i];
}

// The byte before the word, as the last of four.
SK_INLINE uint32_t byte_before(const tile *t, const char *pixels) {
    return own_place(t) ? (uint32_t)(uint8_t)pixels[-1] << 24 : 0;
}

// The left neighbours of four bytes.
SK_INLINE uint32_t west_bytes(const uint32_t bytes[8], int i, uint32_t before) {
    return funnel_right(i ? bytes[i - 1] : before, bytes[i], 24);
}

#define GATHER_EQUAL(mask, a, b)                                                                   \
    do {                                                                                           \
        GATHER_FLAGS(mask, flag_nonzero((a) ^ (b)));                                               \
        (mask) = ~(mask);                                                                          \
    } while (0)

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

SK_INLINE uint32_t foreground_bytes(const sk_rule *rule, const uint32_t bytes[8]) {
    const uint32_t low = (uint8_t)rule->low * EACH_BYTE, span = (uint8_t)rule->span * EACH_BYTE;
    uint32_t outside;
    if (low | span)
        GATHER_FLAGS(outside, flag_outside(bytes[i], low, span));
    else
        GATHER_FLAGS(outside, flag_nonzero(bytes[i]));
    return rule->inside ? ~outside : outside;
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
