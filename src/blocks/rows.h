// Regions between a block's axes and the whole image's, and tables made from packets of them.
#pragma once

#include "blocks/packet.h"
#include "image/backends.h"

// Turns regions that were measured in a block's batch into regions of the frame.
void sk_regions_to_frame(const sk_records *regions, const sk_frame *frame,
                         const sk_image_batch *batch, const sk_box *box);

// Appends the regions in some packets of one image's rows, in the order of their labels and with
// the axes of the image's batch. `to` has room for them.
skerry_status sk_gather_rows(const skerry_packet *packets, size_t count,
                             const sk_image_batch *batch, int64_t image, sk_records *to);
