// The whole image, a box of it, and the box's lines.
//
// Axes are the caller's, after enough of length 1 to make three. Pixels are known by their index in
// the whole image. A line is a stretch of consecutive pixels that lies in the box: one of its rows,
// or one of its planes if it is as wide as the image, or all of it if it is as high too.
#pragma once

#include "runs/components.h"

// What every block of one image agrees on.
typedef struct {
    uint64_t signature; // of the rest, whose padding rules out comparing bytes
    int64_t shape[3];
    sk_labelling labelling;
    sk_measuring measuring; // for any image; it has intensities or moments only if `measured`
    skerry_type type;
    int32_t ndim;
    uint32_t wrap; // bit n makes axis n periodic
    bool measured;
} sk_frame;

typedef struct {
    int64_t first[3], end[3];
} sk_box;

// Face 2n lies at the box's first index along axis n, and face 2n + 1 at its last.
enum { SK_FACES = 6 };

static inline int64_t sk_box_length(const sk_box *box, int axis) {
    return box->end[axis] - box->first[axis];
}

static inline int64_t sk_box_pixels(const sk_box *box) {
    return sk_box_length(box, 0) * sk_box_length(box, 1) * sk_box_length(box, 2);
}

static inline bool sk_box_spans(const sk_frame *frame, const sk_box *box, int axis) {
    return sk_box_length(box, axis) == frame->shape[axis];
}

// Whether another box lies beyond the face.
static inline bool sk_face_is_open(const sk_frame *frame, const sk_box *box, int face) {
    const int axis = face / 2;
    if (frame->wrap >> axis & 1) return !sk_box_spans(frame, box, axis);
    return face % 2 ? box->end[axis] < frame->shape[axis] : box->first[axis] > 0;
}

// The axes along which a face's rows follow each other, and along which they run.
static inline int sk_face_down(int face) { return face / 2 == 0; }
static inline int sk_face_across(int face) { return face / 2 == 2 ? 1 : 2; }

static inline int64_t sk_rows_a_line(const sk_frame *frame, const sk_box *box) {
    if (!sk_box_spans(frame, box, 2)) return 1;
    return sk_box_length(box, 1) * (sk_box_spans(frame, box, 1) ? sk_box_length(box, 0) : 1);
}

static inline int64_t sk_line_count(const sk_frame *frame, const sk_box *box) {
    return sk_box_length(box, 0) * sk_box_length(box, 1) / sk_rows_a_line(frame, box);
}

// The first pixel of a line, by its number in the box.
static inline uint64_t sk_line_start(const sk_frame *frame, const sk_box *box, int64_t line) {
    const int64_t row = line * sk_rows_a_line(frame, box), height = sk_box_length(box, 1);
    const int64_t z = box->first[0] + row / height, y = box->first[1] + row % height;
    return (z * frame->shape[1] + y) * frame->shape[2] + box->first[2];
}

// The first pixel of the line that holds one of the box's pixels.
static inline uint64_t sk_start_of_line(const sk_frame *frame, const sk_box *box, uint64_t pixel) {
    const uint64_t width = frame->shape[2], plane = frame->shape[1] * width;
    if (!sk_box_spans(frame, box, 2)) return pixel - pixel % width + box->first[2];
    if (!sk_box_spans(frame, box, 1)) return pixel - pixel % plane + box->first[1] * width;
    return box->first[0] * plane;
}
