// skerry check: a verdict on each GPU.
#include "commands.h"
#include "output.h"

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

static int run(int argc, char **argv) {
    skerry_check_options options = {.progress = show_progress, .progress_data = "Checking"};
    bool json = false;
    for (int option; (option = next_option(&check_command, argc, argv, "")) != -1;) {
        if (option == 'd') options.device = optarg;
        json |= option == 'j';
    }
    if (optind < argc) return usage_error(&check_command, "unexpected argument '%s'", argv[optind]);

    skerry_context *context;
    skerry_report *checked = NULL;
    skerry_status status = skerry_context_create(&context);
    if (!status) status = skerry_check(context, &options, &checked);
    skerry_context_destroy(context);
    if (status) return refuse(&check_command, status);
    if (!json) print_checks(checked);
    const bool passed = (!json || print_json(checked, "checks", true)) && !checked->failed;
    skerry_report_destroy(checked);
    return passed ? EXIT_SUCCESS : EXIT_WORK_FAILED;
}

const command check_command = {
    "check", "Test each GPU, and say what is wrong and how to fix it",
    "Usage: skerry check [--device LIST] [--json]\n"
    "\n"
    "Gives each GPU a pass, warn or fail for its driver, a kernel with a known answer, a memory\n"
    "pattern, the speed of its link and memory, ECC and throttling. It changes no setting.\n"
    "The exit status is 1 if any check fails or there is no GPU.\n"
    "\n"
    "  --device LIST   GPUs such as cuda:1 or cuda:0,cuda:2 (default: all)\n"
    "  --json          print {\"checks\": [...], \"problems\": [...], \"ok\": ...}\n"
    "\n"
    "Examples:\n"
    "  skerry check && ./train.sh\n"
    "  skerry check --device cuda:1 --json\n",
    (const struct option[]){
        {"device", required_argument, NULL, 'd'}, {"json", no_argument, NULL, 'j'}, {0}},
    run};
