// Work that goes through a table's rows. Other back ends measure the components and paint their
// labels into scratch. Then come the columns that need those, any selection, and the caller's
// output.
#pragma once

#include "select/selection.h"
#include "shapes/shapes.h"

typedef enum { SK_GIVES_LABELS, SK_GIVES_SIZES, SK_GIVES_CLEANED } sk_row_output;

typedef struct {
    const sk_backends *backends;  // NULL if a call needs none of this
    const sk_components *finding; // their parameters
    sk_row_output gives;
    sk_elements input;
    bool joins_classes; // they are given a mask of those that are listed
    sk_selection_of_rows selection;

    sk_shaping shaping;
    uint32_t output_size;
    bool has_table;
} sk_by_rows;

extern const sk_backends sk_by_rows_backends;

// Completes one that has its first members, and turns `finding` to its use.
skerry_status sk_set_up_by_rows(sk_request *request, sk_components *finding, sk_by_rows *asked);

// As sk_place_request, for one that may select.
skerry_status sk_place_selecting(skerry_context *context, const sk_request *request);
