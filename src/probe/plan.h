// Deciding which copies a call of skerry_bandwidth measures.
#pragma once

#include "probe/transfer.h"
#include "skerry.h"

typedef enum {
    SK_WITHIN_HOST,
    SK_HOST_TO_DEVICE,
    SK_DEVICE_TO_HOST,
    SK_BOTH_WAYS,
    SK_WITHIN_DEVICE,
    SK_BETWEEN_DEVICES,
    SK_ROUTES
} sk_route;

extern const char *const sk_route_names[];
extern const char *const sk_memory_names[]; // by sk_buffer_kind; NULL for device memory

// One kind of copy, to be measured at each size.
typedef struct {
    sk_route route;
    sk_buffer_kind memory; // at the host's end; SK_BUFFER_DEVICE if there is none
    bool latency;
    const sk_gpu_facts *gpus, *peer; // `gpu_count` that run at once; the target between devices
    size_t gpu_count;
    size_t largest_size;
} sk_series;

// The routes and kinds of memory that the options ask for, as bits. Bit SK_ROUTES is latency.
typedef struct {
    unsigned routes, memory;
} sk_wishes;

// Checks the options, apart from `device`.
skerry_status sk_read_wishes(const skerry_bandwidth_options *options, sk_wishes *wishes);

// Lists the series in the order of the report, and returns their number. `series` may be NULL.
size_t sk_plan_series(const skerry_bandwidth_options *options, const sk_wishes *wishes, bool host,
                      const sk_gpu_facts *gpus, size_t gpu_count, sk_series *series);

// `flows` has room for two for each GPU of the series, or for one.
sk_transfer sk_series_transfer(const sk_series *series, sk_flow *flows);

// The size of the series' row `index`, or 0 after the last.
size_t sk_series_size(const sk_series *series, const skerry_bandwidth_options *options,
                      size_t index);
