// One call of the scheduler, as its own files share it.
#pragma once

#include "core/status.h"
#include "device/selection.h"
#include "os/clock.h"
#include "os/threads.h"
#include "schedule/lanes.h"

#include <stdatomic.h>

// What the scheduler knows of a piece.
typedef struct {
    skerry_location home;   // where its largest operand is
    float bytes, elsewhere; // of all operands, and of those that are not at home
    bool pinned, done;
    uint8_t group;
} sk_demand;

// Lanes that share a queue of pieces: the host's threads, or one lane of a GPU.
typedef struct {
    skerry_location location;
    sk_lane *lane; // of a GPU
    bool usable;
    bool moves;  // whether any of its pieces needs a copy
    int width;   // lanes
    int threads; // that each lane may use
    double load; // predicted seconds for one lane to do it all
    uint32_t count;
    _Atomic uint64_t ends; // the unclaimed range of `order`: see claim.c
} sk_group;

typedef struct {
    skerry_status status;
    sk_message message;
} sk_failure;

typedef struct {
    skerry_context *context;
    const skerry_schedule_options *options;
    const sk_work *work;
    sk_selection selection;
    double began;

    sk_demand *demands;
    uint32_t *ranked; // the pieces, largest first
    uint32_t *order;  // those still to do, by group and then by rank
    double *before;   // the predicted seconds of all pieces before this position in `order`
    skerry_span *spans;

    uint64_t holders;              // the GPUs that hold operands
    bool host_holds, host_is_home; // any operand, and to any piece
    bool on_callers_stream;        // one lane does it all, on the GPU that holds it all

    sk_group *groups; // the host's comes first
    int group_count;

    sk_mutex lock;      // guards the two below
    sk_failure failure; // ends the call
    sk_failure setback; // made a GPU give pieces back, and is the error if no lane is left
    atomic_bool stopping;
} sk_run;

// ---- cost.c ----

// The bytes that a piece must copy to run in the group.
static inline float sk_moved_bytes(const sk_demand *demand, const sk_group *group) {
    return demand->home == group->location ? demand->elsewhere : demand->bytes;
}

sk_route sk_route_of(const sk_run *run, uint32_t piece, const sk_group *group);

// Predicted seconds in one lane of the group, copies included. INFINITY if it may not run there.
double sk_cost(const sk_run *run, uint32_t piece, const sk_group *group);

// What a bundle costs on top of its pieces.
double sk_latency(const sk_group *group);

// Corrects the model from the lanes' tallies, and clears those.
void sk_learn(sk_run *run);

// ---- assign.c ----

void sk_rank_pieces(sk_run *run);

// Fills the groups' queues with the pieces that are not done.
skerry_status sk_assign(sk_run *run);

// ---- claim.c ----

// A range of `order`.
typedef struct {
    uint32_t first, end;
} sk_claim;

void sk_set_queue(sk_group *group, sk_claim range);

// The next bundle for a lane that is busy for another `backlog` seconds: from its own group, or
// else from the tail of another's. It is empty when the lane has nothing left to gain.
sk_claim sk_claim_bundle(sk_run *run, sk_group *group, double backlog);

// ---- lane.c ----

// Works until the queues have nothing for the lane, or the run is stopping.
void sk_drive_lane(sk_run *run, sk_group *group, sk_lane *lane, int number);

// ---- timeline.c ----

// Copies the spans, with their names, into one allocation.
skerry_status sk_make_timeline(const sk_run *run, skerry_timeline **timeline);

// The task's own name, or else its workload's.
const char *sk_task_name(const sk_work *work, size_t task);
