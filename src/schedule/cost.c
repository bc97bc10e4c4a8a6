// The cost model: latency plus bytes over bandwidth, corrected by what finished bundles took.
#include "core/array.h"
#include "core/basics.h"
#include "schedule/run.h"
#include "schedule/schedule.h"

// First guesses, in bytes a second and seconds, for a recent server.
#define THREAD_RATE 10e9 // one host thread reading memory
#define GPU_RATE 2e12
#define LINK_RATE 45e9
#define PACKING_RATE 6e9     // one thread copying between pageable and pinned memory
#define BUNDLE_LATENCY 25e-6 // of a bundle's copies, its launch and the wait for it
#define FETCH_LATENCY 10e-6  // of an operand that leaves its GPU

// Shorter times say more about latency and noise than about rates.
#define LEAST_LESSON 50e-6

sk_piece sk_streaming_piece(const skerry_operand *operands, size_t count, size_t task) {
    const double bytes = (double)sk_array_bytes(&operands->array) + 256; // for the piece's own cost
    return (sk_piece){operands, count, task, (float)(bytes / THREAD_RATE),
                      (float)(bytes / GPU_RATE)};
}

sk_route sk_route_of(const sk_run *run, uint32_t piece, const sk_group *group) {
    const sk_demand *demand = &run->demands[piece];
    if (demand->home == group->location) return SK_RESIDENT;
    if (group->location && (demand->home || demand->pinned)) return SK_DIRECT;
    return group->location && group->threads > 1 ? SK_PACKED_BY_MANY : SK_PACKED;
}

// A GPU keeps its own data under "auto", and otherwise unless the work outlasts a copy.
static bool stays_home(const sk_run *run, uint32_t piece) {
    const sk_demand *demand = &run->demands[piece];
    const double seconds = run->work->pieces[piece].gpu_seconds;
    if (demand->home == SKERRY_HOST || isinf(seconds) ||
        (!run->selection.automatic && seconds > FETCH_LATENCY + demand->bytes / LINK_RATE))
        return false;
    for (int i = 1; i < run->group_count; i++)
        if (run->groups[i].location == demand->home && run->groups[i].usable) return true;
    return false;
}

double sk_cost(const sk_run *run, uint32_t piece, const sk_group *group) {
    const sk_demand *demand = &run->demands[piece];
    const sk_piece *guess = &run->work->pieces[piece];
    const sk_route route = sk_route_of(run, piece, group);
    if (!group->usable || (route != SK_RESIDENT && stays_home(run, piece))) return INFINITY;
    double seconds = group->location ? guess->gpu_seconds : guess->host_seconds;
    if (!group->location) seconds /= group->threads;

    const double moved = sk_moved_bytes(demand, group);
    if (moved) {
        const double packing = PACKING_RATE * (route == SK_PACKED_BY_MANY ? group->threads : 1);
        seconds += moved / (route == SK_DIRECT ? LINK_RATE : SK_MIN(packing, LINK_RATE));
        if (!group->location || (demand->home && route != SK_RESIDENT)) seconds += FETCH_LATENCY;
    }
    return seconds * group->lane->corrections[run->work->kind][route];
}

double sk_latency(const sk_group *group) { return group->location ? BUNDLE_LATENCY : 0; }

// One odd bundle moves a correction only so far.
static void correct(float *correction, sk_tally tally) {
    if (tally.predicted <= 0 || SK_MAX(tally.measured, tally.predicted) < LEAST_LESSON) return;
    const double ratio = fmin(fmax(tally.measured / tally.predicted, 0.25), 4);
    *correction = (float)fmin(fmax(*correction * sqrt(ratio), 1.0 / 64), 1024);
}

void sk_learn(sk_run *run) {
    for (sk_group *group = run->groups; group < run->groups + run->group_count; group++) {
        bool *warm = &group->lane->warm[run->work->kind];
        for (int route = 0; route < SK_ROUTES; route++) {
            float *correction = &group->lane->corrections[run->work->kind][route];
            sk_tally total = {0};
            for (int i = 0; group->count && i < group->width; i++) {
                sk_lane *lane = i ? sk_existing_host_lane(run->context, i) : group->lane;
                total.predicted += lane->tallies[route].predicted;
                total.measured += lane->tallies[route].measured;
                lane->tallies[route] = (sk_tally){0};
            }
            if (*warm) correct(correction, total);
            // A lane that once looked slow gets no work, and so could never prove otherwise.
            if (!group->count && *correction > 1) *correction = 1 + (*correction - 1) * 0.93f;
        }
        *warm = group->count;
    }
}
