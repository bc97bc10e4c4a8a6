// What the stages that find components are told.
#pragma once

#include "image/rule.h"
#include "runs/choice.h"

typedef struct {
    sk_rule rule;
    sk_choice choice;
    uint32_t input_size, output_size; // of an element; 0 if there is no output
    uint32_t connectivity; // along how many axes neighbours may differ; 0 leaves runs unlinked
    bool by_value;
} sk_labelling;

// The most runs that a row can hold.
SK_INLINE int64_t sk_row_runs(int64_t width, bool by_value) {
    return by_value ? width : (width + 1) / 2;
}
