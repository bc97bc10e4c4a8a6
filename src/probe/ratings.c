// What a transfer's paths are rated for, and the sizes that their memories allow.
#include "probe/ratings.h"

#include "core/basics.h"
#include "core/status.h"

#include <math.h>

enum { HEADLINE_BYTES = 512 << 20 };

double sk_transfer_bytes(const sk_transfer *transfer, size_t size) {
    return (double)size * (double)transfer->flow_count *
           (sk_flow_is_local(transfer->flows) ? 2 : 1);
}

static double flow_peak(const sk_flow *flow) {
    if (sk_flow_is_on_host(flow)) return NAN;
    if (sk_flow_is_local(flow)) return flow->from.gpu->memory_peak;
    if (flow->from.gpu == flow->to.gpu) return flow->from.gpu->link_peak;
    return sk_peer_peak(flow->from.gpu, flow->to.gpu);
}

double sk_transfer_peak(const sk_transfer *transfer) {
    double peak = 0;
    for (size_t i = 0; i < transfer->flow_count; i++) peak += flow_peak(&transfer->flows[i]);
    return peak;
}

// A copy over a link gains nothing from a cache.
static int64_t cache_bytes(const sk_transfer *transfer, const sk_host_facts *host) {
    int64_t bytes = SK_UNKNOWN;
    if (!sk_flow_is_local(transfer->flows)) return 0;
    if (sk_flow_is_on_host(transfer->flows)) return host->cache_bytes;
    for (size_t i = 0; i < transfer->flow_count; i++)
        bytes = SK_MAX(bytes, SK_ATTRIBUTE(transfer->flows[i].from.gpu, L2_CACHE_SIZE));
    return bytes;
}

int sk_transfer_in_cache(const sk_transfer *transfer, size_t size, const sk_host_facts *host) {
    const int64_t cache = cache_bytes(transfer, host);
    return cache < 0 ? SK_UNKNOWN : size <= (size_t)cache;
}

skerry_status sk_transfer_limits(const sk_transfer *transfer, const sk_host_facts *host,
                                 size_t *largest, size_t *headline) {
    size_t host_buffers = 0, device_buffers[SK_MAX_GPUS] = {0};
    for (size_t i = 0; i < 2 * transfer->flow_count; i++) {
        const sk_flow *flow = &transfer->flows[i / 2];
        const sk_endpoint *end = i % 2 ? &flow->to : &flow->from;
        const bool on_gpu = end->kind == SK_BUFFER_DEVICE;
        if (on_gpu) device_buffers[end->gpu->gpu]++;
        host_buffers += !on_gpu || SK_ATTRIBUTE(end->gpu, INTEGRATED) > 0;
    }
    // Taking the host's last pages would get a process killed rather than refused.
    *largest = host_buffers ? (size_t)host->free_bytes / 10 * 9 / host_buffers : SIZE_MAX;
    for (int gpu = 0; gpu < SK_MAX_GPUS; gpu++) {
        size_t free_bytes = 0;
        if (!device_buffers[gpu]) continue;
        SK_TRY(sk_free_memory(gpu, &free_bytes));
        *largest = SK_MIN(*largest, free_bytes / device_buffers[gpu]);
    }
    const int64_t beyond_cache = 4 * cache_bytes(transfer, host);
    *headline = (size_t)SK_MAX(beyond_cache, HEADLINE_BYTES);
    while (*headline > *largest / 2 && *headline > 4096) *headline /= 2;
    return SKERRY_OK;
}
