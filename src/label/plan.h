// A checked call, and its arrays as stacks.
#pragma once

#include "label/stack.h"
#include "skerry.h"

// Sizes at which the back ends change method. Tests lower them, to reach every path with small
// inputs.
extern struct sk_label_tuning {
    uint64_t narrow_ids;  // the most runs that are numbered in 32 bits; the rest of the range marks
                          // a GPU's links within a tile
    int64_t strip_pixels; // less work than this is not worth another thread
    int64_t stream_bytes; // larger outputs bypass the CPU's caches, which they would only flush
    bool single_launch;   // whether small inputs are labelled by one kernel
} sk_label_tuning;

// One public call. The first group of members is its arguments; sk_check_request fills the rest.
typedef struct {
    const skerry_array *images, *outputs, *intensities; // the last two may be NULL
    size_t count;
    const skerry_label_options *options;
    const skerry_measure_options *measuring; // NULL without a table
    skerry_table *table;
    int64_t fill_holes;
    uint32_t *counts32;
    bool by_first_pixel;
    sk_action action; // SK_WRITE_VALUES stands for any cleaning
    bool sizing;      // only the workspace's size is wanted, and there are no outputs

    sk_settings settings;
    skerry_location location; // of the caller's arrays
    int32_t ndim;             // axes of an image; with a table they all agree
    int64_t image_count;
    uint64_t label_limit; // the largest label that the output holds
} sk_request;

skerry_status sk_check_request(sk_request *request);

typedef struct {
    const sk_request *request;
    sk_settings settings;
    sk_stack *stacks;
    size_t stack_count;
    int64_t pixels, largest_image;
    uint64_t most_labels; // that any one image could need
    sk_stack only;        // spares the usual call an allocation
} sk_plan;

// The arrays are the request's, or copies of them in another location.
skerry_status sk_plan_create(sk_plan *plan, const sk_request *request, const skerry_array *images,
                             const skerry_array *outputs, const skerry_array *intensities);
void sk_plan_destroy(sk_plan *plan);

// Turns the plan for cleaning into the plan that fills the holes of its output.
void sk_plan_holes(sk_plan *plan);

// The stack that holds an image of the batch.
const sk_stack *sk_stack_of(const sk_plan *plan, int64_t image);

// Fails if an image has more components than its output can number.
skerry_status sk_check_count(const sk_plan *plan, int64_t image, uint64_t components);

static inline int64_t sk_image_pixels(const sk_stack *stack) {
    return stack->depth * stack->height * stack->width;
}

// Bit n is set if axis n of an image is periodic. Bits past its axes name those that it lacks.
static inline uint32_t sk_periodic_axes(const skerry_label_options *options, int axes) {
    const uint32_t from_the_end = ~(UINT32_MAX >> axes);
    return (options->wrap & ~from_the_end) | options->wrap >> (32 - axes);
}

// How many trailing axes of `array` make one image.
static inline int sk_image_axes(const skerry_array *array, const skerry_label_options *options) {
    return options->ndim ? options->ndim : array->ndim;
}
