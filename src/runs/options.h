// The options of every operation that finds components: those of skerry_label_options.
#pragma once

#include "image/operation.h"
#include "runs/labelling.h"

extern const sk_option sk_labelling_options[];

typedef struct {
    uint64_t bits;
    bool exists; // the images' type can hold it
} sk_background;

// Whether all values but the background count as one.
bool sk_is_binary(const skerry_label_options *options);

// Checks them against a request's arrays. `output_size` is left for the caller.
skerry_status sk_check_labelling(sk_request *request, const skerry_label_options *options,
                                 sk_labelling *labelling, sk_background *background);
