// Regions between a block's axes and the whole image's, and tables made from packets of them.
#pragma once

#include "label/backends.h"
#include "label/blocks/packet.h"

// Turns regions that were measured in a block's stack into regions of the frame.
void sk_regions_to_frame(const sk_regions *regions, const sk_frame *frame, const sk_stack *stack,
                         const sk_box *box);

// Appends the regions in some packets of one image's rows, in the order of their labels and with
// the axes of the image's stack. `to` has room for them.
skerry_status sk_gather_rows(const skerry_packet *packets, size_t count, const sk_stack *stack,
                             int64_t image, sk_regions *to);
