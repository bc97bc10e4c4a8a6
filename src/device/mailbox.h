// Pinned memory through which a kernel hands the host a small result, while later kernels run on.
// A context has one open at a time on each GPU.
#pragma once

#include "device/gpu.h"

skerry_status sk_mailbox_open(const sk_queue *queue, size_t bytes, void **data);

// Marks the point in the stream by which the mailbox is written.
skerry_status sk_mailbox_post(const sk_queue *queue);

// Waits for that point.
skerry_status sk_mailbox_collect(const sk_queue *queue);

// A call that succeeds must have collected the mailbox, or waited. After a failure this waits. It
// passes `status` on.
skerry_status sk_mailbox_close(const sk_queue *queue, skerry_status status);
