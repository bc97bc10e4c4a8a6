// The two passes over one block.
#pragma once

#include "blocks/local_labels.h"
#include "image/operation.h"

// For a checked request whose parameters are an sk_components, and an image of `ndim` axes that is
// not empty.
sk_frame sk_make_frame(const sk_request *request, int ndim, const int64_t *shape);

// Without a numbering it gives the summary. With one it writes any labels, and gives the rows if
// the frame is measured.
skerry_status sk_pass_over_block(const sk_block *block, const sk_header *numbering,
                                 skerry_packet *result);
