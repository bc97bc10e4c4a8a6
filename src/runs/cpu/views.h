// Moves the pixels of views with any strides to and from C order.
#pragma once

#include "runs/cpu/image.h"

// A view of a buffer that holds the image's pixels in C order, from word `first` on.
sk_view SK_SIZED(sk_buffer_view)(const sk_image *image, void *buffer, int64_t first, int64_t size);

void SK_SIZED(sk_copy_pixels)(const sk_image *image, const sk_view *to, const sk_view *from,
                              sk_range words, int64_t size);

// Whether the input has to be copied as a whole, rather than read where it is or chunk by chunk.
bool SK_SIZED(sk_needs_copy)(const sk_image_batch *batch, const sk_labelling *labelling);

// Fills the image's `copy`.
skerry_status SK_SIZED(sk_copy_input)(const sk_image *image);
