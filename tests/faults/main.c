// Every public call, with every allocation, thread creation and driver call failing in turn.
// SKERRY_TEST_PLACES chooses where the data lies and the work runs.
#include "attempt.h"
#include "core/basics.h"
#include "image/plan.h"
#include "image/spread.h"
#include "label/backend.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_SCENARIOS = 64 };

static const char *const set_names[] = {"host", "gpu", "staged", "lists", "reports"}; // by bit

static const place places[] = {
    {HOST, SKERRY_HOST, "cpu"},         {GPU, SKERRY_CUDA(0), NULL},
    {STAGED, SKERRY_HOST, "cuda:0"},    {STAGED, SKERRY_CUDA(0), "cpu"},
    {STAGED, SKERRY_CUDA(1), "cuda:0"}, {LISTS, SKERRY_HOST, "cpu,cuda:1"},
    {LISTS, SKERRY_HOST, "cuda"},       {LISTS, SKERRY_HOST, NULL},
    {REPORTS, SKERRY_HOST, NULL}};

static const scenario *scenarios[MOST_SCENARIOS];
static size_t scenario_count;
static int chosen_set;

static void survives(void **state) {
    const long before = failures_met();
    for (const place *at = places; at < places + SK_COUNT_OF(places); at++)
        if (at->set == chosen_set) fail_everything(*state, at);
    assert_true(failures_met() > before);
    print_message("%ld failures\n", failures_met() - before);
}

static bool is_covered(const char *name) {
    for (size_t i = 0; i < scenario_count; i++)
        for (const char *call = scenarios[i]->calls; *call; call = strchr(call, ' ') + 1)
            if (!strncmp(call, name, strlen(name)) && call[strlen(name)] == ' ') return true;
    return false;
}

// Returns how many calls the header declares.
static int check_header(const char *path) {
    static char text[1 << 17];
    FILE *header = fopen(path, "r");
    assert_non_null(header);
    const size_t size = fread(text, 1, sizeof text, header);
    assert_in_range(size, 1, sizeof text - 1);
    text[size] = '\0';
    fclose(header);
    int calls = 0;
    for (char *at = text; (at = strstr(at, "\nSKERRY_API ")); calls++) {
        char *end = strchr(at, '('), *name = end;
        while (!strchr(" *\n", name[-1])) name--;
        *end = '\0';
        if (!is_covered(name + strlen("skerry_"))) fail_msg("no scenario calls %s", name);
        at = end + 1;
    }
    return calls;
}

static void every_public_call_has_a_scenario(void **state) {
    glob_t headers;
    assert_int_equal(glob(HEADERS, 0, NULL, &headers), 0);
    int calls = 0;
    for (size_t i = 0; i < headers.gl_pathc; i++) calls += check_header(headers.gl_pathv[i]);
    globfree(&headers);
    assert_true(calls > 30);
}

int main(void) {
    const char *set = getenv("SKERRY_TEST_PLACES");
    for (size_t bit = 0; bit < SK_COUNT_OF(set_names); bit++)
        if (!strcmp(set ? set : "host", set_names[bit])) chosen_set = 1 << bit;
    if (!chosen_set) return EXIT_FAILURE;
    // Even these small images are then shared among threads and devices.
    sk_image_tuning.strip_pixels = WIDTH;
    sk_spread_pixels = PIXELS / 2;

    struct CMUnitTest tests[1 + MOST_SCENARIOS] = {
        cmocka_unit_test(every_public_call_has_a_scenario)};
    size_t count = 1;
    const scenario *const tables[] = {library_scenarios, block_scenarios, npp_scenarios,
                                      report_scenarios, NULL};
    for (size_t i = 0; tables[i]; i++)
        for (const scenario *use = tables[i]; use->name; use++) {
            scenarios[scenario_count++] = use;
            if (use->places & chosen_set)
                tests[count++] =
                    (struct CMUnitTest){use->name, survives, .initial_state = (void *)use};
        }
    if (!open_backend()) return EXIT_SKIPPED;
    const int failures = _cmocka_run_group_tests("faults", tests, count, NULL, NULL);
    close_backend();
    return failures;
}
