// The two passes over one block.
#pragma once

#include "blocks/packet.h"
#include "blocks/pixels.h"
#include "image/operation.h"

// The arrays are at the site, and have the frame's number of axes.
typedef struct {
    sk_site site;
    const sk_frame *frame;
    sk_box box;
    const skerry_array *image, *output, *intensity; // the last two may be NULL
    size_t memory_limit;                            // 0 for none
} sk_block;

// For a checked request whose parameters are an sk_components, and an image of `ndim` axes that is
// not empty.
sk_frame sk_make_frame(const sk_request *request, int ndim, const int64_t *shape);

skerry_status sk_summarise_block(const sk_block *block, skerry_packet *summary);

// `rows` is made if the frame is measured.
skerry_status sk_finish_block(const sk_block *block, const sk_header *numbering,
                              skerry_packet *rows);

// The last three of an array's strides, where missing axes have 0.
void sk_three_strides(const skerry_array *array, int64_t strides[3]);
