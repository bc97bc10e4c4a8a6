// Turns pixels into masks.
#pragma once

#include "image/element.h"
#include "runs/cpu/simd_portable.h"
#include "runs/cpu/views.h"

// Marks the first `length` of every `period` pixels, counting from `lead` pixels before the image.
// `mask` holds just the chunk.
static void mark_stripes(sk_mask *mask, sk_range chunk, int64_t lead, int64_t period,
                         int64_t length) {
    const int64_t words = chunk.end - chunk.first, end = words * SK_WORD_PIXELS;
    int64_t phase = (chunk.first * SK_WORD_PIXELS + lead) % period;
    if (period < SK_WORD_PIXELS) {
        sk_mask pattern = sk_first_pixels(length);
        for (int64_t done = period; done < SK_WORD_PIXELS; done *= 2) pattern |= pattern << done;
        const int64_t advance = SK_WORD_PIXELS % (uint32_t)period;
        for (int64_t word = 0; word < words; word++) {
            mask[word] = pattern >> phase | pattern << (period - phase);
            phase += phase + advance < period ? advance : advance - period;
        }
        return;
    }
    memset(mask, 0, words * sizeof *mask);
    for (int64_t stripe = -phase; stripe < end; stripe += period) {
        const uint64_t stop = SK_MAX(SK_MIN(stripe + length, end), 0);
        for (uint64_t pixel = SK_MAX(stripe, 0); pixel < stop;
             pixel = (pixel | (SK_WORD_PIXELS - 1)) + 1)
            mask[pixel / SK_WORD_PIXELS] |= sk_first_pixels((int64_t)(stop - pixel))
                                            << pixel % SK_WORD_PIXELS;
    }
}

// The same as equal_to_earlier, for a word that would read beyond an end of the image.
static __attribute__((noinline)) sk_mask equal_at_end(const sk_image *image, int64_t word,
                                                      int64_t distance) {
    const int64_t size = image->labelling->input_size, start = word * SK_WORD_PIXELS;
    const int64_t first = SK_MAX(start, distance);
    const int64_t count = SK_MIN(start + SK_WORD_PIXELS, image->pixels) - first;
    if (count <= 0) return 0;
    char own[SK_WORD_PIXELS * sizeof(uint64_t)], earlier[sizeof own];
    memcpy(own, image->elements + first * size, count * size);
    memcpy(earlier, image->elements + (first - distance) * size, count * size);
    return (equal_bits(own, earlier, size) & sk_first_pixels(count)) << (first - start);
}

// The pixels of a word that equal the one `distance` before them.
SK_INLINE sk_mask equal_to_earlier(const sk_image *image, int64_t word, int64_t distance,
                                   uint32_t size) {
    const int64_t first = word * SK_WORD_PIXELS;
    if (__builtin_expect(first < distance || first + SK_WORD_PIXELS > image->pixels, false))
        return equal_at_end(image, word, distance);
    const char *own = image->elements + first * size;
    return equal_bits(own, own - distance * size, size);
}

SK_INLINE sk_mask foreground_of(const sk_rule *rule, const char *elements, uint32_t size) {
    const sk_mask flip = rule->inside ? 0 : SK_FULL_MASK;
    if (size == 1 || !rule->infinity)
        return in_range_bits(elements, rule->low, rule->span, false, size) ^ flip;
    const sk_mask chosen = in_range_bits(elements, rule->low, rule->span, true, size) ^ flip;
    const sk_mask numbers =
        in_range_bits(elements, rule->sign - rule->infinity, 2 * rule->infinity, true, size);
    return rule->takes_nan ? chosen | ~numbers : chosen & numbers;
}

// Checks that some packed words have only the sample's value.
SK_INLINE void check_sample(const sk_image *image, const char *elements, sk_range words,
                            sk_mask valid, uint32_t size) {
    const sk_mask *foreground = image->masks.foreground;
    const sk_mask flip = image->samples_background ? valid : 0;
    int64_t sample = *image->sample;
    for (int64_t word = words.first; sample == SK_NO_SAMPLE && word < words.end; word++) {
        if (foreground[word] == flip) continue;
        const int64_t own = word * SK_WORD_PIXELS + lowest_bit_index(foreground[word] ^ flip);
        if (atomic_compare_exchange_strong(image->sample, &sample, own)) sample = own;
    }
    if (sample < 0) return;
    const uint64_t value = sk_load_bits(image->elements + sample * size, size);
    sk_mask others = 0;
    for (int64_t word = words.first; word < words.end; word++, elements += SK_WORD_PIXELS * size)
        others |= (foreground[word] ^ flip) & ~in_range_bits(elements, value, 0, false, size);
    if (others) *image->sample = SK_SEVERAL_VALUES;
}

// `elements` are those of whole words. `valid` marks the pixels of each that are in the image.
SK_INLINE void pack_words(const sk_image *image, const char *elements, sk_range words,
                          sk_mask valid, uint32_t size) {
    const uint32_t ahead = 1024 * (1 + size); // the processor does not prefetch across pages
    const sk_rule rule = image->labelling->rule;
    const sk_masks masks = image->masks;
    const bool compares = image->compares;
    for (int64_t word = words.first; word < words.end; word++) {
        const char *own = elements + (word - words.first) * SK_WORD_PIXELS * size;
        for (uint32_t line = 0; line < size; line++)
            __builtin_prefetch((const void *)((uintptr_t)own + ahead + 64 * line));
        const sk_mask foreground = foreground_of(&rule, own, size) & valid;
        masks.foreground[word] = foreground;
        if (!compares) continue;
#pragma GCC unroll 3
        for (int axis = SK_X; axis >= SK_Z; axis--)
            if (masks.joined[axis])
                masks.joined[axis][word] =
                    foreground & equal_to_earlier(image, word, masks.steps[axis], size);
    }
    if (image->sample) check_sample(image, elements, words, valid, size);
}

static void pack_elements(const sk_image *image, const char *elements, sk_range words,
                          sk_mask valid) {
    SK_WITH_CONSTANT_SIZE(image->labelling->input_size, pack_words, image, elements, words, valid);
}

static void pack_chunk(const sk_image *image, sk_range chunk) {
    _Alignas(64) char buffer[SK_CHUNK_PIXELS * sizeof(uint64_t)];
    const int64_t size = image->labelling->input_size, word_bytes = SK_WORD_PIXELS * size;
    if (!image->elements) {
        const sk_view view = SK_SIZED(sk_buffer_view)(image, buffer, chunk.first, size);
        SK_SIZED(sk_copy_pixels)(image, &view, &image->batch->input, chunk, size);
    }
    const char *elements = image->elements ? image->elements + chunk.first * word_bytes : buffer;
    const sk_range whole = {chunk.first, SK_MIN(chunk.end, image->pixels / SK_WORD_PIXELS)};
    pack_elements(image, elements, whole, SK_FULL_MASK);
    if (whole.end == chunk.end) return;
    const int64_t rest = image->pixels % SK_WORD_PIXELS;
    memmove(buffer, elements + (whole.end - whole.first) * word_bytes, rest * size);
    pack_elements(image, buffer, (sk_range){whole.end, chunk.end}, sk_first_pixels(rest));
}

// Settles which pixels continue a run. `previous` is the foreground of the word before.
static void find_runs(const sk_image *image, sk_range chunk, sk_mask previous) {
    const sk_mask *foreground = image->masks.foreground, *firsts = image->masks.firsts[SK_X];
    sk_mask *restrict joined = image->masks.joined[SK_X];
    const sk_mask first = image->compares ? joined[chunk.first] : foreground[chunk.first];
    joined[chunk.first] =
        first & ~firsts[chunk.first] & sk_west_of(foreground[chunk.first], previous);
    for (int64_t word = chunk.first + 1; word < chunk.end; word++)
        joined[word] = (image->compares ? joined[word] : foreground[word]) & ~firsts[word] &
                       sk_west_of(foreground[word], foreground[word - 1]);
}

static void pack(const sk_image *image, sk_range words) {
    const sk_masks *masks = &image->masks;
    sk_mask previous = SK_LAST_PIXEL; // another thread may still be packing the word before
    SK_FOR_EACH_CHUNK(chunk, words) {
        for (int axis = SK_Y; axis <= SK_X; axis++)
            if (masks->firsts[axis])
                mark_stripes(masks->firsts[axis] + chunk.first, chunk, 0, masks->steps[axis - 1],
                             masks->steps[axis]);
        pack_chunk(image, chunk);
        if (image->sample && *image->sample == SK_SEVERAL_VALUES) return;
        find_runs(image, chunk, previous);
        previous = masks->foreground[chunk.end - 1];
    }
}
