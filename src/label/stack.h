// The shape of the work, as both back ends see it.
//
// Every image is a volume of depth x height x width. Its axes of length 1 are moved to the front,
// which changes neither neighbours nor C order. Rows are numbered through all planes.
#pragma once

#include "label/rule.h"

enum { SK_IMAGE, SK_Z, SK_Y, SK_X };

typedef struct {
    char *data;
    int64_t strides[4]; // in bytes, indexed by SK_IMAGE to SK_X
} sk_view;

// Images of one shape that are evenly spaced in memory.
typedef struct {
    int64_t count, depth, height, width;
    int64_t first_image; // how many images the earlier stacks hold
    sk_view input, output, intensity;
    uintptr_t readable_begin, readable_end; // the span of the input's array, for wide loads
    uint8_t wraps, borders; // bit SK_Z, SK_Y or SK_X is set if that axis is periodic, or has ends
    bool all_border;        // an image that is one pixel thin
    uint8_t axes[3];        // which of SK_Z, SK_Y and SK_X each of the caller's axes became
} sk_stack;

typedef enum {
    SK_WRITE_NOTHING,
    SK_WRITE_LABELS,
    SK_WRITE_FIRST_PIXELS,
    SK_WRITE_MASK,   // 1 in the components that are kept, and 0 elsewhere
    SK_WRITE_VALUES, // the input, with the dropped components set to the background
    SK_WRITE_HOLES,  // the components are of the background, and the holes among them are filled
    SK_WRITE_COMPRESSED
} sk_action;

// What holds for every stack of a call.
typedef struct {
    sk_rule rule, intensity_type;
    uint64_t background;        // its bits, for SK_WRITE_VALUES and SK_WRITE_HOLES
    uint64_t min_size, largest; // 0 keeps all
    uint64_t least_row;         // the size limit of a table with a row for each value
    uint64_t max_hole;
    sk_action action;
    uint32_t input_size, output_size, intensity_size; // of an element; 0 if there is no such array
    uint32_t reach; // along how many axes neighbours may differ: 1, 2 or 3
    bool by_value;
    bool one_value; // for SK_WRITE_HOLES: the foreground is a mask
    bool indirect;  // views point to skerry_image_descriptors
    bool alike;     // and those all have the stack's height and width
    bool moments;
} sk_settings;

SK_INLINE char *sk_row_address(const sk_view *view, int64_t image, int64_t z, int64_t y) {
    return view->data + image * view->strides[SK_IMAGE] + z * view->strides[SK_Z] +
           y * view->strides[SK_Y];
}

SK_INLINE bool sk_wraps(const sk_stack *stack, int axis) { return stack->wraps >> axis & 1; }

// Whether the row at (z, y) lies wholly on the image's border.
SK_INLINE bool sk_is_border_row(const sk_stack *stack, int64_t z, int64_t y) {
    return stack->all_border || (stack->borders >> SK_Z & 1 && (z == 0 || z == stack->depth - 1)) ||
           (stack->borders >> SK_Y & 1 && (y == 0 || y == stack->height - 1));
}

SK_INLINE bool sk_needs_areas(const sk_settings *settings) {
    return settings->min_size || settings->largest || settings->action == SK_WRITE_HOLES;
}

// The most runs that a row can hold.
SK_INLINE int64_t sk_row_runs(int64_t width, bool by_value) {
    return by_value ? width : (width + 1) / 2;
}

// Unsigned, so that one comparison finds a step off either end. Kernels with 32-bit run numbers
// never see a larger z or y.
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
