// Choosing components by their rows of the table: `keep`, `values`, and then the size filters.
#pragma once

#include "image/operation.h"
#include "runs/components.h"
#include "select/spans.h"

// The options `keep`, `values` and `channel_names`.
extern const sk_option sk_selection_options[];

// All zero selects nothing.
typedef struct {
    const skerry_label_options *options;
    sk_choice choice;
    bool grouped; // `largest` acts on each value by itself
} sk_selection_of_rows;

// For an operation that has no table: begins the measuring that its options may need.
skerry_status sk_begin_selection(const sk_request *request, const skerry_label_options *options,
                                 sk_components *components);

// Checks the options, and has the measuring work out the columns that they name. The components'
// own choice does all of the work if it can, and otherwise moves to `selection`.
skerry_status sk_set_up_selection(const skerry_label_options *options, bool is_needed,
                                  sk_components *components, sk_selection_of_rows *selection);

// Whether a condition is on the index of an image, which a part of a call does not know.
bool sk_keeps_by_image(const skerry_label_options *options);

void sk_list_classes(const skerry_label_options *options, skerry_type type, sk_classes *classes);

// Gives each row its size if it stays, and otherwise 0.
skerry_status sk_select_rows(const sk_selection_of_rows *selection, const sk_measuring *measuring,
                             const sk_plan *plan, const sk_records *regions, uint64_t *sizes);

// Whether labels are to number the rows of a table that has one for each value.
static inline bool sk_paints_values(const sk_components *components) {
    return components->measuring.unconnected && components->labelling.output_size;
}
