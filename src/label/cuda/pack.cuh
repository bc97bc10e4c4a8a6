// Turns a tile's pixels into masks. This is the only step that knows the element type and strides.
#pragma once

#include "label/cuda/tile.cuh"

// The last two are for labelling by value.
typedef struct {
    uint32_t foreground, equal_west, equal_up;
} packed;

// ---- Contiguous bytes, four at a time. A flag is the top bit of a byte. ----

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
    uintptr_t begin = t->stack->readable_begin, end = t->stack->readable_end;
    if (t->indirect) {
        const skerry_image_descriptor *image = descriptor_of(&t->stack->input, r);
        const int64_t height = t->job->settings.alike ? t->stack->height : image->height;
        begin = (uintptr_t)image->data;
        end = begin + (height - 1) * SK_MAX(image->row_stride, 0) + row_width(t, r);
    }
    return ((uintptr_t)pixels & ~(uintptr_t)15) >= begin &&
           (((uintptr_t)pixels + count + 15) & ~(uintptr_t)15) <= end;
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

SK_INLINE packed pack_bytes(const tile *t, const char *pixels, const char *up, int32_t count,
                            bool aligned) {
    const sk_rule *rule = &t->job->settings.rule;
    const uint32_t low = (uint8_t)rule->low * EACH_BYTE, span = (uint8_t)rule->span * EACH_BYTE;
    uint32_t bytes[8], differs;
    packed masks = {0, 0, 0};
    load_bytes(bytes, pixels, count, !t->by_value, aligned);
    if (low | span)
        GATHER_FLAGS(masks.foreground, flag_outside(bytes[i], low, span));
    else
        GATHER_FLAGS(masks.foreground, flag_nonzero(bytes[i]));
    if (rule->inside) masks.foreground = ~masks.foreground;
    if (!t->by_value) return masks;

    const uint32_t previous = own_place(t) ? (uint32_t)(uint8_t)pixels[-1] << 24 : 0;
    GATHER_FLAGS(differs,
                 flag_nonzero(bytes[i] ^ funnel_right(i ? bytes[i - 1] : previous, bytes[i], 24)));
    masks.equal_west = ~differs;
    uint32_t above[8];
    load_bytes(above, up, count, false, aligned);
    GATHER_FLAGS(differs, flag_nonzero(bytes[i] ^ above[i]));
    masks.equal_up = ~differs;
    return masks;
}

// ---- Any type and stride, one element at a time. ----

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

// `size` is a constant, or 0 for elements that may be misaligned.
SK_INLINE uint64_t load_element(const sk_settings *settings, const char *element, uint32_t size) {
    return size == 2   ? *(const uint16_t *)element
           : size == 4 ? *(const uint32_t *)element
           : size == 8 ? *(const uint64_t *)element
                       : sk_load_bits(element, settings->input_size);
}

// Packs 8 groups of 4 pixels, which begin at `first` and lie `step` apart in a segment of `width`.
SK_INLINE packed pack_groups(const tile *t, const char *segment, const char *up, int32_t width,
                             int32_t first, int32_t step, uint32_t size) {
    const sk_settings *settings = &t->job->settings;
    const uint32_t bytes = size ? size : settings->input_size;
    const int64_t stride = t->stack->input.strides[SK_X];
    packed masks = {0, 0, 0};
    NO_UNROLL
    for (int32_t group = 0, x = first; group < 8 && x < width; group++, x += step) {
        uint64_t own[4], above[4], west = 0;
        if (t->by_value) west = load_element(settings, segment + SK_MAX(x - 1, 0) * stride, size);
        UNROLL
        for (int i = 0; i < 4; i++) {
            const int64_t offset = SK_MIN(x + i, width - 1) * stride;
            own[i] = load_element(settings, segment + offset, size);
            above[i] = t->by_value ? load_element(settings, up + offset, size) : 0;
        }
        packed nibbles = {0, 0, 0};
        UNROLL
        for (int i = 0; i < 4; i++) {
            const uint64_t key = sk_key(&settings->rule, own[i], bytes);
            nibbles.foreground |= sk_is_foreground(&settings->rule, own[i], bytes) << i;
            if (!t->by_value) continue;
            nibbles.equal_west |= (key == sk_key(&settings->rule, i ? own[i - 1] : west, bytes))
                                  << i;
            nibbles.equal_up |= (key == sk_key(&settings->rule, above[i], bytes)) << i;
        }
        masks.foreground |= nibbles.foreground << 4 * group;
        masks.equal_west |= nibbles.equal_west << 4 * group;
        masks.equal_up |= nibbles.equal_up << 4 * group;
    }
    return masks;
}

// Packs this thread's word. `equal_west` means nothing for the segment's first pixel, nor does
// `equal_up` without `has_up`.
SK_INLINE packed pack_word(const tile *t, row r, bool has_up) {
    const sk_view *input = &t->stack->input;
    if (t->plain && t->job->aligned_bytes) {
        packed masks = {0, 0, 0};
        const char *pixels = input->data + r.index * input->strides[SK_Y] +
                             ((uint32_t)segment_x(t) + 32 * own_place(t));
        if (has_word(t, r, own_place(t)))
            masks = pack_bytes(t, pixels, pixels - (has_up ? input->strides[SK_Y] : 0), 32, true);
        return masks;
    }
    const uint32_t size = t->job->settings.input_size;
    const int32_t width = segment_width(t, r), x = 32 * (int32_t)own_place(t),
                  count = SK_MIN(width - x, 32);
    const char *segment = width ? pixel_address(t, input, r, segment_x(t)) : input->data,
               *up = segment;
    if (t->by_value && has_up && width)
        up -= t->indirect ? descriptor_of(input, r)->row_stride : input->strides[SK_Y];

    const bool bytes = size == 1 && input->strides[SK_X] == 1;
    packed masks = {0, 0, 0};
    if (bytes && count <= 0) return masks;
    if (bytes && can_load_blocks(t, r, segment + x, count) &&
        (!t->by_value || can_load_blocks(t, r, up + x, count))) {
        masks = pack_bytes(t, segment + x, up + x, count, false);
    } else {
        // The lanes of a full-width segment read neighbouring groups, so that their loads coalesce.
        const bool together = !bytes && is_full_width(t);
        const int32_t first = together ? x / 8 : x, step = together ? 32 : 4;
        const bool aligned =
            !(((uintptr_t)segment | (uintptr_t)up | input->strides[SK_X]) & (size - 1));
        if (aligned && size == 2)
            masks = pack_groups(t, segment, up, width, first, step, 2);
        else if (aligned && size == 4)
            masks = pack_groups(t, segment, up, width, first, step, 4);
        else if (aligned && size == 8)
            masks = pack_groups(t, segment, up, width, first, step, 8);
        else
            masks = pack_groups(t, segment, up, width, first, step, 0);
        if (together) masks.foreground = transpose_nibbles(masks.foreground, own_place(t));
        if (together && t->by_value) {
            masks.equal_west = transpose_nibbles(masks.equal_west, own_place(t));
            masks.equal_up = transpose_nibbles(masks.equal_up, own_place(t));
        }
    }
    masks.foreground &= sk_first_pixels(count);
    return masks;
}

// The pixels that start a run by value.
SK_INLINE uint32_t value_starts(const tile *t, const packed *masks) {
    return masks->foreground & (~masks->equal_west | !own_place(t));
}

// Keeps the bits of `mask` at which the pixels of two words, given by their addresses, are equal.
SK_INLINE uint32_t keep_equal(const tile *t, uint32_t mask, const char *here, const char *there) {
    const int64_t stride = t->stack->input.strides[SK_X];
    for (uint32_t rest = mask; rest; rest &= rest - 1) {
        const int64_t offset = lowest_bit_index(rest) * stride;
        if (!same_value(&t->job->settings, here + offset, there + offset)) mask ^= rest & -rest;
    }
    return mask;
}

// Keeps the contacts between this thread's words of two rows at which the values are equal. The
// straight ones may have been checked already.
SK_INLINE sk_contacts keep_equal_contacts(const tile *t, sk_contacts contacts, row here, row there,
                                          bool straight) {
    if (!(contacts.behind | contacts.ahead | (straight ? contacts.straight : 0))) return contacts;
    const sk_view *input = &t->stack->input;
    const int64_t x = segment_x(t) + 32 * own_place(t), stride = input->strides[SK_X];
    const char *own = pixel_address(t, input, here, x), *other = pixel_address(t, input, there, x);
    if (straight) contacts.straight = keep_equal(t, contacts.straight, own, other);
    contacts.behind = keep_equal(t, contacts.behind, own, other - stride);
    contacts.ahead = keep_equal(t, contacts.ahead, own - stride, other);
    return contacts;
}
