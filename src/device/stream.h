// Streams and events of Skerry's own, and access between GPUs. Calls act on the GPU whose queue is
// open. Those that release something accept NULL, and leave the error message alone.
#pragma once

#include "device/gpu.h"

// The new stream does not synchronise with the default one.
skerry_status sk_stream_create(CUstream *stream);

// Waits for the stream's work, so that its buffers may be released.
void sk_stream_destroy(CUstream stream);

skerry_status sk_event_create(CUevent *event);
void sk_event_destroy(CUevent event);

// The event must come from the queue's GPU.
skerry_status sk_event_record(const sk_queue *queue, CUevent event);

// Later work on the queue waits for the event, which may come from any GPU.
skerry_status sk_event_await(const sk_queue *queue, CUevent event);

// The time between two events of one GPU that have both happened.
skerry_status sk_event_seconds(CUevent first, CUevent second, double *seconds);

// Lets the queue's GPU reach another's memory. Other libraries share the setting, so `granted`
// receives the peer's context only if this call changed it, for sk_peer_revoke to undo.
skerry_status sk_peer_grant(int peer, CUcontext *granted);
void sk_peer_revoke(CUcontext granted);
