// What can be said of a transfer without running it. These read only its flows' endpoints.
#pragma once

#include "os/host.h"
#include "probe/transfer.h"

// The bytes that copies of `size` count for. One within a device reads and writes the same memory,
// and so counts twice, as the memory's rating does.
double sk_transfer_bytes(const sk_transfer *transfer, size_t size);

// The sum of the rated speeds of the flows' paths, in bytes a second, or NaN.
double sk_transfer_peak(const sk_transfer *transfer);

// 1 if a cache can serve such copies, 0 if none can, or SK_UNKNOWN.
int sk_transfer_in_cache(const sk_transfer *transfer, size_t size, const sk_host_facts *host);

// The largest size whose buffers fit the free memory, and the default size for a headline figure.
skerry_status sk_transfer_limits(const sk_transfer *transfer, const sk_host_facts *host,
                                 size_t *largest, size_t *headline);
