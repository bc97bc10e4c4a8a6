// Compressing: numbers the values of runs, which need no links.
#pragma once

#include "image/backends.h"
#include "runs/labelling.h"

typedef struct {
    sk_labelling labelling;
    // For a GPU, as the public options have them.
    uint32_t *counts32;
    bool by_first_pixel;
} sk_compressing;

skerry_status sk_compress_on_host(sk_host_task *task);
skerry_status sk_compress_on_host_wide(sk_host_task *task);
skerry_status sk_compress_on_gpu(sk_gpu_task *task);
skerry_status sk_compress_workspace(const sk_plan *plan, const void *parameters, size_t *bytes);
