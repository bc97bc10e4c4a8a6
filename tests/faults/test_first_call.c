// The driver calls that a process makes only once, to start CUDA and load kernels, fail in turn.
// So each run is a new process.
#include "device/launch.h"
#include "sim.h"
#include "testing.h"

#include <sys/wait.h>
#include <unistd.h>

enum { SURVIVED = 10, UNREACHED, WRONG }; // apart from a sanitizer's exit status

static skerry_status count_islands(skerry_context *context, const char *device, bool *right) {
    static const int64_t length = 5;
    const skerry_array image = {(uint8_t[]){1, 0, 1, 0, 1}, SKERRY_UINT8, 1, &length};
    int64_t count = 0;
    const skerry_status status =
        skerry_label(context, &image, NULL, 1, &count, &(skerry_label_options){{device}});
    *right = !status && count == 3;
    return status;
}

// A driver that did not start is not tried again, and the context then serves the host alone.
static int first_call(long failing) {
    skerry_context *context;
    bool right;
    if (skerry_context_create(&context)) return WRONG;
    skerry_sim_fail_call(failing, SK_CUDA_ERROR_UNKNOWN);
    const skerry_status status = count_islands(context, "cuda:0", &right);
    if (skerry_sim_fail_call(0, 0)) return right ? UNREACHED : WRONG;
    const bool blames_gpu = status == SKERRY_ERROR_DEVICE || status == SKERRY_ERROR_NO_DEVICE;
    if (!right && !(blames_gpu && *skerry_error_message())) return WRONG;
    count_islands(context, sk_driver_start() ? "auto" : "cuda:0", &right);
    skerry_context_destroy(context);
    return right && !skerry_sim_live_allocations() && !skerry_sim_live_handles() ? SURVIVED : WRONG;
}

static void every_call_may_fail(void **state) {
    extern sk_module sk_runs_kernels;
    if (!sk_runs_kernels.image) skip();
    long failing = 0;
    for (int outcome = SURVIVED; outcome != UNREACHED;) {
        failing++;
        const pid_t child = fork();
        if (!child) _exit(first_call(failing));
        int status = -1;
        waitpid(child, &status, 0);
        outcome = WIFEXITED(status) ? WEXITSTATUS(status) : WRONG;
        if (outcome != SURVIVED && outcome != UNREACHED) fail_msg("with call %ld failing", failing);
    }
    assert_true(failing > 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_call_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
