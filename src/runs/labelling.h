// What the stages that find components are told.
#pragma once

#include "image/element.h"
#include "runs/choice.h"

// What tables and `largest` take for a component's value: an element at its first pixel.
typedef struct {
    sk_rule type;
    uint32_t size;
    bool grouped; // `largest` acts on each value by itself
} sk_values;

// The view that has them, if the input is only something that was made from them.
enum { SK_VALUES = 3 };

typedef struct {
    sk_rule rule;
    sk_choice choice;
    uint32_t input_size, output_size; // of an element; 0 if there is no output
    uint32_t connectivity; // along how many axes neighbours may differ; 0 leaves runs unlinked
    bool by_value;
    sk_values values; // zero if they are the input's
} sk_labelling;

SK_INLINE sk_values sk_values_of(const sk_labelling *labelling) {
    const sk_values own = {labelling->rule, labelling->input_size, labelling->by_value};
    return labelling->values.size ? labelling->values : own;
}

SK_INLINE uint64_t sk_value_at(const sk_values *values, const char *element) {
    return sk_canonical(&values->type, sk_load_bits(element, values->size));
}

// The most runs that a row can hold.
SK_INLINE int64_t sk_row_runs(int64_t width, bool by_value) {
    return by_value ? width : (width + 1) / 2;
}
