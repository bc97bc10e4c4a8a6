// What a context keeps for its lanes between calls: streams, buffers, and what it has learnt.
#pragma once

#include "core/pool.h"
#include "schedule/staging.h"
#include "schedule/work.h"

// How a piece's data reaches its lane.
typedef enum { SK_RESIDENT, SK_DIRECT, SK_PACKED, SK_PACKED_BY_MANY, SK_ROUTES } sk_route;

typedef struct {
    double predicted, measured;
} sk_tally;

// Holds one bundle. A GPU's lane alternates between two, each with a stream of its own, so that one
// bundle is packed and copied while the other computes.
typedef struct {
    sk_bundle bundle;
    sk_staging staging;
    sk_queue queue;
    CUstream stream;
    bool busy;
    double began, predicted;
} sk_slot;

enum { SK_SLOTS = 2, SK_MAX_GPU_LANES = 2 * SK_MAX_GPUS };

typedef struct {
    int gpu, repeat; // -1 on the host; how often the device list has named the GPU before
    // For the current call: the most that a bundle of several pieces copies, and whether the lane
    // has given up.
    size_t bundle_bytes;
    bool withdrawn;
    bool lacks_kernels; // so "auto" need not find that out again
    sk_slot slots[SK_SLOTS];
    sk_pool *packers;
    sk_tally tallies[SK_ROUTES];
    // Whether it took part in the latest call. If not, the next one finds its kernels unloaded, its
    // threads asleep or the data in others' caches, and so teaches nothing.
    bool warm[SK_WORK_KINDS];
    // Measured over predicted time. The host's first lane holds it for all of them.
    float corrections[SK_WORK_KINDS][SK_ROUTES];
} sk_lane;

// These create the lane on first need, without touching the driver.
skerry_status sk_host_lane(skerry_context *context, int thread, sk_lane **lane);
skerry_status sk_gpu_lane(skerry_context *context, int gpu, int repeat, sk_lane **lane);

// A lane that sk_host_lane has given before.
sk_lane *sk_existing_host_lane(const skerry_context *context, int thread);

// Gives the slot a context like `parent`, if it has none.
skerry_status sk_prepare_slot(sk_slot *slot, const skerry_context *parent);

// Gives back the memory of a lane that is idle.
void sk_empty_lane(sk_lane *lane);
