// Labelling one image of a batch on the CPU.
#pragma once

#include "core/context.h"
#include "label/backends.h"

typedef struct {
    skerry_context *context;
    const sk_plan *plan;
    const sk_stack *stack;
    int64_t image;  // within the stack
    int threads;    // with 1, the context's pool is left alone, so many images can run at once
    bool streaming; // whether the output should bypass the caches
    sk_scratch *scratch;
    uint64_t components; // result
    sk_regions regions;  // result, if the request has a table
} sk_image_task;

// The wide form numbers runs in 64 bits.
skerry_status sk_label_image(sk_image_task *task);
skerry_status sk_label_image_wide(sk_image_task *task);
