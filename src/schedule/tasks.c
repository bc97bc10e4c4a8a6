// A caller's own tasks as a workload.
#include "core/array.h"
#include "core/interrupt.h"
#include "core/memory.h"
#include "core/status.h"
#include "device/selection.h"
#include "schedule/schedule.h"

#include <stdatomic.h>
#include <stdlib.h>

// What a task is taken to cost beyond reading its operands, if it does not say.
#define CALL_SECONDS 2e-6
#define LAUNCH_SECONDS 5e-6

typedef struct {
    const skerry_task *tasks;
    atomic_bool failed;
} task_list;

static const char *name_of(const void *state, size_t task) {
    return ((const task_list *)state)->tasks[task].name;
}

static skerry_status run_bundle(sk_bundle *bundle) {
    task_list *list = bundle->state;
    const sk_queue *queue = bundle->queue;
    skerry_task_call call = {.arrays = bundle->arrays,
                             .location = queue ? SKERRY_CUDA(queue->gpu) : SKERRY_HOST,
                             .lane = bundle->lane,
                             .stream = queue ? queue->stream : NULL,
                             .context = bundle->context};
    // After a failure in any lane the call's outcome is settled, and no further task starts.
    for (size_t i = 0; i < bundle->count && !list->failed; i++) {
        SK_TRY(sk_check_interrupt());
        const skerry_task *task = &list->tasks[bundle->pieces[i]];
        call.user = task->user;
        const int result = (queue ? task->device : task->host)(&call);
        call.arrays += task->operand_count;
        if (!result) continue;
        list->failed = true;
        return sk_fail(SKERRY_ERROR_TASK, "task %u (%.200s) failed on %s with code %d",
                       bundle->pieces[i], task->name ? task->name : "unnamed",
                       sk_name_of_location(call.location).text, result);
    }
    return SKERRY_OK;
}

static bool is_estimate(double seconds) { return seconds >= 0 && seconds <= 1e9; }

static skerry_status describe(const skerry_task *task, sk_piece *piece) {
    if (!task->host) SK_REFUSE("it has no host function");
    if (task->operand_count && !task->operands) SK_REFUSE("operands is a null pointer");
    if (!is_estimate(task->host_seconds) || !is_estimate(task->device_seconds))
        SK_REFUSE("its estimates must be from 0 to 1e9 seconds");
    double host = CALL_SECONDS, device = LAUNCH_SECONDS;
    for (size_t i = 0; i < task->operand_count; i++) {
        const skerry_operand *operand = &task->operands[i];
        if (operand->access < SKERRY_READ || operand->access > SKERRY_READ_WRITE)
            SK_REFUSE("operand %zu has no valid access", i);
        SK_TRY(operand->access & SKERRY_WRITE
                   ? sk_check_output(&operand->array, "an operand", &operand->array)
                   : sk_check_array(&operand->array, "an operand"));
        const sk_piece reading = sk_streaming_piece(operand, 1, 0);
        host += reading.host_seconds;
        device += reading.gpu_seconds;
    }
    if (task->host_seconds) host = task->host_seconds;
    if (task->device_seconds) device = task->device_seconds;
    *piece = (sk_piece){task->operands, task->operand_count, 0, (float)fmax(host, 1e-9),
                        task->device ? (float)fmax(device, 1e-9) : INFINITY};
    return SKERRY_OK;
}

skerry_status skerry_run_tasks(skerry_context *context, const skerry_task *tasks, size_t count,
                               const skerry_schedule_options *options) {
    SK_TRY(sk_check_schedule(context, &options));
    if (count && !tasks) SK_REFUSE("tasks is a null pointer");
    sk_piece *pieces = sk_allocate(count, sizeof *pieces);
    if (!pieces) return SKERRY_ERROR_MEMORY;
    task_list list = {tasks};
    sk_work work = {SK_USER_TASKS,     &list, pieces, count, run_bundle, .name = "task",
                    .name_of = name_of};
    skerry_status status = SKERRY_OK;
    for (size_t i = 0; i < count && !status; i++) {
        status = describe(&tasks[i], &pieces[i]);
        if (status) sk_set_message("task %zu: %s", i, skerry_error_message());
        pieces[i].task = i;
        work.rough_guesses |= !tasks[i].host_seconds;
    }
    sk_watch watch;
    sk_watch_begin(&watch, &options->execution);
    if (!status) status = sk_schedule(context, options, &work);
    free(pieces);
    return sk_watch_end(&watch, status);
}
