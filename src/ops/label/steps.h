// Labelling with the steps that may come first, filling holes and then splitting, and those that
// may follow its rows.
#pragma once

#include "ops/clean/clean.h"
#include "ops/watershed/watershed.h"

// It starts with an sk_components, which is all that a plain call needs.
typedef struct {
    sk_watershed splitting;
    sk_cleaning filling; // into a copy, which the later steps read
    sk_by_rows by_rows;  // which runs those steps, if it has back ends
    bool paints_scratch; // uint32 labels, for another operation
} sk_label_steps;

// Whether a checked request cannot be cut into blocks.
static inline bool sk_needs_whole_images(const sk_request *request) {
    const skerry_label_options *options = (const void *)request->options;
    const sk_label_steps *steps = request->parameters;
    return sk_reshapes(options) || sk_selects(options) || steps->by_rows.backends;
}

// The first has all steps, and the second those up to labelling.
extern const sk_backends sk_label_steps_backends, sk_early_steps_backends;
