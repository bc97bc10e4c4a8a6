// What a context owns.
#pragma once

#include "core/cpu.h"
#include "core/memory.h"
#include "core/pool.h"

struct skerry_context {
    sk_isa isa;
    int cores; // 0 until first needed
    sk_pool *pool;
    sk_scratch scratch[SK_SCRATCHES];

    // The device layer's state, which it attaches on first use.
    struct sk_device_state *devices;
    void (*release_devices)(struct sk_device_state *);

    // Likewise the scheduler's.
    struct sk_lanes *lanes;
    void (*release_lanes)(struct sk_lanes *);
};

// Checks what every call takes: a context, and execution options.
skerry_status sk_check_call(const skerry_context *context, const skerry_execution *execution);

// The number of CPU threads that `execution` asks for.
int sk_thread_count(skerry_context *context, const skerry_execution *execution);
