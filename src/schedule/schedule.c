// A scheduled call from start to end: its pieces' demands, its lanes, and rounds of work.
#include "schedule/schedule.h"
#include "core/array.h"
#include "core/basics.h"
#include "core/context.h"
#include "device/pointers.h"
#include "device/state.h"
#include "schedule/run.h"

#include <stdlib.h>

// Under "auto", a host job that is predicted to be shorter does not even look for GPUs.
#define LEAST_SECONDS_FOR_GPUS 60e-6

enum {
    BUNDLE_BYTES = 16 << 20, // keeps a link busy, and is quick to pin
    SMALL_OPERAND = 32 << 10
};

skerry_status sk_check_schedule(const skerry_context *context,
                                const skerry_schedule_options **options) {
    static const skerry_schedule_options defaults;
    if (!*options) *options = &defaults;
    if ((*options)->timeline) *(*options)->timeline = NULL;
    SK_TRY(sk_check_call(context, &(*options)->execution));
    return sk_check_reserved((*options)->reserved, sizeof(*options)->reserved);
}

// A wrong pointer would fault in a kernel, and take the process's whole CUDA context with it.
static skerry_status note_holder(sk_run *run, const sk_piece *piece, const skerry_array *array,
                                 sk_allocation_cache *cache) {
    const int gpu = array->location - SKERRY_CUDA(0);
    if (gpu >= SK_MAX_GPUS || !(run->holders >> gpu & 1)) SK_TRY(sk_require_gpu(gpu));
    run->holders |= (uint64_t)1 << gpu % SK_MAX_GPUS;
    if (!sk_element_count(array)) return SKERRY_OK;
    sk_allocation found;
    SK_TRY(sk_blame_gpu(gpu, sk_find_allocation(cache, array->data, &found)));
    if (sk_gpu_reaches(gpu, &found)) return SKERRY_OK;
    SK_REFUSE("an array of %.200s %zu is not in the memory of cuda:%d", run->work->name,
              piece->task, gpu);
}

static const skerry_array *largest_operand(const sk_piece *piece) {
    const skerry_array *largest = NULL;
    for (size_t i = 0; i < piece->operand_count; i++)
        if (!largest || sk_array_bytes(&piece->operands[i].array) > sk_array_bytes(largest))
            largest = &piece->operands[i].array;
    return largest;
}

// Also adds up the guesses for the pieces whose home is the host.
static skerry_status find_demands(sk_run *run, double *host_seconds) {
    sk_allocation_cache cache = {0};
    for (size_t i = 0; i < run->work->count; i++) {
        const sk_piece *piece = &run->work->pieces[i];
        sk_demand *demand = &run->demands[i];
        if (piece->operand_count) demand->home = largest_operand(piece)->location;
        uint64_t total = 0;
        for (size_t k = 0; k < piece->operand_count; k++) {
            const skerry_array *array = &piece->operands[k].array;
            if (array->location != SKERRY_HOST) SK_TRY(note_holder(run, piece, array, &cache));
            run->host_holds |= array->location == SKERRY_HOST;
            const size_t bytes = sk_array_bytes(array);
            total += bytes;
            if (array->location != demand->home) demand->elsewhere += (float)bytes;
        }
        demand->bytes = (float)total;
        run->host_is_home |= demand->home == SKERRY_HOST;
        if (run->spans) run->spans[i] = (skerry_span){piece->task, .bytes = total};
        if (demand->home == SKERRY_HOST && !isinf(piece->gpu_seconds))
            *host_seconds += piece->host_seconds;
    }
    return SKERRY_OK;
}

// Neighbouring pieces tend to be alike, so the driver is asked less often while its answer stays
// the same. A wrong guess only misleads the cost model.
static skerry_status find_pinned(sk_run *run) {
    enum { MOST_SKIPPED = 16 };
    sk_allocation_cache cache = {0};
    bool pinned = false;
    for (size_t i = 0, alike = 0, skip = 0; i < run->work->count; i++) {
        sk_demand *demand = &run->demands[i];
        if (demand->home != SKERRY_HOST || demand->bytes < SMALL_OPERAND) continue;
        demand->pinned = pinned;
        if (skip) {
            skip--;
            continue;
        }
        SK_TRY(sk_is_pinned(&cache, largest_operand(&run->work->pieces[i]), &demand->pinned));
        alike = demand->pinned == pinned ? alike + 1 : 0;
        pinned = demand->pinned;
        skip = SK_MIN(alike / 2, MOST_SKIPPED);
    }
    return SKERRY_OK;
}

static skerry_status add_gpu(sk_run *run, int gpu) {
    int repeat = 0;
    for (int i = 1; i < run->group_count; i++)
        repeat += run->groups[i].location == SKERRY_CUDA(gpu);
    sk_group *group = &run->groups[run->group_count];
    SK_TRY(sk_gpu_lane(run->context, gpu, repeat, &group->lane));
    run->group_count++;
    group->location = SKERRY_CUDA(gpu);
    group->lane->bundle_bytes = BUNDLE_BYTES;
    group->lane->withdrawn =
        group->lane->lacks_kernels && run->selection.automatic && run->work->kind != SK_USER_TASKS;
    group->usable = !group->lane->withdrawn;
    return SKERRY_OK;
}

static skerry_status form_groups(sk_run *run, double host_seconds) {
    const sk_selection *selection = &run->selection;
    sk_lane *host;
    SK_TRY(sk_host_lane(run->context, 0, &host));
    uint64_t named, gpus;
    SK_TRY(sk_selected_gpus(selection, &named));
    gpus = selection->automatic ? run->holders : selection->every_gpu ? named : 0;
    host_seconds *= host->corrections[run->work->kind][SK_RESIDENT];
    const int own_threads = run->work->own_threads;
    host_seconds /=
        own_threads ? own_threads : sk_thread_count(run->context, &run->options->execution);
    if (selection->automatic && host_seconds > LEAST_SECONDS_FOR_GPUS) gpus |= sk_gpus_in_use();

    run->groups =
        sk_allocate(1 + __builtin_popcountll(gpus) + selection->gpu_count, sizeof *run->groups);
    if (!run->groups) return SKERRY_ERROR_MEMORY;
    run->groups->lane = host;
    run->group_count = 1;
    for (; gpus; gpus &= gpus - 1) SK_TRY(add_gpu(run, __builtin_ctzll(gpus)));
    for (int i = 0; i < selection->gpu_count; i++) SK_TRY(add_gpu(run, selection->gpus[i]));
    return run->group_count > 1 ? sk_blame_gpu(run->groups[1].lane->gpu, find_pinned(run))
                                : SKERRY_OK;
}

static skerry_status follow_caller(const sk_run *run, const sk_queue *queue) {
    SK_TRY(sk_refuse_capture(queue, "waits for its lanes"));
    return run->on_callers_stream ? SKERRY_OK : sk_queue_wait(queue);
}

// Lanes with streams of their own may start only when the caller's GPUs have made the operands.
static skerry_status wait_for_operands(const sk_run *run) {
    if (run->on_callers_stream && run->work->need_not_wait && !run->spans) return SKERRY_OK;
    const bool several = __builtin_popcountll(run->holders) > 1; // no one stream serves those
    for (uint64_t gpus = run->holders; gpus; gpus &= gpus - 1) {
        sk_queue queue;
        const int gpu = __builtin_ctzll(gpus);
        skerry_status status =
            several ? sk_gpu_open(&queue, gpu)
                    : sk_queue_open(&queue, NULL, gpu, run->options->execution.stream);
        if (!status)
            status = sk_queue_close(&queue, several ? sk_gpu_wait() : follow_caller(run, &queue));
        SK_TRY(sk_blame_gpu(gpu, status));
    }
    return SKERRY_OK;
}

// The GPUs' lanes come first, so that the calling thread starts one without delay.
static void drive(void *argument, size_t index, int worker) {
    (void)worker;
    sk_run *run = argument;
    int rest = (int)index;
    for (int i = 1; i < run->group_count; i++) {
        sk_group *group = &run->groups[i];
        if (!group->count || rest--) continue;
        sk_drive_lane(run, group, group->lane, i - 1);
        return;
    }
    sk_drive_lane(run, run->groups, sk_existing_host_lane(run->context, rest),
                  run->group_count - 1 + rest);
}

static skerry_status run_round(sk_run *run) {
    SK_TRY(sk_assign(run));
    int lanes = 0;
    const sk_group *last = run->groups;
    for (const sk_group *group = run->groups; group < run->groups + run->group_count; group++) {
        if (!group->count) continue;
        lanes += group->width;
        last = group;
    }
    sk_lane *unused;
    for (int i = 1; i < run->groups->width; i++) SK_TRY(sk_host_lane(run->context, i, &unused));
    run->on_callers_stream = lanes == 1 && last->location && !run->host_holds &&
                             run->holders == (uint64_t)1 << last->lane->gpu;
    SK_TRY(wait_for_operands(run));

    run->setback.status = SKERRY_OK;
    sk_pool_run(&run->context->pool, lanes, lanes, drive, run);
    sk_learn(run);
    for (int i = 1; i < run->group_count; i++)
        run->groups[i].usable = !run->groups[i].lane->withdrawn;
    if (run->failure.status) return sk_fail(run->failure.status, "%s", run->failure.message.text);
    return SKERRY_OK;
}

static size_t lay_out(sk_run *run, void *memory) {
    const size_t count = run->work->count;
    sk_carver space = {(uintptr_t)memory, 0, 8};
    run->demands = sk_carve(&space, count * sizeof *run->demands);
    run->ranked = sk_carve(&space, count * sizeof *run->ranked);
    run->order = sk_carve(&space, count * sizeof *run->order);
    run->before = sk_carve(&space, (count + 1) * sizeof *run->before);
    if (run->options->timeline) run->spans = sk_carve(&space, count * sizeof *run->spans);
    return space.used;
}

static skerry_status run_all(sk_run *run) {
    double host_seconds = 0;
    SK_TRY(sk_parse_selection(run->options->execution.device, &run->selection));
    SK_TRY(find_demands(run, &host_seconds));
    SK_TRY(form_groups(run, host_seconds));
    if (run->holders || run->group_count > 1) SK_TRY(sk_attach_devices(run->context));
    sk_rank_pieces(run);
    // Each setback shrinks a lane's bundles or withdraws the lane, so the rounds come to an end.
    do SK_TRY(run_round(run));
    while (run->setback.status);
    return run->options->timeline ? sk_make_timeline(run, run->options->timeline) : SKERRY_OK;
}

skerry_status sk_schedule(skerry_context *context, const skerry_schedule_options *options,
                          const sk_work *work) {
    if (work->count >= UINT32_MAX) SK_REFUSE("one call takes fewer than 2^32 tasks");
    sk_run run = {context, options, work, .began = sk_seconds(), .lock = SK_MUTEX_INIT};
    void *memory = sk_allocate(lay_out(&run, NULL), 1);
    if (!memory) return SKERRY_ERROR_MEMORY;
    lay_out(&run, memory);
    const skerry_status status = run_all(&run);
    sk_mutex_destroy(&run.lock);
    free(run.groups);
    free(memory);
    return status;
}
