// The device layer on the simulated driver's default machine, and that driver's own guards.
#include "device/buffer.h"
#include "device/facts.h"
#include "device/selection.h"
#include "device/stream.h"
#include "testing.h"

#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

static void device_lists_are_read_strictly(void **state) {
    sk_selection selection;
    uint64_t gpus;
    assert_ok(sk_parse_selection("cuda:1, cpu,cuda:1", &selection));
    assert_true(selection.host && !selection.automatic && selection.gpu_count == 2);
    assert_ok(sk_selected_gpus(&selection, &gpus));
    assert_int_equal(gpus, 2);
    assert_ok(sk_parse_selection("cuda", &selection));
    assert_ok(sk_selected_gpus(&selection, &gpus));
    assert_int_equal(gpus, 3);
    assert_ok(sk_parse_selection("cuda:64", &selection));
    assert_fails(sk_selected_gpus(&selection, &gpus), SKERRY_ERROR_NO_DEVICE, "no cuda:64");

    const char *wrong[] = {"",        "gpu",  "cuda:",    "cuda:-1",
                           "cuda:1x", "cpu,", "auto,cpu", "cuda:4294967296"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_fails(sk_parse_selection(wrong[i], &selection), SKERRY_ERROR_ARGUMENT, "cuda:N");
}

static void links_have_their_published_rates(void **state) {
    assert_float_equal(sk_pcie_peak((sk_pcie_link){1, 1}) / 1e9, 0.25, 0.01);
    assert_float_equal(sk_pcie_peak((sk_pcie_link){3, 16}) / 1e9, 15.75, 0.01);
    assert_float_equal(sk_pcie_peak((sk_pcie_link){4, 16}) / 1e9, 31.5, 0.01);
    assert_float_equal(sk_pcie_peak((sk_pcie_link){5, 16}) / 1e9, 63, 0.02);
    assert_true(isnan(sk_pcie_peak((sk_pcie_link){9, 16})));
}

static void a_forked_child_is_told_why_it_has_no_gpu(void **state) {
    assert_ok(sk_require_gpu(0));
    const pid_t child = fork();
    if (!child)
        _exit(sk_require_gpu(0) != SKERRY_ERROR_NO_DEVICE ||
              !strstr(skerry_error_message(), "forked") ||
              !strstr(skerry_error_message(), "spawn"));
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    assert_ok(sk_require_gpu(0));
}

static void peer_access_that_another_library_granted_is_kept(void **state) {
    sk_queue queue;
    CUcontext theirs, ours;
    assert_ok(sk_queue_open(&queue, NULL, 0, NULL));
    assert_ok(sk_peer_grant(1, &theirs));
    assert_ok(sk_peer_grant(1, &ours));
    assert_non_null(theirs);
    assert_null(ours);
    sk_peer_revoke(theirs);
    assert_ok(sk_queue_close(&queue, SKERRY_OK));
}

static void the_simulator_rejects_what_belongs_to_another_gpu(void **state) {
    char host[65] = {0};
    sk_buffer memory;
    sk_queue owner, other;
    CUstream stream;
    assert_ok(sk_buffer_allocate(&memory, SK_BUFFER_DEVICE, 1, 64, NULL));
    assert_ok(sk_queue_open(&owner, NULL, 1, NULL));
    assert_ok(sk_stream_create(&stream));
    assert_ok(sk_queue_copy(&owner, memory.data, host, 64));
    assert_fails(sk_queue_copy(&owner, memory.data, host, 65), SKERRY_ERROR_DEVICE, "error 1 ");

    assert_ok(sk_queue_open(&other, NULL, 0, NULL));
    assert_fails(sk_queue_copy(&other, memory.data, host, 64), SKERRY_ERROR_DEVICE, "error 1 ");
    assert_fails(sk_queue_fill(&other, memory.data, 0, 64), SKERRY_ERROR_DEVICE, "error 1 ");
    other.stream = stream;
    assert_fails(sk_queue_wait(&other), SKERRY_ERROR_DEVICE, "error 400");
    assert_ok(sk_queue_close(&other, SKERRY_OK));

    sk_stream_destroy(stream);
    assert_ok(sk_queue_close(&owner, SKERRY_OK));
    sk_buffer_release(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(device_lists_are_read_strictly),
        cmocka_unit_test(links_have_their_published_rates),
        cmocka_unit_test(a_forked_child_is_told_why_it_has_no_gpu),
        cmocka_unit_test(peer_access_that_another_library_granted_is_kept),
        cmocka_unit_test(the_simulator_rejects_what_belongs_to_another_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
