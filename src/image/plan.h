// A call's arrays as batches of images.
#pragma once

#include "image/batch.h"

// Sizes at which the back ends change method. Tests lower them, to reach every path with small
// inputs.
extern struct sk_image_tuning {
    uint64_t
        narrow_ids; // the most items that are numbered in 32 bits; kernels use the rest as marks
    int64_t strip_pixels; // less work than this is not worth another thread
    int64_t stream_bytes; // larger outputs bypass the CPU's caches, which they would only flush
    bool single_launch;   // whether small inputs are labelled by one kernel
} sk_image_tuning;

// Checked arrays: the caller's, parts of them, or copies in another location.
typedef struct {
    const skerry_array *lists[SKERRY_MAX_OPERANDS]; // NULL for an operand that is left out
    size_t count;                                   // of each list
    int32_t ndim;                                   // axes of an image; 0 means all of an array's
    uint32_t wrap;                                  // as the public options have it
    int per_axis;         // the operand that has a first axis of its own, or 0
    int channelled;       // or the one that has a last axis of its own
    bool outputs_to_come; // their strides may be any
} sk_operands;

static inline int sk_image_axes(const sk_operands *operands, const skerry_array *array) {
    return operands->ndim ? operands->ndim : array->ndim;
}

// How many images an array holds.
int64_t sk_count_images(const sk_operands *operands, const skerry_array *array);

// Bit n is set if axis n of an image is periodic. Bits past its axes name those that it lacks.
static inline uint32_t sk_periodic_axes(uint32_t wrap, int axes) {
    const uint32_t from_the_end = ~(UINT32_MAX >> axes);
    return (wrap & ~from_the_end) | wrap >> (32 - axes);
}

typedef struct {
    sk_image_batch *batches;
    size_t batch_count;
    int64_t images, pixels, largest_image;
    skerry_indirection indirect; // if so, views point to skerry_image_descriptors
    sk_image_batch only;         // spares the usual call an allocation
} sk_plan;

skerry_status sk_plan_create(sk_plan *plan, const sk_operands *operands);
skerry_status sk_plan_copy(sk_plan *copy, const sk_plan *plan);
void sk_plan_destroy(sk_plan *plan);

// The batch that holds an image of the call.
const sk_image_batch *sk_batch_of(const sk_plan *plan, int64_t image);

// For a later pass, which reads elements of `size` bytes that an earlier one has written.
sk_image_batch sk_with_input(const sk_image_batch *batch, const sk_view *input, uint32_t size);

// One image of a batch, as a batch of its own.
sk_image_batch sk_image_of(const sk_image_batch *batch, int64_t image);

// A view of scratch memory that holds all of a batch's pixels in C order.
sk_view sk_dense_view(const sk_image_batch *batch, void *data, int64_t size);

// A batch, with the images of the following ones that have its shape. A plan for outputs that are
// still to come may have more batches than the real one, so scratch is sized for these together.
// `*index` moves past them.
sk_image_batch sk_join_alike(const sk_plan *plan, size_t *index);
