// Turns pixels into masks. This is the only step that knows the element type and the strides.
#pragma once

#include "label/cpu/canvas.h"
#include "label/cpu/simd_portable.h"

// Rows are handled in chunks, so that temporaries stay small however wide the image is.
enum { CHUNK_WORDS = 32, CHUNK_PIXELS = CHUNK_WORDS * SK_WORD_PIXELS, PAGE_BYTES = 4096 };

typedef struct {
    _Alignas(64) char bytes[64 + CHUNK_PIXELS * sizeof(uint64_t)];
} key_buffer;

// Calls STEP(..., size) with a constant size.
#define WITH_CONSTANT_SIZE(size, STEP, ...)                                                        \
    switch (size) {                                                                                \
    case 1: STEP(__VA_ARGS__, 1); break;                                                           \
    case 2: STEP(__VA_ARGS__, 2); break;                                                           \
    case 4: STEP(__VA_ARGS__, 4); break;                                                           \
    default: STEP(__VA_ARGS__, 8);                                                                 \
    }

static void gather_keys(const sk_canvas *canvas, const char *row, int64_t x, int64_t words,
                        char *restrict keys) {
    const int64_t stride = canvas->stack->input.strides[SK_X], size = canvas->settings->input_size;
    const int64_t first = x ? -1 : 0,
                  end = SK_MIN(canvas->stack->width - x, words * SK_WORD_PIXELS);
    const uint64_t sign = canvas->settings->rule.infinity ? canvas->settings->rule.sign : 0;
    const char *from = row + x * stride;
    memset(keys - size, 0, size);
    memset(keys + end * size, 0, (words * SK_WORD_PIXELS - end) * size);
#define GATHER_STRIDED(type, step)                                                                 \
    for (int64_t i = first; i < end; i++) {                                                        \
        const type bits = *(const type *)(from + i * (step));                                      \
        ((type *)keys)[i] =                                                                        \
            SK_FLOAT_KEY(bits, (type)sign); /* with no sign, the bits themselves */                \
    }
#define GATHER(type)                                                                               \
    if (stride == sizeof(type)) {                                                                  \
        GATHER_STRIDED(type, (int64_t)sizeof(type))                                                \
    } else {                                                                                       \
        GATHER_STRIDED(type, stride)                                                               \
    }
    WITH_ELEMENT_TYPE(size, GATHER)
}

// The keys of a chunk's pixels, and of the one before. Those outside the row are arbitrary.
// Contiguous integers are read where they are, if that stays within the array and the pages that
// the row touches.
SK_INLINE const char *chunk_keys(const sk_canvas *canvas, sk_row row, int64_t first_word,
                                 int64_t words, key_buffer *buffer) {
    const sk_stack *stack = canvas->stack;
    const int64_t size = canvas->settings->input_size, x = first_word * SK_WORD_PIXELS;
    const char *pixels = sk_pixels_of(canvas, &stack->input, row);
    const uintptr_t start = (uintptr_t)pixels + x * size;
    const uintptr_t begin = start - (canvas->settings->by_value ? size : 0),
                    end = start + words * SK_WORD_PIXELS * size;
    const uintptr_t row_last = (uintptr_t)pixels + stack->width * size - 1;
    const bool mapped = begin >= stack->readable_begin && end <= stack->readable_end &&
                        begin / PAGE_BYTES >= (uintptr_t)pixels / PAGE_BYTES &&
                        (end - 1) / PAGE_BYTES <= row_last / PAGE_BYTES;
    if (stack->input.strides[SK_X] == size && !canvas->settings->rule.infinity && mapped)
        return (const char *)start;
    gather_keys(canvas, pixels, x, words, buffer->bytes + 64);
    return buffer->bytes + 64;
}

SK_INLINE void pack_words(const sk_settings *settings, const char *keys, int64_t words,
                          sk_mask *restrict foreground, sk_mask *restrict changes, uint32_t size) {
    const sk_rule rule = settings->rule;
    const sk_mask flip = rule.inside ? 0 : SK_FULL_MASK;
    for (int64_t i = 0; i < words; i++)
        foreground[i] = in_range_bits(keys + i * 64 * size, rule.low, rule.span, size) ^ flip;
    for (int64_t i = 0; rule.infinity && size > 1 && i < words; i++) {
        const sk_mask numbers =
            in_range_bits(keys + i * 64 * size, rule.sign - rule.infinity, 2 * rule.infinity, size);
        foreground[i] = rule.takes_nan ? foreground[i] | ~numbers : foreground[i] & numbers;
    }
    for (int64_t i = 0; settings->by_value && i < words; i++)
        changes[i] =
            foreground[i] & ~equal_bits(keys + i * 64 * size, keys + i * 64 * size - size, size);
}

SK_INLINE void pack_row(const sk_canvas *canvas, sk_row row, key_buffer *buffer) {
    const sk_settings *settings = canvas->settings;
    const size_t offset = row.index * canvas->row_bytes;
    sk_mask narrow_foreground = 0, narrow_starts = 0;
    sk_mask *foreground =
        sk_is_narrow(canvas) ? &narrow_foreground : (sk_mask *)(canvas->foreground + offset);
    sk_mask *starts = sk_is_narrow(canvas) ? &narrow_starts : (sk_mask *)(canvas->starts + offset);
    for (int64_t first = 0; first < canvas->words; first += CHUNK_WORDS) {
        const int64_t words = SK_MIN(CHUNK_WORDS, canvas->words - first);
        const char *keys = chunk_keys(canvas, row, first, words, buffer);
        WITH_CONSTANT_SIZE(settings->input_size, pack_words, settings, keys, words,
                           foreground + first, starts + first)
    }
    const int64_t last = canvas->words - 1;
    foreground[last] &= sk_first_pixels(canvas->stack->width - last * SK_WORD_PIXELS);
    if (settings->by_value) {
        starts[last] &= foreground[last];
        starts[0] |= foreground[0] & 1;
    }
    if (!sk_is_narrow(canvas)) return;
    canvas->foreground[offset] = (uint8_t)narrow_foreground;
    if (settings->by_value) canvas->starts[offset] = (uint8_t)narrow_starts;
}

// For each word, where a row's pixels equal the other row's, in each of the ways that they touch.
SK_INLINE void compare_words(const char *here, const char *there, int64_t words, bool diagonal,
                             sk_contacts *restrict equal, uint32_t size) {
    for (int64_t i = 0; i < words; i++, here += 64 * size, there += 64 * size) {
        equal[i].straight = equal_bits(here, there, size);
        equal[i].behind = diagonal ? equal_bits(here, there - size, size) : 0;
        equal[i].ahead = diagonal ? equal_bits(here - size, there, size) : 0;
    }
}
