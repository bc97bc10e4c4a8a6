// Labels for --instances, whose table comes without any.
//
// The input alone will not do, since holes may have been filled and pieces dropped. So its
// components are labelled, and each finds the row of its value.
#include "commands/instances.h"

#include <stdlib.h>

// Doubles cannot tell all 64-bit integers apart.
static int compare_values(const skerry_column *left, int64_t i, const skerry_column *right,
                          int64_t k) {
    double a, b;
    load_doubles(&a, left->data, left->type, i, 1);
    load_doubles(&b, right->data, right->type, k, 1);
    if (a != b || type_kind(left->type) == 'f') return (a > b) - (a < b);
    const size_t size = skerry_type_size(left->type);
    const uint64_t own = bits_at(left->data, size, i), other = bits_at(right->data, size, k);
    return (own > other) - (own < other);
}

// Rows rise by value. Gives 0 for a value whose row was dropped.
static int32_t find_row(const skerry_column *rows, int64_t first, int64_t count,
                        const skerry_column *pieces, int64_t piece) {
    for (int64_t low = 0, high = count; low < high;) {
        const int64_t middle = (low + high) / 2;
        const int order = compare_values(pieces, piece, rows, first + middle);
        if (!order) return (int32_t)middle + 1;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return 0;
}

static bool renumber(const settings *asked, const job_image *image, int64_t count,
                     const measurements *pieces) {
    int32_t *numbers = allocate(pieces->table.rows + 1, sizeof *numbers);
    if (!numbers) return false;
    const skerry_column *rows = find_column(image->measured, "value"),
                        *values = find_column(pieces, "value");
    *numbers = 0;
    for (int64_t i = 0; i < pieces->table.rows; i++)
        numbers[i + 1] =
            is_by_value(asked) ? find_row(rows, image->first_row, count, values, i) : count > 0;
    int32_t *labels = image->output.data;
    for (int64_t i = 0, pixels = image_pixels(image); i < pixels; i++)
        labels[i] = numbers[labels[i]];
    free(numbers);
    return true;
}

bool number_instances(const image_batch *call, skerry_measure_options options) {
    // These filters have acted on whole rows.
    options = (skerry_measure_options){options.label};
    options.label.min_size = 0;
    options.label.keep_count = 0;
    options.label.channel_names = NULL;
    if (!options.label.fill_holes) options.label.values = NULL, options.label.value_count = 0;
    bool done = true;
    for (size_t i = 0; done && i < call->count; i++) {
        const job_image *image = call->images[i];
        measurements *pieces = create_measurements(&image->input, &options);
        if (!pieces) return false;
        const skerry_status status = skerry_measure(call->context, &image->input, &image->output, 1,
                                                    NULL, &pieces->table, &options);
        done = !pieces->out_of_memory && explain_status(status, call->asked, image) &&
               renumber(call->asked, image, call->counts[i], pieces);
        release_measurements(pieces);
    }
    return done;
}
