// Run-length codes: the back ends find the changes, and the host writes their text.
#pragma once

#include "image/ragged.h"
#include "ops/rle/changes.h"

typedef struct {
    sk_classing classing;
    const skerry_nesting *nesting;
} sk_encoding;

// Makes a part of the codes of some images of a plan, from all their changes in order.
skerry_status sk_encode(const sk_encoding *asked, const sk_plan *plan, int64_t first_image,
                        int64_t images, const sk_records *changes, sk_records *part);

skerry_status sk_rle_on_host(sk_host_task *task);
skerry_status sk_rle_on_gpu(sk_gpu_task *task);
