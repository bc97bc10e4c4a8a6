// A batch whose labels have been painted into scratch or listed, for passes that follow its table's
// rows.
#pragma once

#include "image/batch.h"
#include "image/labelled_run.h"

// Vectors reach so many labels beyond either end.
enum { SK_LABEL_MARGIN = 64 };

typedef struct {
    sk_image_batch batch;
    const uint32_t *labels;     // in C order, through all images
    const uint64_t *first_rows; // of each image, within the batch; NULL if there is only one
    // For one plane on the host, or else NULL. Outlines then need no labels.
    const sk_labelled_run *runs;
    size_t run_count;
} sk_painted;

// A line is a row of pixels. They are numbered through all planes and images.
typedef struct {
    uint64_t index;
    int64_t image, z, y;
} sk_scanline;

SK_INLINE uint64_t sk_scanline_count(const sk_image_batch *batch) {
    return batch->count * batch->depth * batch->height;
}

SK_INLINE sk_scanline sk_scanline_at(const sk_image_batch *batch, uint64_t index) {
    const uint64_t plane = index / (uint64_t)batch->height, image = plane / (uint64_t)batch->depth;
    const sk_scanline line = {index, (int64_t)image, (int64_t)(plane - image * batch->depth),
                              (int64_t)(index - plane * batch->height)};
    return line;
}

SK_INLINE const uint32_t *sk_labels_of(const sk_painted *painted, const sk_scanline *line) {
    return painted->labels + line->index * painted->batch.width;
}

SK_INLINE uint64_t sk_row_of_label(const sk_painted *painted, const sk_scanline *line,
                                   uint32_t label) {
    return (painted->first_rows ? painted->first_rows[line->image] : 0) + label - 1;
}
