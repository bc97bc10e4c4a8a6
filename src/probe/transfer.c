// The measurement of copies.
//
// A sample is a run of copies between two marks on the first flow's stream. The other flows wait
// for the opening mark, and the closing mark waits for them, so flows that cannot really overlap
// lengthen the sample and are never added up:
//
//     first flow   mark -- copies --+-- mark -- copies --+-- mark
//     others        `----- copies --'    `----- copies --'
//
// All samples are queued before the first wait, so the copy engines are never idle between them.
#include "probe/transfer.h"

#include "core/context.h"
#include "core/status.h"
#include "device/stream.h"
#include "os/clock.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_REPEATS = 200 };

// Long enough for the microsecond that a mark costs, and the start of other flows, not to show.
#define SAMPLE_SECONDS 0.4e-3
#define SHARED_SAMPLE_SECONDS 5e-3

// Runs `step` with the flow's stream as the open queue.
typedef skerry_status flow_step(sk_transfer *transfer, sk_flow *flow, const sk_queue *queue);

static skerry_status on_stream(sk_transfer *transfer, sk_flow *flow, flow_step *step) {
    sk_queue queue;
    SK_TRY(sk_gpu_open(&queue, flow->from.gpu->gpu));
    queue.stream = flow->stream;
    return sk_queue_close(&queue, step(transfer, flow, &queue));
}

static bool succeeded(sk_transfer *transfer, skerry_status status) {
    if (status && !transfer->status) sk_explain_failure(status, &transfer->problem);
    if (!transfer->status) transfer->status = status;
    return !transfer->status;
}

static skerry_status create_stream(sk_transfer *transfer, sk_flow *flow, const sk_queue *queue) {
    (void)queue;
    SK_TRY(sk_stream_create(&flow->stream));
    if (flow->from.gpu->peers >> flow->to.gpu->gpu & 1)
        SK_TRY(sk_peer_grant(flow->to.gpu->gpu, &flow->granted_peer));
    if (flow != transfer->flows) return sk_event_create(&flow->finished);
    for (int i = 0; i <= SK_SAMPLES; i++) SK_TRY(sk_event_create(&transfer->marks[i]));
    return SKERRY_OK;
}

static skerry_status allocate(sk_buffer *buffer, const sk_endpoint *endpoint, size_t size) {
    const sk_gpu_facts *gpu = endpoint->gpu;
    return sk_buffer_allocate(buffer, endpoint->kind, gpu ? gpu->gpu : 0, size,
                              gpu ? &gpu->nvml.near_cpus : NULL);
}

static skerry_status open_flows(sk_transfer *transfer, size_t size) {
    for (size_t i = 0; i < transfer->flow_count; i++) {
        sk_flow *flow = &transfer->flows[i];
        if (!sk_flow_is_on_host(flow)) SK_TRY(on_stream(transfer, flow, create_stream));
        SK_TRY(allocate(&flow->source, &flow->from, size));
        SK_TRY(allocate(&flow->target, &flow->to, size));
        SK_TRY(sk_payload_write(&transfer->tools, &flow->source, i));
    }
    return SKERRY_OK;
}

bool sk_transfer_open(sk_transfer *transfer, skerry_context *context, size_t size) {
    transfer->tools.context = context;
    return succeeded(transfer, open_flows(transfer, size));
}

static void close_flow(sk_flow *flow) {
    sk_queue queue;
    const bool opened = flow->stream && !sk_gpu_open(&queue, flow->from.gpu->gpu);
    sk_stream_destroy(flow->stream);
    sk_event_destroy(flow->finished);
    if (opened) {
        sk_peer_revoke(flow->granted_peer);
        sk_queue_close(&queue, SKERRY_OK);
    }
    sk_buffer_release(&flow->source);
    sk_buffer_release(&flow->target);
}

void sk_transfer_close(sk_transfer *transfer) {
    for (size_t i = 0; i < transfer->flow_count; i++) close_flow(&transfer->flows[i]);
    for (int i = 0; i <= SK_SAMPLES; i++) sk_event_destroy(transfer->marks[i]);
    sk_payload_release(&transfer->tools);
}

static skerry_status queue_copies(sk_transfer *transfer, sk_flow *flow, const sk_queue *queue) {
    const bool follows = flow != transfer->flows;
    if (follows) SK_TRY(sk_event_await(queue, transfer->marks[transfer->sample]));
    for (size_t i = 0; i < transfer->repeats; i++) {
        SK_TRY(sk_queue_copy(queue, flow->target.data, flow->source.data, transfer->size));
        if (transfer->clock == SK_CLOCK_ROUND_TRIP) SK_TRY(sk_queue_wait(queue));
    }
    return follows ? sk_event_record(queue, flow->finished) : SKERRY_OK;
}

static void queue_flow(void *argument, size_t index, int worker) {
    (void)worker;
    sk_transfer *transfer = argument;
    sk_flow *flow = &transfer->flows[index];
    flow->status = on_stream(transfer, flow, queue_copies);
    if (flow->status) sk_explain_failure(flow->status, &flow->problem);
}

// Each flow gets a thread, because a copy of pageable memory holds up the one that queues it.
static skerry_status queue_sample(sk_transfer *transfer, const sk_queue *first) {
    sk_pool_run(&transfer->tools.context->pool, (int)transfer->flow_count, transfer->flow_count,
                queue_flow, transfer);
    for (size_t i = 0; i < transfer->flow_count; i++) {
        const sk_flow *flow = &transfer->flows[i];
        if (flow->status) {
            transfer->problem = flow->problem;
            return transfer->status = flow->status;
        }
        if (i) SK_TRY(sk_event_await(first, flow->finished));
    }
    return sk_event_record(first, transfer->marks[transfer->sample + 1]);
}

static skerry_status sample_by_events(sk_transfer *transfer, const sk_queue *first, int samples,
                                      double *seconds) {
    SK_TRY(sk_event_record(first, transfer->marks[0]));
    for (transfer->sample = 0; transfer->sample < samples; transfer->sample++)
        SK_TRY(queue_sample(transfer, first));
    if (transfer->under_load) transfer->under_load(transfer->under_load_data);
    SK_TRY(sk_queue_wait(first));
    for (int i = 0; i < samples; i++)
        SK_TRY(sk_event_seconds(transfer->marks[i], transfer->marks[i + 1], &seconds[i]));
    return SKERRY_OK;
}

// `first` is NULL for copies within the host.
static skerry_status sample(sk_transfer *transfer, const sk_queue *first, int samples,
                            double *seconds) {
    if (first && transfer->clock == SK_CLOCK_EVENTS)
        return sample_by_events(transfer, first, samples, seconds);
    const sk_flow *flow = transfer->flows;
    for (int i = 0; i < samples; i++) {
        const double start = sk_seconds();
        if (first) SK_TRY(sample_by_events(transfer, first, 1, &seconds[i]));
        for (size_t repeat = 0; !first && repeat < transfer->repeats; repeat++)
            sk_copy_on_host(transfer->tools.context, flow->target.data, flow->source.data,
                            transfer->size);
        seconds[i] = sk_seconds() - start;
    }
    return SKERRY_OK;
}

static int by_value(const void *a, const void *b) {
    const double difference = *(const double *)a - *(const double *)b;
    return (difference > 0) - (difference < 0);
}

// The first copy warms the path up, and the second shows how many make a sample.
static skerry_status time_copies(sk_transfer *transfer, const sk_queue *first, sk_timing *timing) {
    double seconds[SK_SAMPLES];
    transfer->repeats = 1;
    SK_TRY(sample(transfer, first, 2, seconds));
    const bool brief = transfer->flow_count == 1 && transfer->clock == SK_CLOCK_EVENTS;
    const double wanted =
        fmax(brief ? SAMPLE_SECONDS : SHARED_SAMPLE_SECONDS, transfer->sample_seconds);
    transfer->repeats = (size_t)fmin(ceil(wanted / fmax(seconds[1], 1e-9)), MOST_REPEATS);
    SK_TRY(sample(transfer, first, SK_SAMPLES, seconds));
    qsort(seconds, SK_SAMPLES, sizeof *seconds, by_value);
    const double repeats = (double)transfer->repeats;
    *timing = (sk_timing){seconds[SK_SAMPLES / 2] / repeats, seconds[0] / repeats,
                          seconds[SK_SAMPLES - 1] / repeats};
    return SKERRY_OK;
}

static skerry_status verify_flow(sk_transfer *transfer, size_t index) {
    const sk_flow *flow = &transfer->flows[index];
    uint64_t damage = SK_INTACT;
    SK_TRY(sk_payload_verify(&transfer->tools, &flow->target, transfer->size, index, &damage));
    if (damage == SK_INTACT) return SKERRY_OK;
    const bool peers = flow->from.kind == flow->to.kind && !sk_flow_is_local(flow);
    const char *fix = "Reseat the card and any riser, and test the host's memory. " SK_HARDWARE_FIX;
    if (peers)
        fix = "Turn off ACS on the PCIe switches or set iommu=pt, and reseat any NVLink "
              "bridge. " SK_HARDWARE_FIX;
    if (sk_flow_is_on_host(flow)) fix = "Test the host's memory, and undo any overclocking.";
    sk_set_problem(&transfer->problem, fix,
                   "a copy of %zu bytes from %s to %s arrived damaged, first at offset %llu",
                   transfer->size, sk_endpoint_id(&flow->from), sk_endpoint_id(&flow->to),
                   (unsigned long long)damage);
    transfer->damaged = true;
    return transfer->status = SKERRY_ERROR_DEVICE;
}

static skerry_status measure(sk_transfer *transfer, sk_timing *timing) {
    const sk_flow *flows = transfer->flows;
    for (size_t i = 0; i < transfer->flow_count; i++)
        SK_TRY(sk_payload_erase(&transfer->tools, &flows[i].target, transfer->size));
    if (sk_flow_is_on_host(flows)) {
        SK_TRY(time_copies(transfer, NULL, timing));
    } else {
        sk_queue first;
        SK_TRY(sk_queue_open(&first, NULL, flows->from.gpu->gpu, flows->stream));
        SK_TRY(sk_queue_close(&first, time_copies(transfer, &first, timing)));
    }
    for (size_t i = 0; i < transfer->flow_count; i++) SK_TRY(verify_flow(transfer, i));
    return SKERRY_OK;
}

bool sk_transfer_time(sk_transfer *transfer, size_t size, sk_timing *timing) {
    transfer->size = size;
    return !transfer->status && succeeded(transfer, measure(transfer, timing));
}
