// A caller's own tasks.
#include "device/gpu.h"
#include "helpers.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { TASKS = 24, LENGTH = 5000 };

// Both functions move the second array to the third, and the first to the second.
static int shift_on_host(const skerry_task_call *call) {
    ++*(atomic_int *)call->user;
    for (int i = 2; i; i--)
        memcpy(call->arrays[i].data, call->arrays[i - 1].data, LENGTH * sizeof(float));
    return call->location != SKERRY_HOST || call->arrays->location != SKERRY_HOST;
}

static int shift_on_gpu(const skerry_task_call *call) {
    ++*(atomic_int *)call->user;
    const sk_queue queue = {.stream = call->stream};
    for (int i = 2; i; i--)
        if (call->arrays[i].location != call->location ||
            sk_queue_copy(&queue, call->arrays[i].data, call->arrays[i - 1].data,
                          LENGTH * sizeof(float)))
            return 1;
    return 0;
}

void tasks_run_once_where_they_may(void **state) {
    static const skerry_access accesses[] = {SKERRY_READ, SKERRY_READ_WRITE, SKERRY_WRITE};
    for (size_t list = 0; list < device_list_count(); list++) {
        skerry_timeline *timeline;
        skerry_schedule_options options = options_for(list);
        options.timeline = &timeline;
        const bool has_host = !options.execution.device || strstr(options.execution.device, "cpu");
        buffer *arrays[TASKS][3];
        skerry_operand operands[TASKS][3];
        skerry_task tasks[TASKS];
        atomic_int calls[TASKS] = {0};
        for (int i = 0; i < TASKS; i++) {
            for (int k = 0; k < 3; k++) {
                arrays[i][k] = make_halves(random_location(), LENGTH);
                set_real(arrays[i][k], LENGTH - 1, 3 * i + k);
                upload(arrays[i][k]);
                operands[i][k] = (skerry_operand){arrays[i][k]->view, accesses[k]};
            }
            const bool host_only = has_host && (i % 4 == 0 || location == SKERRY_HOST);
            tasks[i] = (skerry_task){"shift",     shift_on_host, host_only ? NULL : shift_on_gpu,
                                     &calls[i],   operands[i],   3,
                                     i % 2 * 1e-2};
        }
        assert_ok(skerry_run_tasks(context, tasks, TASKS, &options));
        assert_int_equal(timeline->count, TASKS);
        for (int i = 0; i < TASKS; i++) {
            assert_int_equal(calls[i], 1);
            assert_int_equal(timeline->spans[i].task, i);
            assert_string_equal(timeline->spans[i].name, "shift");
            assert_true(timeline->spans[i].location ? tasks[i].device != NULL : has_host);
            for (int k = 0; k < 3; k++) {
                download(arrays[i][k]);
                assert_int_equal(get_real(arrays[i][k], LENGTH - 1), 3 * i + k - (k > 0));
                free_buffer(arrays[i][k]);
            }
        }
        skerry_timeline_destroy(timeline);
    }
}

static int count_call(const skerry_task_call *call) {
    ++*(int *)call->user;
    return 0;
}

void many_small_tasks_run_once_each(void **state) {
    enum { MANY = 100000 };
    skerry_task *tasks = calloc(MANY, sizeof *tasks);
    int *calls = calloc(MANY, sizeof *calls);
    for (int i = 0; i < MANY; i++)
        tasks[i] =
            (skerry_task){NULL, count_call, count_call, &calls[i], .host_seconds = i % 7 * 1e-6};
    const skerry_schedule_options options = {{location ? "cpu,cuda" : "cpu", 12}};
    assert_ok(skerry_run_tasks(context, tasks, MANY, &options));
    for (int i = 0; i < MANY; i++) assert_int_equal(calls[i], 1);
    free(tasks);
    free(calls);
}

static atomic_int started, running;

static int dawdle(const skerry_task_call *call) {
    if (call->user) return 42;
    started++;
    running++;
    usleep(2000);
    running--;
    return 0;
}

void a_failed_task_is_named_and_stops_the_rest(void **state) {
    enum { MANY = 1000, FAULTY = 17 };
    static skerry_task tasks[MANY];
    for (int i = 0; i < MANY; i++) tasks[i] = (skerry_task){NULL, dawdle, dawdle};
    tasks[FAULTY] =
        (skerry_task){"faulty", dawdle, dawdle, tasks, .host_seconds = 1, .device_seconds = 1};
    for (size_t list = 0; list < device_list_count(); list++) {
        skerry_timeline *timeline;
        skerry_schedule_options options = options_for(list);
        options.timeline = &timeline;
        started = 0;
        assert_fails(skerry_run_tasks(context, tasks, MANY, &options), SKERRY_ERROR_TASK,
                     "task 17 (faulty) failed on c");
        assert_int_equal(running, 0);
        assert_true(started < MANY - 1);
        assert_null(timeline);
    }
}

void wrong_tasks_are_refused(void **state) {
    int calls = 0;
    const skerry_operand operand = {{&calls, SKERRY_INT32}};
    skerry_task tasks[] = {{"fine", count_call, count_call, &calls}, {"host only"}};
    assert_fails(skerry_run_tasks(context, tasks, 2, NULL), SKERRY_ERROR_ARGUMENT,
                 "task 1: it has no host function");
    tasks[1].host = count_call;
    if (location)
        assert_fails(skerry_run_tasks(context, tasks, 2, &(skerry_schedule_options){{"cuda"}}),
                     SKERRY_ERROR_ARGUMENT, "(host only) has no device function");
    tasks[1].operands = &operand;
    tasks[1].operand_count = 1;
    assert_fails(skerry_run_tasks(context, tasks, 2, NULL), SKERRY_ERROR_ARGUMENT, "access");
    tasks[0].host_seconds = -1;
    assert_fails(skerry_run_tasks(context, tasks, 2, NULL), SKERRY_ERROR_ARGUMENT, "estimates");
    assert_int_equal(calls, 0);
}
