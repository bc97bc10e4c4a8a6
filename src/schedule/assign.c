// Placement: the largest piece first, each in the group where it would finish earliest.
#include "core/basics.h"
#include "core/context.h"
#include "schedule/run.h"

#include <string.h>

// Waking a thread is worth it for this much work.
#define THREAD_SECONDS 20e-6
// Under "auto", host data goes to a GPU only if the call is then predicted to take less than this
// share of its time, less these seconds. Both sides' predictions are rough.
#define WORTHWHILE_SHARE 0.9
#define WORTHWHILE_SECONDS 10e-6

enum { RANKS = 256, MOST_PACKING_THREADS = 8 };

// Four ranks for each doubling of the time, with the longest first.
static uint32_t rank_of(const sk_piece *piece) {
    enum { LONGEST = (127 + 16) * 4 }; // 2^16 seconds
    int32_t bits;
    memcpy(&bits, &piece->host_seconds, sizeof bits);
    const int32_t rank = LONGEST - (bits >> 21);
    return (uint32_t)SK_MIN(SK_MAX(rank, 0), RANKS - 1);
}

// A counting sort, since comparisons would cost more than the smallest tasks do.
void sk_rank_pieces(sk_run *run) {
    const sk_work *work = run->work;
    if (work->count < 2) return;
    uint32_t starts[RANKS + 1] = {0};
    for (size_t i = 0; i < work->count; i++) starts[rank_of(&work->pieces[i]) + 1]++;
    for (int rank = 1; rank < RANKS; rank++) starts[rank] += starts[rank - 1];
    for (uint32_t i = 0; i < work->count; i++) run->ranked[starts[rank_of(&work->pieces[i])]++] = i;
}

static double finish_with(const sk_group *group, double cost) {
    const double shared = (group->load + cost) / group->width;
    return sk_latency(group) + SK_MAX(cost, shared);
}

static skerry_status refuse(const sk_run *run, uint32_t piece) {
    if (run->setback.status) return sk_fail(run->setback.status, "%s", run->setback.message.text);
    const size_t task = run->work->pieces[piece].task;
    SK_REFUSE("task %zu (%.200s) has no device function, and the device list has no cpu", task,
              sk_task_name(run->work, task));
}

// Sets `seconds` to when the last group would finish.
static skerry_status place(sk_run *run, bool host_data_stays, double *seconds) {
    sk_group *const host = run->groups, *const end = host + run->group_count;
    for (sk_group *group = host; group < end; group++) {
        group->load = group->count = 0;
        group->moves = false;
    }
    *seconds = 0;
    for (size_t i = 0; i < run->work->count; i++) {
        const uint32_t piece = run->ranked[i];
        sk_demand *demand = &run->demands[piece];
        if (demand->done) continue;
        sk_group *best = NULL;
        double best_cost = 0, earliest = INFINITY;
        for (sk_group *group = host; group < end; group++) {
            const double cost = sk_cost(run, piece, group), finish = finish_with(group, cost);
            if (finish < earliest) {
                best = group;
                best_cost = cost;
                earliest = finish;
            }
            if (host_data_stays && demand->home == SKERRY_HOST) break;
        }
        if (!best) return refuse(run, piece);
        demand->group = (uint8_t)(best - host);
        best->load += best_cost;
        best->count++;
        best->moves |= sk_moved_bytes(demand, best) > 0;
        *seconds = SK_MAX(*seconds, earliest);
    }
    return SKERRY_OK;
}

// Each of `gpu_lanes` takes a thread from the host. With no work on the host, they share its
// threads for packing.
static void share_threads(sk_run *run, int threads, int gpu_lanes) {
    sk_group *host = run->groups;
    const int left = SK_MAX(threads - gpu_lanes, 1), own = run->work->own_threads;
    host->width = own ? 1 : left;
    host->threads = own ? SK_MIN(own, left) : 1;
    const int packers = host->usable ? 1 : threads / SK_MAX(gpu_lanes, 1);
    for (int i = 1; i < run->group_count; i++) {
        run->groups[i].width = 1;
        run->groups[i].threads = SK_MIN(SK_MAX(packers, 1), MOST_PACKING_THREADS);
    }
}

static int busy_gpu_lanes(const sk_run *run) {
    int lanes = 0;
    for (int i = 1; i < run->group_count; i++) lanes += run->groups[i].count > 0;
    return lanes;
}

static void fill_queues(sk_run *run) {
    uint32_t next[1 + SK_MAX_GPU_LANES], total = 0;
    for (int i = 0; i < run->group_count; i++) {
        next[i] = total;
        total += run->groups[i].count;
        sk_set_queue(&run->groups[i], (sk_claim){next[i], total});
    }
    for (size_t i = 0; i < run->work->count; i++) {
        const uint32_t piece = run->ranked[i];
        const sk_demand *demand = &run->demands[piece];
        if (demand->done) continue;
        const uint32_t position = next[demand->group]++;
        run->order[position] = piece;
        run->before[position + 1] = sk_cost(run, piece, &run->groups[demand->group]);
    }
    for (uint32_t i = 0; i < total; i++) run->before[i + 1] += run->before[i];
}

// Who works on the host's data. The host's threads cannot both compute and pack for the GPUs.
typedef enum { HOST_ALONE, GPUS_ALONE, TOGETHER, POLICIES } policy;

static skerry_status place_by(sk_run *run, policy chosen, int threads, double *seconds) {
    run->groups->usable = chosen != GPUS_ALONE && (run->selection.automatic || run->selection.host);
    share_threads(run, threads,
                  chosen == HOST_ALONE ? __builtin_popcountll(run->holders) : run->group_count - 1);
    return place(run, chosen == HOST_ALONE, seconds);
}

static policy choose_policy(sk_run *run, int threads) {
    const bool automatic = run->selection.automatic;
    if (run->group_count == 1 || !run->host_is_home || !(automatic || run->selection.host))
        return TOGETHER;
    policy best = TOGETHER;
    double shortest = INFINITY, seconds;
    for (policy tried = 0; tried < POLICIES; tried++) {
        if (place_by(run, tried, threads, &seconds)) continue;
        if (automatic && tried == HOST_ALONE)
            seconds = seconds * WORTHWHILE_SHARE - WORTHWHILE_SECONDS;
        if (seconds >= shortest) continue;
        shortest = seconds;
        best = tried;
    }
    return best;
}

skerry_status sk_assign(sk_run *run) {
    const int threads = sk_thread_count(run->context, &run->options->execution);
    double seconds;
    SK_TRY(place_by(run, choose_policy(run, threads), threads, &seconds));
    share_threads(run, threads, busy_gpu_lanes(run));
    sk_group *host = run->groups;
    const double worthwhile = run->work->rough_guesses ? INFINITY : host->load / THREAD_SECONDS;
    host->width = (int)fmax(fmin(SK_MIN((uint32_t)host->width, host->count), worthwhile), 1);
    fill_queues(run);
    return SKERRY_OK;
}
