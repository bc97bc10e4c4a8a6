// The shape of the work, as every back end sees it.
//
// Every image is a volume of depth x height x width. Its axes of length 1 are moved to the front,
// which changes neither neighbours nor C order. Rows are numbered through all planes.
#pragma once

#include "core/index.h"
#include "skerry.h"

enum { SK_IMAGE, SK_Z, SK_Y, SK_X };

// The first two operands of every operation.
enum { SK_INPUT, SK_OUTPUT };

// With at most this many pixels, the sum of x * x fits in 128 bits.
#define SK_MAX_PIXELS ((int64_t)1 << 42)

typedef struct {
    char *data;
    int64_t strides[4]; // in bytes, indexed by SK_IMAGE to SK_X
} sk_view;

// Images of one shape that are evenly spaced in memory.
typedef struct {
    int64_t count, depth, height, width;
    int64_t first_image; // how many images the earlier batches hold
    union {
        sk_view views[SKERRY_MAX_OPERANDS]; // zero for an operand that is left out
        struct {
            sk_view input, output;
        };
    };
    int64_t axis_stride;                    // along an operand's own axis
    uintptr_t readable_begin, readable_end; // the span of the input's array, for wide loads
    uint8_t wraps, borders; // bit SK_Z, SK_Y or SK_X is set if that axis is periodic, or has ends
    bool all_border;        // an image that is one pixel thin
    uint8_t axes[3];        // which of SK_Z, SK_Y and SK_X each of the caller's axes became, or 0
} sk_image_batch;

SK_INLINE int64_t sk_image_pixels(const sk_image_batch *batch) {
    return batch->depth * batch->height * batch->width;
}

SK_INLINE int64_t sk_axis_length(const sk_image_batch *batch, int axis) {
    return axis == SK_X ? batch->width : axis == SK_Y ? batch->height : batch->depth;
}

// The lengths of a 2D image as the caller has them: a batch has turned one column into a row.
typedef struct {
    int32_t height, width;
} sk_plane_shape;

SK_INLINE sk_plane_shape sk_plane_shape_of(const sk_image_batch *batch) {
    const sk_plane_shape plane = {(int32_t)sk_axis_length(batch, batch->axes[0]),
                                  (int32_t)sk_axis_length(batch, batch->axes[1])};
    return plane;
}

SK_INLINE char *sk_row_address(const sk_view *view, int64_t image, int64_t z, int64_t y) {
    return view->data + image * view->strides[SK_IMAGE] + z * view->strides[SK_Z] +
           y * view->strides[SK_Y];
}

// Whether each image of a view is one block of memory in C order.
SK_INLINE bool sk_is_dense(const sk_image_batch *batch, const sk_view *view, int64_t size) {
    return view->strides[SK_X] == size &&
           (batch->height == 1 || view->strides[SK_Y] == batch->width * size) &&
           (batch->depth == 1 || view->strides[SK_Z] == batch->height * batch->width * size);
}

SK_INLINE int sk_axis_count(const sk_image_batch *batch) {
    return 1 + (batch->axes[1] != 0) + (batch->axes[2] != 0);
}

SK_INLINE bool sk_wraps(const sk_image_batch *batch, int axis) { return batch->wraps >> axis & 1; }

// Whether the row at (z, y) lies wholly on the image's border.
SK_INLINE bool sk_is_border_row(const sk_image_batch *batch, int64_t z, int64_t y) {
    return batch->all_border || (batch->borders >> SK_Z & 1 && (z == 0 || z == batch->depth - 1)) ||
           (batch->borders >> SK_Y & 1 && (y == 0 || y == batch->height - 1));
}

// Unsigned, so that one comparison finds a step off either end. Kernels with 32-bit indices never
// see a larger z or y.
#if defined(SK_KERNEL_CODE) && !defined(SK_WIDE_IDS)
typedef uint32_t sk_coordinate;
#else
typedef uint64_t sk_coordinate;
#endif

// Moves a coordinate that is off by one into 0..length-1, if the axis is periodic.
SK_INLINE bool sk_wrap_into(sk_coordinate *coordinate, int64_t length, bool periodic,
                            bool *wrapped) {
    const bool outside = *coordinate >= (sk_coordinate)length;
    if (outside) *coordinate = *coordinate == (sk_coordinate)length ? 0 : (sk_coordinate)length - 1;
    *wrapped |= outside;
    return !outside | periodic;
}
