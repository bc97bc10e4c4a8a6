// The C API of device reports: its arguments, and what it leaves behind.
#include "device/gpu.h"
#include "sim.h"
#include "skerry.h"
#include "testing.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static skerry_context *context;
static cpu_set_t affinity;

static skerry_status list(skerry_report **report) { return skerry_devices(report); }

static skerry_status measure(skerry_report **report) {
    const skerry_bandwidth_options options = {.routes = "device_to_host,between_devices",
                                              .memory = "write_combined",
                                              .sizes = (uint64_t[]){5000},
                                              .size_count = 1};
    return skerry_bandwidth(context, &options, report);
}

static skerry_status check(skerry_report **report) {
    return skerry_check(context, &(skerry_check_options){.device = "cuda:1"}, report);
}

static skerry_status (*const calls[])(skerry_report **) = {list, measure, check};
enum { CALLS = sizeof calls / sizeof *calls };

static void assert_nothing_is_left(void) {
    cpu_set_t now;
    sched_getaffinity(0, sizeof now, &now);
    assert_true(CPU_EQUAL(&now, &affinity));
    assert_int_equal(skerry_sim_live_allocations(), 0);
    assert_int_equal(skerry_sim_live_handles(), 0);
    assert_int_equal(skerry_sim_peer_grants(), 0);
}

static void the_callers_state_is_restored(void **state) {
    sk_queue callers;
    assert_ok(sk_queue_open(&callers, NULL, 0, NULL));
    for (int i = 0; i < CALLS; i++) {
        skerry_report *report;
        CUcontext current = NULL;
        assert_ok(calls[i](&report));
        assert_false(report->failed);
        skerry_report_destroy(report);
        assert_ok(SK_DRIVER(cuCtxGetCurrent, &current));
        assert_ptr_equal(current, callers.primary);
        assert_nothing_is_left();
    }
    assert_ok(sk_queue_close(&callers, SKERRY_OK));
}

static bool stop_at_two(void *total_seen, size_t done, size_t total) {
    *(size_t *)total_seen = total;
    return done < 2;
}

static void progress_can_stop_the_work(void **state) {
    size_t total = 0;
    skerry_report *report;
    const skerry_check_options options = {.progress = stop_at_two, .progress_data = &total};
    assert_ok(skerry_check(context, &options, &report));
    assert_int_equal(total, 14);
    assert_int_equal(report->row_count, 2);
    skerry_report_destroy(report);
    assert_nothing_is_left();
}

static void wrong_arguments_are_refused(void **state) {
    skerry_report *report;
    uint64_t sizes[] = {8, 0};
    const struct {
        skerry_bandwidth_options options;
        const char *words;
    } cases[] = {{{.size_count = 1}, "null"},
                 {{.sizes = sizes, .size_count = 2}, "cannot be 0"},
                 {{.sizes = sizes, .size_count = SKERRY_MAX_SIZES + 1}, "at most 100000"},
                 {{.sizes = sizes, .size_count = 2, .sweep = true}, "at most 1"},
                 {{.reserved = {1}}, "reserved"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_fails(skerry_bandwidth(context, &cases[i].options, &report), SKERRY_ERROR_ARGUMENT,
                     cases[i].words);
        assert_null(report);
    }
    assert_fails(skerry_bandwidth(NULL, NULL, &report), SKERRY_ERROR_ARGUMENT, "context");
    assert_fails(skerry_check(NULL, NULL, &report), SKERRY_ERROR_ARGUMENT, "context");
    assert_fails(skerry_devices(NULL), SKERRY_ERROR_ARGUMENT, "report");
    assert_int_equal(skerry_record_field(NULL, "id")->kind, SKERRY_FIELD_UNKNOWN);
}

// With a processor that is near the GPUs, the library has a reason to change the affinity.
int main(void) {
    char machine[256];
    sched_getaffinity(0, sizeof affinity, &affinity);
    snprintf(machine, sizeof machine, "%s near_cpu=%d", getenv("SKERRY_SIM"), sched_getcpu());
    setenv("SKERRY_SIM", machine, true);
    if (skerry_context_create(&context)) return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callers_state_is_restored),
        cmocka_unit_test(progress_can_stop_the_work),
        cmocka_unit_test(wrong_arguments_are_refused),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    skerry_context_destroy(context);
    return failures;
}
