// Fails the first request of a kind, then the second, and so on until a run makes no such request.
#include "attempt.h"

#include "core/basics.h"
#include "device/driver.h"
#include "label/backend.h"
#include "sim/sim.h"
#include "system.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static struct fault {
    const char *name;
    resource kind;
    unsigned driver_result; // or 0 for a request to the system
    bool lasting;
    skerry_status status; // of a clean error; SKERRY_OK if the call must do without
    const char *words;    // in its message
    long met;
} faults[] = {
    {"allocation", HEAP, 0, false, SKERRY_ERROR_MEMORY, "memory"},
    {"every allocation from", HEAP, 0, true, SKERRY_ERROR_MEMORY, "memory"},
    {"thread", THREADS, 0, false, SKERRY_OK},
    {"every thread from", THREADS, 0, true, SKERRY_OK},
    {"driver allocation", 0, SK_CUDA_ERROR_OUT_OF_MEMORY, false, SKERRY_ERROR_MEMORY, "memory"},
    {"driver call", 0, SK_CUDA_ERROR_LAUNCH_FAILED, false, SKERRY_ERROR_DEVICE, "error 719"},
};

typedef struct {
    outputs out;
    answers answer;
} results;

typedef struct {
    const scenario *use;
    scene scene;
    results expected, got;
    const struct fault *fault;
    long number;
    bool unreached;
    char complaint[2048];
} attempt;

#define COMPLAIN(a, ...) (void)(*(a)->complaint || snprintf((a)->complaint, 2048, __VA_ARGS__))

static bool plan(const struct fault *fault, long number) {
    return fault->driver_result ? SIM(skerry_sim_fail_call)(number, fault->driver_result)
                                : fail_request(fault->kind, number, fault->lasting);
}

static bool has_cuda_context(void) {
    CUcontext current = NULL;
    return simulated && !SK_DRIVER_RESULT(cuCtxGetCurrent, &current) && current;
}

// With `number` 0 nothing fails.
static skerry_status run_once(attempt *a, long number, results *to) {
    scene *s = &a->scene;
    memset(to, 0xcd, sizeof *to);
    copy_at(s->where, s->out, &to->out, sizeof to->out);
    s->answer = &to->answer;
    if (number) plan(a->fault, number);
    const skerry_status status = a->use->run(s);
    if (number) a->unreached = plan(a->fault, 0);
    // If the call that restores it is the one to fail, nothing can be done.
    if (!(number && a->fault->driver_result) && has_cuda_context())
        COMPLAIN(a, "the caller's CUDA context was not restored");
    if (simulated) (void)SK_DRIVER_RESULT(cuCtxSetCurrent, NULL);
    copy_at(s->where, &to->out, s->out, sizeof to->out);
    return status;
}

static bool is_right(const attempt *a) {
    return !memcmp((const char *)&a->got, (const char *)&a->expected, sizeof a->got);
}

static void judge(attempt *a) {
    const skerry_status status = run_once(a, a->number, &a->got);
    const char *message = skerry_error_message();
    if (!status && !is_right(a)) COMPLAIN(a, "the call succeeded with a wrong answer");
    if (status && (a->unreached || status != a->fault->status || !strstr(message, a->fault->words)))
        COMPLAIN(a, "status %d: '%s'", status, message);
    const bool needs_gpu = a->scene.where || a->scene.execution.device;
    if (!status && !a->unreached && a->fault->status == SKERRY_ERROR_DEVICE && needs_gpu &&
        !a->use->may_ignore_faults)
        COMPLAIN(a, "the fault went unreported");
    if (run_once(a, 0, &a->got)) COMPLAIN(a, "the next call failed: '%s'", message);
    if (!is_right(a)) COMPLAIN(a, "the next call gave a wrong answer");
}

// A new thread has no message, no current CUDA context and no context for NPP.
static void *in_new_thread(void *argument) {
    attempt *a = argument;
    assert_ok(skerry_context_create(&a->scene.context));
    if (a->fault)
        judge(a);
    else if (run_once(a, 0, &a->expected))
        COMPLAIN(a, "it fails with no fault: '%s'", skerry_error_message());
    skerry_context_destroy(a->scene.context);
    return NULL;
}

enum { HOLDINGS = 4 };

static void count_holdings(long counts[HOLDINGS]) {
    counts[0] = live_heap_blocks();
    counts[1] = live_threads();
    counts[2] = simulated ? (long)SIM(skerry_sim_live_allocations)() : 0;
    counts[3] = simulated ? (long)SIM(skerry_sim_live_handles)() : 0;
}

static void make_attempt(attempt *a) {
    static const char *const names[HOLDINGS] = {"heap blocks", "threads", "driver allocations",
                                                "streams, events or pools"};
    long before[HOLDINGS], after[HOLDINGS];
    pthread_t thread;
    count_holdings(before);
    assert_int_equal(pthread_create(&thread, NULL, in_new_thread, a), 0);
    pthread_join(thread, NULL);
    count_holdings(after);
    for (int i = 0; i < HOLDINGS; i++)
        if (after[i] != before[i]) COMPLAIN(a, "%ld %s leaked", after[i] - before[i], names[i]);
}

static size_t inputs_size(const scene *s) {
    return offsetof(inputs, reals) + s->reals * sizeof(float);
}

static void fill_inputs(const scene *s) {
    static inputs made;
    for (uint32_t i = 0; i < s->reals; i++) {
        const uint32_t noise = i * i * 2654435761u >> 20;
        made.reals[i] = (float)(noise % 7);
        if (i >= PIXELS) continue;
        ((uint8_t *)made.images)[i] = noise % 3;
        ((uint32_t *)made.values)[i] = noise % 50 * 1000;
    }
    copy_at(s->where, s->in, &made, inputs_size(s));
}

void fail_everything(const scenario *use, const place *at) {
    static attempt a;
    a = (attempt){use, {.execution = {at->device, 3}, at->where, simulated ? FEW_REALS : REALS}};
    a.scene.in = allocate_at(at->where, inputs_size(&a.scene));
    a.scene.out = allocate_at(at->where, sizeof *a.scene.out);
    fill_inputs(&a.scene);
    make_attempt(&a);
    for (struct fault *fault = faults; fault < faults + SK_COUNT_OF(faults); fault++) {
        if (simulated ? fault->lasting : fault->driver_result) continue; // simulating is slow
        for (a.unreached = false; !a.unreached && !*a.complaint; fault->met += !a.unreached) {
            a.number = a.fault == fault ? a.number + 1 : 1;
            a.fault = fault;
            make_attempt(&a);
        }
    }
    free_at(at->where, a.scene.in);
    free_at(at->where, a.scene.out);
    if (*a.complaint)
        fail_msg("data in location %d, device %s, %s %ld failing: %s", at->where,
                 at->device ? at->device : "auto", a.fault ? a.fault->name : "request", a.number,
                 a.complaint);
}

long failures_met(void) {
    long total = 0;
    for (const struct fault *fault = faults; fault < faults + SK_COUNT_OF(faults); fault++)
        total += fault->met;
    return total;
}
