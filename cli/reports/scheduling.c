// What the commands that schedule work share: options, random data and a summary.
#include "reports/scheduling.h"

#include "outputs/outputs.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

bool parse_whole(const char *text, uint64_t least, uint64_t most, uint64_t *number,
                 const char **end) {
    char *rest;
    errno = 0;
    *number = strtoull(text, &rest, 10);
    if (end) *end = rest;
    return isdigit((unsigned char)*text) && !errno && (end || !*rest) && *number >= least &&
           *number <= most;
}

static bool parse_seed(const char *text, void *field) {
    return parse_whole(text, 0, UINT64_MAX, field, NULL);
}

// With its own name left out, the option would take the input for the trace.
static bool parse_trace(const char *text, void *field) {
    return parse_text(text, field) && !is_foreign_text(text, ".json", "{\"traceEvents\"");
}

static const value_kind trace_value = {parse_trace,
                                       "a new file, an earlier trace or a name that ends in .json"};
const value_kind seed_value = {parse_seed, "a whole number"};

const option_row schedule_options[] = {
    {"device", "LIST", "auto, cpu, cuda, cuda:1, or a list such as cpu,cuda (default: auto)",
     offsetof(schedule_settings, options.execution.device), &device_value},
    {"threads", "N", "CPU threads (default: all that this process may use)",
     offsetof(schedule_settings, options.execution.threads), &thread_value},
    {"trace", "FILE", "write where and when the work ran, as a Chrome trace",
     offsetof(schedule_settings, trace), &trace_value},
    {0}};

// Multiplying by odd constants and folding the top down spreads every bit over the word.
uint64_t random_bits(uint64_t seed, uint64_t index) {
    uint64_t bits = (seed * 0xd1342543de82ef95u + index + 1) * 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 32) * 0xd1342543de82ef95u;
    return bits ^ bits >> 29;
}

void print_shares(const skerry_timeline *timeline) {
    const skerry_span *const end = timeline->spans + timeline->count;
    double total = 0;
    skerry_location last = SKERRY_HOST;
    for (const skerry_span *span = timeline->spans; span < end; span++) {
        total += (double)span->bytes;
        if (span->location > last) last = span->location;
    }
    for (skerry_location device = SKERRY_HOST; device <= last; device++) {
        double bytes = 0, began = INFINITY, ended = 0;
        for (const skerry_span *span = timeline->spans; span < end; span++) {
            if (span->location != device) continue;
            bytes += (double)span->bytes;
            began = fmin(began, span->begin);
            ended = fmax(ended, span->end);
        }
        if (!bytes) continue;
        const phrase name =
            device ? format_phrase("cuda:%d", device - SKERRY_CUDA(0)) : format_phrase("cpu");
        printf("%-8s%5.1f%%  %s at %.2f GB/s\n", name.text, 100 * bytes / total,
               rounded_size(bytes).text, bytes / fmax(ended - began, 1e-9) / 1e9);
    }
}

void write_trace(const schedule_settings *schedule, const skerry_timeline *timeline) {
    if (schedule->trace) require_success(skerry_timeline_write(timeline, schedule->trace));
}
