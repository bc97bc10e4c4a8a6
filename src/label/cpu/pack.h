// Turns pixels into masks. This is the only step that knows the element type and the strides.
#pragma once

#include "label/cpu/canvas.h"
#include "label/cpu/simd_portable.h"
#include "label/number.h"

// Rows are handled in chunks, so that temporaries stay small however wide the image is.
enum { CHUNK_WORDS = 16, CHUNK_PIXELS = CHUNK_WORDS * SK_WORD_PIXELS, PAGE_BYTES = 4096 };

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

// Contiguous integers can be read where they are, if that stays within the array and the pages that
// the row touches.
static const char *fetch_keys(const sk_canvas *canvas, const char *row, int64_t x, int64_t words,
                              key_buffer *buffer) {
    const sk_stack *stack = canvas->stack;
    const int64_t size = canvas->settings->input_size;
    const uintptr_t start = (uintptr_t)row + x * size,
                    row_last = (uintptr_t)row + stack->width * size - 1;
    const uintptr_t begin = start - (canvas->settings->by_value ? size : 0),
                    end = start + words * SK_WORD_PIXELS * size;
    const bool mapped = begin >= stack->readable_begin && end <= stack->readable_end &&
                        begin / PAGE_BYTES >= (uintptr_t)row / PAGE_BYTES &&
                        (end - 1) / PAGE_BYTES <= row_last / PAGE_BYTES;
    if (stack->input.strides[SK_X] == size && !canvas->settings->rule.infinity && mapped)
        return (const char *)start;
    gather_keys(canvas, row, x, words, buffer->bytes + 64);
    return buffer->bytes + 64;
}

// The keys of a chunk's pixels, and of the one before. Those outside the row are arbitrary.
SK_INLINE const char *chunk_keys(const sk_canvas *canvas, sk_row row, int64_t first_word,
                                 int64_t words, key_buffer *buffer) {
    const int64_t word_bytes = SK_WORD_PIXELS * (int64_t)canvas->settings->input_size;
    const uintptr_t start = canvas->keys_begin +
                            row.index * canvas->stack->width * canvas->settings->input_size +
                            first_word * word_bytes;
    if (start > canvas->keys_begin && start + words * word_bytes <= canvas->keys_end)
        return (const char *)start;
    return fetch_keys(canvas, sk_pixels_of(canvas, &canvas->stack->input, row),
                      first_word * SK_WORD_PIXELS, words, buffer);
}

typedef enum {
    PACK_MASK,
    PACK_VALUES,
    PACK_ONE_VALUE // by value, on the assumption that the foreground has one, which is checked
} packing;

typedef struct {
    bool any;
    uint64_t first_key;
    sk_mask previous; // the foreground of the last word
    sk_mask others;   // not 0 once the assumption has failed
} values_seen;

// `valid` marks the pixels of the last word that are in the row. `*any` gains the foreground.
SK_INLINE void pack_words(const sk_rule *rule, const char *keys, int64_t words, sk_mask valid,
                          sk_mask *restrict foreground, sk_mask *restrict starts,
                          sk_mask *restrict any, values_seen *restrict values, packing kind,
                          uint32_t size) {
    // The processor's own prefetching stops while a row is being linked.
    enum { PREFETCH_BYTES = 3072 };
    const uint64_t low = rule->low, span = rule->span, infinity = size > 1 ? rule->infinity : 0;
    const sk_mask flip = rule->inside ? 0 : SK_FULL_MASK;
    for (int64_t i = 0; i < words; i++, keys += 64 * size) {
        for (uint32_t line = 0; line < size; line++)
            __builtin_prefetch((const void *)((uintptr_t)keys + PREFETCH_BYTES + 64 * line));
        sk_mask mask = in_range_bits(keys, low, span, size) ^ flip;
        if (infinity) {
            const sk_mask numbers = in_range_bits(keys, rule->sign - infinity, 2 * infinity, size);
            mask = rule->takes_nan ? mask | ~numbers : mask & numbers;
        }
        *any |= foreground[i] = mask &= i == words - 1 ? valid : SK_FULL_MASK;
        if (kind == PACK_VALUES) starts[i] = mask & ~equal_bits(keys, keys - size, size);
        if (kind != PACK_ONE_VALUE) continue;
        starts[i] = mask & ~sk_west_of(mask, values->previous);
        values->previous = mask;
        if (!values->any && mask)
            *values =
                (values_seen){true, sk_load_bits(keys + lowest_bit_index(mask) * size, size), mask};
        values->others |= mask & ~in_range_bits(keys, values->first_key, 0, size);
    }
}

// Returns whether the row has any foreground.
SK_INLINE bool pack_row(const sk_canvas *canvas, sk_row row, key_buffer *buffer,
                        values_seen *values, packing kind, uint32_t size) {
    const size_t offset = row.index * canvas->row_bytes;
    sk_mask narrow_foreground = 0, narrow_starts = 0, any = 0;
    sk_mask *foreground =
        sk_is_narrow(canvas) ? &narrow_foreground : (sk_mask *)(canvas->foreground + offset);
    sk_mask *starts = sk_is_narrow(canvas) ? &narrow_starts : (sk_mask *)(canvas->starts + offset);
    for (int64_t first = 0; first < canvas->words; first += CHUNK_WORDS) {
        const int64_t words = SK_MIN(CHUNK_WORDS, canvas->words - first);
        const sk_mask valid =
            sk_first_pixels(canvas->stack->width - (first + words - 1) * SK_WORD_PIXELS);
        const char *keys = chunk_keys(canvas, row, first, words, buffer);
        WITH_CONSTANT_SIZE(size, pack_words, &canvas->settings->rule, keys, words, valid,
                           foreground + first, starts + first, &any, values, kind)
    }
    if (kind != PACK_MASK) starts[0] |= foreground[0] & 1;
    if (sk_is_narrow(canvas)) {
        canvas->foreground[offset] = (uint8_t)narrow_foreground;
        if (kind != PACK_MASK) canvas->starts[offset] = (uint8_t)narrow_starts;
    }
    return any;
}
