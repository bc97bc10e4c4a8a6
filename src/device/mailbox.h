// Pinned memory through which a kernel hands the host a small result, while later kernels run on.
// A context has one for each GPU, so a call must have collected it, or waited, before it returns.
#pragma once

#include "device/gpu.h"

skerry_status sk_mailbox_open(const sk_queue *queue, size_t bytes, void **data);

// Marks the point in the stream by which the mailbox is written.
skerry_status sk_mailbox_post(const sk_queue *queue);

// Waits for that point.
skerry_status sk_mailbox_collect(const sk_queue *queue);
