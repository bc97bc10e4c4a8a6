// skerry check: a verdict on each GPU.
#include "reports/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_checks(const skerry_report *checked) {
    size_t warnings = 0, failures = 0;
    for (size_t i = 0; i < checked->row_count; i++) {
        const skerry_record *row = &checked->rows[i];
        const char *device = text_of(row, "device"), *verdict = text_of(row, "verdict");
        if (*device && (!i || strcmp(device, text_of(row - 1, "device")) != 0))
            printf("%s%s: %s\n", i ? "\n" : "", device, text_of(row, "name"));
        const bool warned = !strcmp(verdict, "warn"), failed = !strcmp(verdict, "fail");
        printf("  %s  %-14s%s\n",
               failed   ? "FAIL"
               : warned ? "WARN"
                        : "pass",
               text_of(row, "check"), text_of(row, "detail"));
        if (warned || failed)
            printf("        Cause: %s\n        Fix: %s\n", text_of(row, "cause"),
                   text_of(row, "fix"));
        warnings += warned;
        failures += failed;
    }
    printf("\n%s: %zu passed, %zu warned, %zu failed\n", failures ? "FAIL" : "PASS",
           checked->row_count - warnings - failures, warnings, failures);
}

typedef struct {
    skerry_check_options options;
    bool json;
} request;

static int run(int argc, char **argv) {
    request asked = {{.progress = show_progress, .progress_data = "Checking"}};
    parse_options(argc, argv, &asked);
    skerry_context *context;
    skerry_report *checked;
    require_report(skerry_context_create(&context));
    require_report(skerry_check(context, &asked.options, &checked));
    skerry_context_destroy(context);
    if (asked.json)
        print_json(checked, "checks", true);
    else
        print_checks(checked);
    const bool passed = !checked->failed;
    skerry_report_destroy(checked);
    return passed ? EXIT_SUCCESS : EXIT_WORK_FAILED;
}

static const option_row options[] = {
    {"device", "LIST", "GPUs such as cuda:1 or cuda:0,cuda:2 (default: all)",
     offsetof(request, options.device), &device_value},
    {"json", NULL, "print {\"checks\": [...], \"problems\": [...], \"ok\": ...}",
     offsetof(request, json)},
    {0}};

const command check_command = {
    "check",
    "Test each GPU, and say what is wrong and how to fix it",
    "[--device LIST] [--json]",
    "Gives each GPU a pass, warn or fail for its driver, a kernel with a known answer, a memory "
    "pattern, the speed of its link and memory, ECC and throttling. It changes no setting. The "
    "exit status is 1 if any check fails or there is no GPU.",
    (const option_group[]){{"Options", options}, {0}},
    "  skerry check && ./train.sh\n"
    "  skerry check --device cuda:1 --json\n",
    run};
