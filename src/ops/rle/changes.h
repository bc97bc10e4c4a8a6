// Where a mask's class changes, going down its columns from left to right.
#pragma once

#include "image/batch.h"
#include "image/element.h"

typedef struct {
    sk_rule rule;
    uint32_t size;
    bool instances;
} sk_classing;

// 0 is the background, and the class before an image's first pixel.
SK_INLINE uint64_t sk_class_of_bits(const sk_classing *classing, uint64_t bits, uint32_t size) {
    if (classing->instances) return sk_canonical(&classing->rule, bits);
    return sk_is_foreground(&classing->rule, bits, size);
}

SK_INLINE uint64_t sk_class_of(const sk_classing *classing, const char *pixel, uint32_t size) {
    return sk_class_of_bits(classing, sk_load_bits(pixel, size), size);
}

typedef struct {
    uint64_t class_bits;
    uint32_t position, image;
} sk_change;

// One image of a batch, with the caller's axes.
typedef struct {
    const char *pixels;
    int64_t height, width, down, across; // the last two are strides
} sk_columns_of_pixels;

SK_INLINE sk_columns_of_pixels sk_columns_of(const sk_image_batch *batch, int64_t image) {
    const sk_plane_shape plane = sk_plane_shape_of(batch);
    const bool is_turned = plane.width != batch->width;
    const sk_columns_of_pixels columns = {sk_row_address(&batch->input, image, 0, 0), plane.height,
                                          plane.width,
                                          batch->input.strides[is_turned ? SK_X : SK_Y],
                                          batch->input.strides[is_turned ? SK_Y : SK_X]};
    return columns;
}

SK_INLINE const char *sk_pixel_at(const sk_columns_of_pixels *columns, int64_t y, int64_t x) {
    return columns->pixels + y * columns->down + x * columns->across;
}

SK_INLINE uint64_t sk_class_before(const sk_classing *classing, const sk_columns_of_pixels *columns,
                                   int64_t y, int64_t x, uint32_t size) {
    if (!y && !x) return 0;
    return sk_class_of(classing, sk_pixel_at(columns, (y ? y : columns->height) - 1, x - !y), size);
}
