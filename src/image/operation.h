// What an operation is, and one call of it.
#pragma once

#include "image/backends.h"
#include "image/options.h"

typedef struct sk_request sk_request;

typedef struct {
    skerry_operation about;
    const sk_option *options[4]; // lists of its options beside those that all have
    bool in_place;               // the main output may be the very array that is the image
    bool takes_indirect;         // arrays
    bool counts_alone;           // with counts, the main output may be left out

    // Checks the options and the types, once the arrays have passed. Fills the request's zeroed
    // `parameters`, which are all that the back ends get, and states the results.
    size_t parameter_size;
    skerry_status (*check)(sk_request *request);

    const sk_backends *backends;
    // A guess of the seconds that one host thread takes for each pixel of these images. One with a
    // ragged result needs none, since it runs on one device.
    double (*cost)(const void *parameters, const skerry_array *images);
    // Optional: a way to run that takes the place of sk_place_request, and may call it.
    skerry_status (*place)(skerry_context *context, const sk_request *request);

    // With a table: names its columns as skerry_measure_columns does, and fills it from records on
    // the host. `queue` is needed only for a table on a GPU, and `counts` is NULL or on the host.
    void (*list_columns)(const sk_request *request, skerry_column *columns, size_t *count);
    skerry_status (*fill_table)(const sk_request *request, const sk_plan *plan, sk_records *records,
                                int64_t *counts, const sk_queue *queue);
} sk_operation;

struct sk_request {
    const sk_operation *operation;
    const skerry_call *call;
    const sk_image_options *options; // never NULL
    void *parameters;
    bool results_to_come; // the call may lack its outputs and its table

    // What the checks of the arrays find.
    sk_operands operands;
    skerry_location location;
    int64_t images, pixels, largest_image;
    uint32_t axis_counts; // bit n is set if an image has n axes
    int64_t channels;     // of the operand that has them

    // What the operation's check completes.
    skerry_type types[SKERRY_MAX_OPERANDS]; // 0 for an operand that is neither given nor asked for
    sk_results results;
    bool table_needs_host; // a GPU cannot fill this one itself
};

// The memory of `request->parameters` lasts until the function that uses this returns.
#define SK_REQUEST(call)                                                                           \
    sk_begin_request(call,                                                                         \
                     __builtin_alloca(((const sk_operation *)(call)->operation)->parameter_size))
sk_request sk_begin_request(const skerry_call *call, void *parameters);

skerry_status sk_check_request(sk_request *request);

// For an operation's check. The first is for an output that numbers things from 1.
skerry_status sk_choose_label_type(sk_request *request);
skerry_status sk_require_type(sk_request *request, int operand, skerry_type type);
skerry_status sk_require_planes(const sk_request *request);

// Fails if an image of the call has a greater count than its output can hold.
skerry_status sk_check_count(const sk_request *request, int64_t image, uint64_t count);

static inline skerry_access sk_access_of(const sk_request *request, int operand) {
    return request->operation->about.roles[operand].written ? SKERRY_WRITE : SKERRY_READ;
}
