// The scenarios for device reports, which say what failed instead of failing themselves.
#include "core/status.h"
#include "scenario.h"

// A report must be complete, or else say why it is not.
static skerry_status conclude(scene *s, skerry_report *report) {
    skerry_status status = SKERRY_OK;
    s->answer->numbers[0] = (int64_t)report->row_count;
    if (report->failed) {
        const char *cause = skerry_record_field(report->problems, "cause")->text;
        const int code = (int)skerry_record_field(report->problems, "code")->number;
        const bool has_fix = *skerry_record_field(report->problems, "fix")->text;
        status = sk_fail(code ? SKERRY_ERROR_DEVICE : SKERRY_ERROR_MEMORY, "%s (error %d)",
                         has_fix ? cause : "no fix", has_fix ? code : 0);
    }
    skerry_report_destroy(report);
    return status;
}

static skerry_status list_devices(scene *s) {
    skerry_report *report;
    SK_TRY(skerry_devices(&report));
    return conclude(s, report);
}

static skerry_status time_copies(scene *s, const char *routes, const char *memory) {
    const skerry_bandwidth_options options = {s->execution.device, routes, memory,
                                              (uint64_t[]){5000}, 1};
    skerry_report *report;
    SK_TRY(skerry_bandwidth(s->context, &options, &report));
    return conclude(s, report);
}

static skerry_status time_host_copies(scene *s) { return time_copies(s, "within_host", NULL); }

static skerry_status time_gpu_copies(scene *s) {
    return time_copies(s, "device_to_host,between_devices", "write_combined");
}

static skerry_status check_while(scene *s, skerry_progress *progress) {
    skerry_report *report;
    SK_TRY(skerry_check(s->context, &(skerry_check_options){"cuda:1", progress}, &report));
    return conclude(s, report);
}

static bool until_the_copies(void *data, size_t done, size_t total) { return done < 3; }

// Simulated kernels are slow, so the many calls after them are tried on a machine that loads none.
static skerry_status check_kernels(scene *s) { return check_while(s, until_the_copies); }
static skerry_status check_copies(scene *s) { return check_while(s, NULL); }

const scenario report_scenarios[] = {
    SCENARIO(list_devices, REPORTS, "devices record_field report_destroy ", true),
    SCENARIO(time_host_copies, HOST, "bandwidth "),
    SCENARIO(time_gpu_copies, REPORTS, "bandwidth ", true),
    SCENARIO(check_kernels, GPU, "check ", true),
    SCENARIO(check_copies, REPORTS, "check ", true),
    {0}};
