// The two back ends, and what they hand back.
#pragma once

#include "device/gpu.h"
#include "label/columns.h"
#include "label/plan.h"

// Regions in host memory, in the order of images and labels. Release `data` with free().
typedef struct {
    void *data;
    size_t count;
} sk_regions;

// Also compresses. `counts` is NULL or in host memory. `regions` is filled if the request has a
// table.
skerry_status sk_label_on_cpu(skerry_context *context, const sk_plan *plan, int64_t *counts,
                              sk_regions *regions);

// Also compresses. `counts` is NULL or anywhere. The table is filled on the GPU if `regions` is
// NULL. `workspace` may be NULL.
skerry_status sk_label_on_gpu(const sk_queue *queue, const sk_plan *plan, void *workspace,
                              size_t workspace_size, int64_t *counts, sk_regions *regions);
skerry_status sk_gpu_workspace_size(const sk_plan *plan, size_t *bytes);

skerry_status sk_check_table(const skerry_table *table, const skerry_measure_options *measuring);

// Tells the caller's table its size, and gives the columns to fill.
skerry_status sk_reserve_table(const sk_request *request, size_t rows, sk_columns *columns);

// Fills the caller's table from regions on the host. For an unconnected table it merges them
// first, and then rewrites `counts`, which is NULL or in host memory. `queue` is needed only for a
// table on a GPU.
skerry_status sk_fill_table(const sk_plan *plan, sk_regions *regions, int64_t *counts,
                            const sk_queue *queue);

// Adds one region's sums to another's.
void sk_merge_regions(sk_region *total, const sk_region *part, const sk_settings *settings);

// Fails while the stream is being captured, for a call that has to wait because it `reason`.
skerry_status sk_refuse_capture(const sk_queue *queue, const char *reason);
