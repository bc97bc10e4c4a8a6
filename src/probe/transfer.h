// Timing and verifying copies that run at once. All bandwidth figures come from here.
#pragma once

#include "device/facts.h"
#include "probe/payload.h"

enum { SK_SAMPLES = 5 };

// One end of a copy. Host memory has the facts of the GPU that it serves, or none.
typedef struct {
    sk_buffer_kind kind;
    const sk_gpu_facts *gpu;
} sk_endpoint;

// A run of copies on one stream, which belongs to the GPU of `from`.
typedef struct {
    sk_endpoint from, to;

    sk_buffer source, target;
    CUstream stream;
    CUevent finished;
    CUcontext granted_peer;
    skerry_status status; // of the latest sample, which another thread may have queued
    sk_problem problem;
} sk_flow;

typedef enum {
    SK_CLOCK_EVENTS,
    SK_CLOCK_HOST,
    SK_CLOCK_ROUND_TRIP // the host's, with a wait after each copy
} sk_clock;

// The caller fills in the first three members and each flow's endpoints, and zeroes the rest.
typedef struct sk_transfer {
    sk_flow *flows;
    size_t flow_count;
    sk_clock clock;
    // Optional: samples last at least about this long, if enough copies can be queued.
    double sample_seconds;
    // Optional: called while the timed copies are under way.
    void (*under_load)(void *data);
    void *under_load_data;

    sk_problem problem; // why the latest call returned false
    bool damaged;       // that was wrong data, not a failure of the driver
    skerry_status status;

    sk_payload_tools tools;
    CUevent marks[SK_SAMPLES + 1]; // on the first flow's stream, around each sample
    size_t size, repeats;          // of the sample being queued
    int sample;
} sk_transfer;

// The seconds in which every flow makes one copy.
typedef struct {
    double median, least, most;
} sk_timing;

// Allocates and fills buffers of `size` bytes. Close the transfer whatever this returns.
bool sk_transfer_open(sk_transfer *transfer, skerry_context *context, size_t size);

// Erases the targets, times copies of `size` bytes, and verifies the targets.
bool sk_transfer_time(sk_transfer *transfer, size_t size, sk_timing *timing);

void sk_transfer_close(sk_transfer *transfer);

static inline bool sk_flow_is_on_host(const sk_flow *flow) { return !flow->from.gpu; }

// Whether both ends are in one memory, the host's or a GPU's.
static inline bool sk_flow_is_local(const sk_flow *flow) {
    return flow->from.kind == flow->to.kind && flow->from.gpu == flow->to.gpu;
}

// "cpu" or "cuda:0".
static inline const char *sk_endpoint_id(const sk_endpoint *endpoint) {
    return endpoint->kind == SK_BUFFER_DEVICE ? endpoint->gpu->id : "cpu";
}
