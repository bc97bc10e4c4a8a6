// Outlines: the parameters, and the back ends.
#pragma once

#include "image/ragged.h"
#include "ops/label/label.h"

typedef struct {
    sk_label_steps steps;
    bool centres;
    const skerry_nesting *nesting;
} sk_outlining;

skerry_status sk_outline_on_host(sk_host_task *task);
skerry_status sk_outline_on_gpu(sk_gpu_task *task);
