// Labelling with the steps that may come first: filling holes, and then splitting.
#pragma once

#include "ops/clean/clean.h"
#include "ops/watershed/watershed.h"

// It starts with an sk_components, which is all that a plain call needs.
typedef struct {
    sk_watershed splitting;
    sk_cleaning filling; // into a copy, which the later steps read
} sk_label_steps;

static inline bool sk_has_early_steps(const sk_label_steps *steps) {
    return steps->filling.fills || steps->splitting.flooding.of_distances;
}

extern const sk_backends sk_label_steps_backends;
