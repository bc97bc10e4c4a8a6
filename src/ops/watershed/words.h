// The watershed's steps on the CPU that visit every pixel, a word of 32 at a time.
#pragma once

#include "core/cpu.h"
#include "ops/watershed/merging.h"

typedef void sk_word_step(const sk_terrain *t, uint64_t first_word, uint64_t end_word);

typedef struct {
    sk_word_step *read, *descend, *find_bottoms, *find_shores, *paint;
} sk_word_steps;

SK_DECLARE_VARIANTS(const sk_word_steps, sk_watershed_steps);
