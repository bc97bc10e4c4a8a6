// The watershed's steps on the CPU that use vectors. A lane has the width of a key.
#pragma once

#include "core/cpu.h"
#include "ops/watershed/descent.h"

// For the pixels of some words of the terrain's masks.
typedef void sk_word_step(const sk_terrain *t, uint64_t first_word, uint64_t end_word);

typedef struct {
    sk_word_step *read, *descend;
} sk_word_steps;

SK_DECLARE_VARIANT(const sk_word_steps, sk_watershed_steps, 32);
SK_DECLARE_VARIANT(const sk_word_steps, sk_watershed_steps, 64);
extern const sk_word_steps sk_watershed_steps_wide_32, sk_watershed_steps_wide_64;

SK_INLINE uint32_t sk_pixels_in_word(const sk_terrain *t, uint64_t word) {
    return (uint32_t)SK_MIN(t->pixels - 32 * word, 32);
}
