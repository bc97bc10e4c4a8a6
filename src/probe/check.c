// The health check: making each observation, and reporting its verdict.
#include "core/basics.h"
#include "core/context.h"
#include "core/status.h"
#include "device/selection.h"
#include "probe/plan.h"
#include "probe/ratings.h"
#include "probe/report.h"
#include "probe/verdicts.h"

#include <math.h>

// A link is full long before the larger size, and pinning more would only take time.
enum { PILOT_BYTES = 1 << 20, LINK_TEST_BYTES = 64 << 20 };

// All test data crosses the link. Sizes shrink with its speed, so that a crippled link is found as
// quickly as a good one.
#define LINK_TEST_SECONDS 0.02
#define MEMORY_TEST_SECONDS 0.2

// A GPU that was idle takes a moment to raise its clocks, so a poor speed is measured again.
enum { ATTEMPTS = 3 };

typedef struct {
    skerry_context *context;
    sk_host_facts host;
    sk_gpu_facts facts;
    double pilot_rate; // of a first, small copy to the GPU
    sk_pcie_link link; // the best seen under load
    int64_t slowdowns; // the reasons that were present at every look under load
} examination;

// For a check that could not be carried out. A lack of kernels or memory, or an old driver, is not
// the GPU's fault.
static sk_finding not_run(skerry_status status, const sk_problem *problem) {
    const bool blameless =
        status != SKERRY_ERROR_DEVICE || problem->code == SK_CUDA_ERROR_NOT_SUPPORTED;
    sk_finding finding = {blameless ? SK_WARN : SK_FAIL, "not completed", *problem};
    if (status == SKERRY_ERROR_NO_DEVICE)
        finding.problem.fix =
            "Upgrade the driver, or build Skerry with an nvcc that suits the GPU.";
    return finding;
}

static sk_finding just_failed(skerry_status status) {
    sk_problem problem;
    sk_explain_failure(status, &problem);
    return not_run(status, &problem);
}

static sk_finding check_driver(examination *gpu) {
    const skerry_status status = sk_read_gpu_facts(gpu->facts.gpu, &gpu->facts);
    sk_finding finding = status ? just_failed(status) : sk_judge_driver(&gpu->facts);
    CUcontext primary;
    if (finding.verdict == SK_PASS) {
        const skerry_status opened = sk_primary_context(gpu->facts.gpu, &primary);
        if (opened) finding = just_failed(opened);
    }
    if (finding.verdict != SK_PASS) finding.verdict = SK_FAIL; // no program could use this GPU
    return finding;
}

static sk_finding check_kernel(examination *gpu) {
    sk_outcome outcome;
    const skerry_status status = sk_run_known_answer(&gpu->facts, &outcome);
    return status ? just_failed(status) : sk_judge_answers(&outcome);
}

static sk_finding check_memory(examination *gpu) {
    sk_outcome outcome;
    const skerry_status status = sk_run_memory_pattern(&gpu->facts, &outcome);
    return status ? just_failed(status) : sk_judge_pattern(&gpu->facts, &outcome);
}

// A reason that shows only once may be no more than a change of clocks.
static void look_under_load(void *data) {
    examination *gpu = data;
    const sk_pcie_link link = sk_nvml_link(gpu->facts.nvml.handle);
    if (!(sk_pcie_peak(link) <= sk_pcie_peak(gpu->link)) && link.generation > 0) gpu->link = link;
    gpu->slowdowns &= sk_nvml_slowdowns(gpu->facts.nvml.handle); // SK_UNKNOWN has every bit
}

// Raises `speed` to what copies of at most `most_bytes` reach now. Returns false, with a finding,
// if they could not be measured.
static bool measure(examination *gpu, sk_route route, double most_bytes, sk_copy_speed *speed,
                    sk_finding *finding) {
    const bool local = route == SK_WITHIN_DEVICE;
    const sk_series series = {route, local ? SK_BUFFER_DEVICE : SK_BUFFER_PINNED,
                              .gpus = &gpu->facts, .gpu_count = 1};
    sk_flow flows[2];
    sk_transfer transfer = sk_series_transfer(&series, flows);
    transfer.under_load = look_under_load;
    transfer.under_load_data = gpu;
    size_t largest = 0, size = 0;
    const skerry_status status = sk_transfer_limits(&transfer, &gpu->host, &largest, &size);
    if (status) {
        *finding = just_failed(status);
        return false;
    }
    const bool cramped = size < 4 * (size_t)PILOT_BYTES;
    size = (size_t)fmin((double)size, fmax(most_bytes, PILOT_BYTES));
    sk_timing timing;
    const bool timed = sk_transfer_open(&transfer, gpu->context, size) &&
                       sk_transfer_time(&transfer, size, &timing);
    sk_transfer_close(&transfer);
    if (timed)
        *speed =
            (sk_copy_speed){fmax(speed->rate, sk_transfer_bytes(&transfer, size) / timing.median),
                            cramped || sk_transfer_in_cache(&transfer, size, &gpu->host) > 0};
    else if (transfer.damaged)
        *finding = (sk_finding){SK_FAIL, "the data was damaged", transfer.problem};
    else
        *finding = not_run(transfer.status, &transfer.problem);
    return timed;
}

static sk_finding check_link(examination *gpu) {
    sk_copy_speed pilot = {0}, up = {0}, down = {0};
    sk_finding finding = {SK_FAIL};
    if (!measure(gpu, SK_HOST_TO_DEVICE, PILOT_BYTES, &pilot, &finding)) return finding;
    gpu->pilot_rate = pilot.rate;
    const double bytes = fmin(LINK_TEST_BYTES, pilot.rate * LINK_TEST_SECONDS);
    for (int attempt = 0; attempt < ATTEMPTS && finding.verdict != SK_PASS; attempt++) {
        if (!measure(gpu, SK_HOST_TO_DEVICE, bytes, &up, &finding) ||
            !measure(gpu, SK_DEVICE_TO_HOST, bytes, &down, &finding))
            break;
        finding = sk_judge_link(&gpu->facts, up, down, gpu->link);
        if (isnan(gpu->facts.link_peak)) break;
    }
    return finding;
}

static sk_finding check_memory_speed(examination *gpu) {
    const double bytes =
        fmax(4.0 * SK_ATTRIBUTE(&gpu->facts, L2_CACHE_SIZE), gpu->pilot_rate * MEMORY_TEST_SECONDS);
    sk_copy_speed speed = {0};
    sk_finding finding = {SK_FAIL};
    for (int attempt = 0; attempt < ATTEMPTS && finding.verdict != SK_PASS; attempt++) {
        if (!measure(gpu, SK_WITHIN_DEVICE, bytes, &speed, &finding)) break;
        finding = sk_judge_memory_speed(&gpu->facts, &speed);
        if (isnan(gpu->facts.memory_peak)) break;
    }
    return finding;
}

// It comes after the memory test, so that it counts any errors which that provoked.
static sk_finding check_ecc(examination *gpu) {
    const sk_memory_errors errors = sk_nvml_memory_errors(gpu->facts.nvml.handle);
    return sk_judge_ecc(&gpu->facts, &errors);
}

static sk_finding check_throttling(examination *gpu) {
    if (gpu->slowdowns < 0) look_under_load(gpu); // no copy could be made, so idle must do
    return sk_judge_throttling(&gpu->facts, gpu->slowdowns);
}

static const struct {
    const char *name;
    sk_finding (*run)(examination *gpu);
} checks[] = {{"driver", check_driver},
              {"kernel", check_kernel},
              {"memory", check_memory},
              {"link_speed", check_link},
              {"memory_speed", check_memory_speed},
              {"ecc", check_ecc},
              {"throttling", check_throttling}};

// `facts` is NULL when there is no GPU to speak of.
static skerry_status add_finding(skerry_report *report, const sk_gpu_facts *facts,
                                 const char *check, const sk_finding *finding) {
    static const char *const verdicts[] = {"pass", "warn", "fail"};
    const bool passed = finding->verdict == SK_PASS;
    sk_record row = {0};
    sk_put_text(&row, "device", facts ? facts->id : NULL);
    sk_put_text(&row, "name", facts ? facts->name : NULL);
    sk_put_text(&row, "check", check);
    sk_put_text(&row, "verdict", verdicts[finding->verdict]);
    sk_put_text(&row, "detail", finding->detail);
    sk_put_text(&row, "cause", passed ? NULL : finding->problem.cause);
    sk_put_text(&row, "fix", passed ? NULL : finding->problem.fix);
    SK_TRY(sk_report_add_row(report, &row));
    if (finding->verdict != SK_FAIL) return SKERRY_OK;
    report->failed = true;
    return sk_report_add_problem(report, facts ? facts->id : NULL, &finding->problem);
}

static skerry_status check_gpus(skerry_context *context, const skerry_check_options *options,
                                uint64_t gpus, skerry_report *report) {
    const size_t total = __builtin_popcountll(gpus) * SK_COUNT_OF(checks);
    for (size_t done = 0; gpus; gpus &= gpus - 1) {
        examination gpu = {context, .facts.gpu = __builtin_ctzll(gpus), .slowdowns = SK_UNKNOWN};
        sk_read_host_facts(&gpu.host);
        bool usable = true;
        for (size_t i = 0; i < SK_COUNT_OF(checks); i++) {
            if (usable) {
                const sk_finding finding = checks[i].run(&gpu);
                SK_TRY(add_finding(report, &gpu.facts, checks[i].name, &finding));
                usable = checks[i].run != check_driver || finding.verdict == SK_PASS;
            }
            if (options->progress && !options->progress(options->progress_data, ++done, total))
                return SKERRY_OK;
        }
    }
    return SKERRY_OK;
}

static skerry_status check_machine(skerry_context *context, const skerry_check_options *options,
                                   skerry_report *report) {
    sk_selection selection;
    SK_TRY(sk_check_call(context, &(skerry_execution){0}));
    SK_TRY(sk_check_reserved(options->reserved, sizeof options->reserved));
    SK_TRY(sk_parse_selection(options->device, &selection));
    if (selection.host) SK_REFUSE("only GPUs can be checked, not cpu");
    if (sk_driver_start())
        return add_finding(report, NULL, "driver",
                           &(sk_finding){SK_FAIL, "no usable GPU", *sk_driver_problem()});
    selection.every_gpu |= selection.automatic;
    uint64_t gpus = 0;
    SK_TRY(sk_selected_gpus(&selection, &gpus));
    return check_gpus(context, options, gpus, report);
}

skerry_status skerry_check(skerry_context *context, const skerry_check_options *options,
                           skerry_report **report) {
    static const skerry_check_options defaults;
    SK_TRY(sk_report_create(report));
    return sk_report_finish(report, check_machine(context, options ? options : &defaults, *report));
}
