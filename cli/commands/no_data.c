// Keeping no-data pixels empty.
#include "commands/no_data.h"

#include <stdlib.h>
#include <string.h>

void undo_on_no_data(const settings *asked, const job_image *image) {
    if (!image->hidden) return;
    const size_t size = skerry_type_size(image->output.type);
    const bool is_mask = !is_by_value(asked);
    for (int64_t i = 0, pixels = image_pixels(image); i < pixels; i++)
        if (image->hidden[i] == HIDDEN_NO_DATA)
            set_bits_at(image->output.data, size, i,
                        is_mask ? 0 : bits_at(image->input.data, size, i));
}

// The input keeps its own values, for the table. So a filled pixel becomes foreground by taking the
// value of the last one that was.
static void fill_from_mask(const job_image *image, const uint8_t *before, const uint8_t *after) {
    const size_t size = skerry_type_size(image->input.type);
    const int64_t pixels = image_pixels(image);
    const uint8_t *first = memchr(before, 1, pixels);
    if (!first) return;
    for (int64_t i = 0, last = first - before; i < pixels; i++) {
        if (before[i])
            last = i;
        else if (after[i])
            set_bits_at(image->input.data, size, i, bits_at(image->input.data, size, last));
    }
}

// An input with hidden pixels is never the mapped file itself, so it can be written to.
bool fill_around_no_data(const image_batch *call, const job_image *image) {
    const settings *asked = call->asked;
    const skerry_array *input = &image->input;
    const skerry_label_options rule =
        foreground_rule(asked, image, call->options.label.execution.threads);
    skerry_clean_options options = {rule, asked->labelling.fill_holes};
    options.label.wrap = asked->labelling.wrap;
    options.label.values = asked->labelling.values;
    options.label.value_count = asked->labelling.value_count;

    const bool by_value = is_by_value(asked);
    const int64_t pixels = image_pixels(image);
    const size_t bytes = pixels * (by_value ? skerry_type_size(input->type) : 2); // or two masks
    uint8_t *after = allocate(bytes, 1);
    if (!after) return false;
    job_image filled = *image;
    filled.output =
        (skerry_array){after, by_value ? input->type : SKERRY_BOOL, input->ndim, input->shape};
    const bool done =
        explain_status(skerry_clean(call->context, input, &filled.output, 1, &options), asked,
                       image) &&
        (by_value || make_mask(call->context, rule, input, after + pixels));
    if (done) {
        undo_on_no_data(asked, &filled);
        if (by_value)
            memcpy(input->data, after, bytes);
        else
            fill_from_mask(image, after + pixels, after);
    }
    free(after);
    return done;
}
